import json

import pytest

from kernovad.config import load_settings, public_settings
from kernovad.redaction import redact

SECRET = "s3cr3tS3CR3Ts3cr3t"


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("403 for url: https://api.example/v1?q=cats&api_key={}&page=2", "&page=2"),
        ("GET /maps?key={} failed", "/maps?key="),
        ("https://b.example/f?X-Amz-Signature={}", "b.example"),
        ("cannot connect to postgresql://app:{}@db.internal:5432/shop", "app:<secret>@db.internal:5432/shop"),
        ("redis://:p@ss/{}@cache:6379", "@cache:6379"),
        ("git clone https://{}@github.example/a.git", "@github.example/a.git"),
        ("host=db user=app password={} dbname=shop", "dbname=shop"),
        ("host=db password='a {}' dbname=shop", "dbname=shop"),
        ("Server=db;Uid=sa;Pwd={};Database=shop", ";Database=shop"),
        ("AccountName=a;AccountKey={}==;", "AccountName=a"),
        ("STRIPE_KEY={}", "STRIPE_KEY"),
        ("headers={{'Authorization': 'Basic {}', 'Accept': 'a/b'}}", "'Accept': 'a/b'"),
        ('{{"client_secret": "{}", "id": 7}}', '"id": 7'),
        ("X-Api-Key: {} was refused", "was refused"),
        ("sent Bearer {}", "sent Bearer"),
        ("https://api.telegram.example/bot12345:{}/getMe", "/getMe"),
        ("https://hooks.slack.com/services/T1/B2/{}", "hooks.slack.com"),
        ("Incorrect API key provided: sk-proj-{}.", "provided: <secret>."),
    ],
)
def test_a_credential_goes_and_what_explains_the_error_stays(text, kept):
    shown = redact(text.format(SECRET))
    assert SECRET not in shown and kept in shown and redact(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        "KeyError: 'token'",
        "password: Field required",
        "max_tokens=5 is past the token limit; sort key=name",
        "http://localhost:8080/users/ada@mail.example?page=2",
        "Send the secret as a bearer token.",
        "No such task-queue-for-the-nightly-report",
    ],
)
def test_ordinary_text_is_unchanged(text):
    assert redact(text) == text


ARGS = [
    "db-server",
    f"postgres://app:{SECRET}@db/shop",
    "--token",
    SECRET,
    f"--key={SECRET}",
    "--port",
    "5432",
]
SERVERS = {
    "db": {
        "command": "false",
        "args": [*ARGS, "-e", f"GITHUB_TOKEN={SECRET}", f"Authorization: Bearer {SECRET}"],
    },
    "remote": {"url": f"http://127.0.0.1:9/s/{SECRET * 2}/mcp?api_key={SECRET}"},
}


def test_the_settings_are_shown_without_passwords_in_urls_and_arguments():
    given = {
        "providers": {"own": {"base_url": f"https://ada:{SECRET}@llm.example/v1"}},
        "mcp": {"servers": SERVERS},
    }
    shown = public_settings(load_settings([], {}, given))
    assert SECRET not in json.dumps(shown)
    assert shown["providers"]["own"]["base_url"] == "https://ada:<secret>@llm.example/v1"
    assert shown["mcp"]["servers"]["db"]["args"][2:7] == [
        "--token",
        "<secret>",
        "--key=<secret>",
        "--port",
        "5432",
    ]
