"""What people type is taken as they mean it, or refused with the cause."""

import pytest

from kernova_client.errors import ConfigError, InvalidParams
from kernovad.automation.cron import Cron
from kernovad.config import load_settings
from kernovad.config.cron_lines import normalize
from kernovad.config.durations import duration_ms
from kernovad.config.loader import from_assignments
from tests.support.daemons import cli


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("0 9 * * SAT-SUN", "0 9 * * 6,0"),
        ("0 9 * * Monday", "0 9 * * 1"),
        ("0 9 * * fri-tues", "0 9 * * 5,6,0,1,2"),
        ("0 9, 17 * November-Feb 1-5", "0 9,17 * 11,12,1,2 1-5"),
        ("0 9 * * FRI#2", "0 9 * * 5#2"),
        ("0 9 L * *", "0 9 L * *"),
        ("@Hourly", "0 * * * *"),
    ],
)
def test_a_cron_line(typed, meant):
    assert normalize(typed) == meant


@pytest.mark.parametrize("line", ["*/90 * * * *", "0 */36 * * *", "0 0 */45 * *", "*/90 * * * * *"])
async def test_a_step_that_cron_would_not_keep_is_refused_unless_it_was_stored(kernel, line):
    for call in (kernel.schedules.preview(cron=line), kernel.schedules.define(name="s", cron=line)):
        with pytest.raises(InvalidParams, match="would not fire every"):
            await call
    assert Cron(line, "UTC").after(0)


async def test_a_time_zone(kernel):
    for typed, meant in [
        ("utc", "UTC"),
        ("europe/paris", "Europe/Paris"),
        ("America/New York", "America/New_York"),
    ]:
        times = [
            await kernel.schedules.preview(cron="0 9 * * Monday", timezone=zone) for zone in (typed, meant)
        ]
        assert times[0] == times[1]
        assert load_settings([], {}, {"timezone": typed}).timezone == meant


def test_a_duration():
    typed = ("500ms", "5m", "1h 30M", "1.5 days", "5", "5 months", "m", "-5m")
    assert list(map(duration_ms, typed)) == [500, 300_000, 5_400_000, 129_600_000, None, None, None, None]


def test_settings():
    typed = [
        'memory.model="a/b"',
        "env=Production",
        "approvals.timeout_ms=5m",
        "memory.thinking_goal='Tis time",
    ]
    settings = load_settings([], {}, from_assignments(typed))
    assert (settings.memory.model, settings.env, settings.approvals.timeout_ms) == (
        "a/b",
        "production",
        300_000,
    )
    assert settings.memory.thinking_goal == "'Tis time"


@pytest.mark.parametrize(
    ("key", "value"), [("embedder", "nope"), ("decay_cron", "hourly"), ("thinking_cron", "* *")]
)
def test_what_a_start_would_refuse_is_refused_when_it_is_read(key, value):
    with pytest.raises(ConfigError, match=f"memory.{key}"):
        load_settings([], {}, {"memory": {key: value}})


@pytest.mark.parametrize("settings", [{"memory": {"embedder": "None", "decay_cron": "@hourly"}}])
async def test_words_in_any_case_and_durations_reach_the_daemon(app, kernel, daemon):
    assert (await app.ask("hello", priority="HIGH")).success
    assert (await app.remember("x", "long-term")).layer == "longterm"
    await cli("memory", "add", "y", "--layer", "Short-Term", "--ttl-ms", "5m", "--url", daemon.url)
    (entry,) = (await kernel.memory.list(layer="SHORT_TERM")).items
    assert (entry.expires_at - entry.created_at).total_seconds() == 300
    with pytest.raises(InvalidParams, match="Choose from"):
        await app.remember("x", "mid-term")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[gateway]\nport = 0\ntls_key = "key.pem"', "without `gateway.tls_cert`"),
        ('[built_in_tools]\nenabled = ["file-read"]\nsandbox_dir = "."', "holds the data folder"),
    ],
)
async def test_a_check_refuses_what_only_building_the_daemon_finds(tmp_path, content, cause):
    (tmp_path / "kernova.toml").write_text(content)
    code, _, err = await cli("config", "--check", "--data-dir", str(tmp_path))
    assert (code, cause in err) == (2, True)
