import asyncio
import json
from pathlib import Path

import pytest
from click.testing import CliRunner

from kernovad.cli.options import Options
from kernovad.cli.root import root
from tests.support.automation import firings


@pytest.fixture
def run(daemon):
    async def invoke(*args, code=0):
        arguments = [*args, "--url", daemon.url]
        result = await asyncio.to_thread(
            CliRunner().invoke, root, arguments, obj=Options(), catch_exceptions=False
        )
        assert result.exit_code == code, result.output
        return result.output.strip()

    return invoke


async def test_tasks_and_runs(run):
    id = await run("queue", "add", "mail", "--priority", "5", "--data", '{"to": "\\u009b[2J"}')
    assert "waits on task handler `mail`" in await run("queue", "list", "--status", "pending")
    shown = await run("runs", "show", id)
    assert "[2J" in shown and "\x9b" not in shown
    assert await run("queue", "cancel", id) == f"{id} is cancelled."
    assert "cancelled" in await run("runs", "wait", id, code=1)
    assert await run("runs", "retry", id) == f"{id} is pending."
    assert json.loads(await run("runs", "list", "--json"))["items"][0]["priority"] == 5
    assert (await run("queue", "stats")).split("\n")[1].split()[:3] == ["mail", "0", "1"]
    assert "JSON is malformed" in await run("queue", "add", "mail", "--data", "{to: 1}", code=2)


async def test_schedules(run):
    await run("schedules", "add", "report", "0 9 * * 1", "--goal", "Report", "--timezone", "Asia/Tokyo")
    await run("schedules", "pause", "report")
    assert "paused" in await run("schedules", "list")
    assert await run("schedules", "fire", "report") in await run("schedules", "history", "report")
    assert "Next: 2" in await run("schedules", "resume", "report")
    preview = await run("schedules", "preview", "0 9 * * 1", "--timezone", "Asia/Tokyo", "--count", "1")
    assert preview.startswith("Mon") and preview.endswith("09:00:00 JST")
    await run("schedules", "remove", "report")
    assert await run("schedules", "list") == "No schedules."


async def test_triggers_events_and_apps(run, kernel):
    await run("triggers", "add", "check", "deploy.*", "--goal", "Check", "--filter", '{"env": "prod"}')
    seq = await run("events", "publish", "deploy.done", "--data", '{"env": "prod"}')
    await firings(kernel.triggers, "check", 1)
    assert f"event {seq}" in await run("triggers", "history", "check")
    assert "completed" in await run("triggers", "list")
    assert "deploy.done" in await run("events", "list", "deploy.*")
    followed = await run("events", "follow", "deploy.*", "--after", "0", "--count", "1", "--json")
    assert json.loads(followed)["seq"] == int(seq)
    assert "default" in await run("apps", "list")
    await run("apps", "remove", "default")
    assert await run("triggers", "list") == "No triggers."


async def test_watchers(run, tmp_path):
    Path("src").mkdir()
    name = await run(
        "watch", "add", "src/**/*.ts", "--action", "queue", "--handler", "lint", "--debounce", "50"
    )
    assert f"{tmp_path}/src/**/*.ts" in await run("watch", "list")
    await run("watch", "remove", name)
    assert await run("watch", "list") == "No watchers."
