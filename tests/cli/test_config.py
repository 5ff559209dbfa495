import json
import re
import tomllib
from pathlib import Path

import pytest

from kernova_client import ConfigError
from kernovad.cli.templates import starter_files
from kernovad.config import load_settings
from kernovad.config.editor import edit_settings
from tests.support.daemons import cli

WRITTEN = """\
# My settings.
env = "staging"  # for now

[limits]
# Enough.
batch = 5

[providers]
openai = { base_url = "http://127.0.0.1:1/v1" }
"""


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n")])
def test_a_change_keeps_comments_and_gives_each_value_its_type(encoding, newline):
    file = Path("kernova.toml")
    file.write_text(WRITTEN, encoding, newline=newline)
    file.chmod(0o640)
    changes = {
        "env": "production",
        "debug": "true",
        "limits.batch": "7",
        "providers.openai.api_key": "1234",
        'models.prices."openai/gpt-4.1"': {"input": 2, "output": "8"},
        "gateway.origins": ["http://a.test"],
    }
    edit_settings(file, changes, {})
    text = file.read_bytes().decode()
    for kept in ("# My settings.\n", 'env = "production"  # for now\n', "# Enough.\nbatch = 7\n"):
        assert kept.replace("\n", newline) in text
    assert tomllib.loads(text) == {
        "env": "production",
        "debug": True,
        "limits": {"batch": 7},
        "providers": {"openai": {"base_url": "http://127.0.0.1:1/v1", "api_key": "1234"}},
        "models": {"prices": {"openai/gpt-4.1": {"input": 2.0, "output": 8.0}}},
        "gateway": {"origins": ["http://a.test"]},
    }
    assert file.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"debug": True, "limits.btach": 1}, "Did you mean `limits.batch`"),
        ({"limits.batch": "many"}, "limits.batch"),
        ({"env.deeper": 1}, "env"),
        ({"limts.batch": None}, "is not set"),
    ],
)
def test_a_bad_change_changes_nothing(changes, cause):
    file = Path("kernova.toml")
    file.write_text(WRITTEN)
    with pytest.raises(ConfigError, match=cause):
        edit_settings(file, changes, {})
    assert file.read_text() == WRITTEN


async def test_with_no_daemon_the_file_is_shown_checked_and_mended():
    Path("kernova-data").mkdir()
    Path("kernova-data/kernova.toml").write_text("degub = true\n")
    assert (await cli("config", "--check"))[0] == 2
    out = (await cli("config", "--unset", "degub", "--set", "providers.openai.api_key=sk-marker"))[1]
    shown = (await cli("config"))[1]
    assert 'providers.openai.api_key = "<secret>"' in shown
    assert ("restart" in out, "sk-marker" in out + shown) == (False, False)
    assert not Path("kernova-data/kernova.db").exists()


async def test_a_running_daemon_says_when_it_needs_a_restart(daemon, kernel):
    assert not (await kernel.config.set({"limits.batch": 1000})).restart_needed
    assert (await kernel.config.set({"models.default": "openai/other"})).overridden == ["models.default"]
    assert (
        "kernovad restart" in (await cli("config", "--set", "debug=true", "--data-dir", daemon.data_dir))[1]
    )
    assert (await cli("config", "debug", "--url", daemon.url))[1] == "false\n"
    await daemon.restart()
    assert json.loads((await cli("config", "--json", "--url", daemon.url))[1])["debug"] is True


def test_the_starter_files_examples_still_work_after_keys_have_been_set(tmp_path):
    file = tmp_path / "kernova.toml"
    file.write_text(starter_files("")["kernova.toml"])
    changes = {
        "timezone": "Europe/Paris",
        "models.max_retries": 1,
        "providers.openai.api_key": "secret",
        "built_in_tools.shell_timeout_ms": 5,
        "mcp.servers.wiki.url": "http://127.0.0.1:1/mcp",
    }
    edit_settings(file, changes, {})
    file.write_text(re.sub(r"^# (?=\w+ = |\[)", "", file.read_text(), flags=re.MULTILINE))

    settings = load_settings([file], {}, {})
    assert (settings.models.max_retries, settings.built_in_tools.shell_timeout_ms) == (1, 5)
    assert (set(settings.mcp.servers), set(settings.channels)) == ({"time", "wiki"}, {"phone"})
    assert {"openai", "vllm"} <= set(settings.providers)
