import json
import sys
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.daemons import ROOT, cli
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import Say
from tests.support.systemd import require
from tests.support.telegram import TOKEN, Telegram


async def doctor(*flags):
    code, out, _ = await cli("doctor", "--json", *flags)
    return code, {check["name"]: check for check in json.loads(out)}


async def test_a_sound_daemon_passes_every_check(daemon, kernel, model):
    require("bwrap")
    code, checks = await doctor("--data-dir", daemon.data_dir)
    states = {name: check["state"] for name, check in checks.items()}
    assert states == dict.fromkeys(["settings", "socket", "database", "model", "embedder", "sandbox"], "ok")
    assert (code, len(model.requests), (await kernel.runs.list()).items) == (0, 2, [])
    assert "did not call the tool" in checks["model"]["detail"]


async def test_the_model_check_streams_a_tool_call_and_sends_the_reasoning_back(daemon):
    async with Anthropic() as server:
        daemon.settings |= server.settings
        await daemon.restart()
        server.script = [Say(calls=[("word_of_the_day", {})])]
        _, checks = await doctor("--data-dir", daemon.data_dir)
        assert (checks["model"]["state"], "with a tool call" in checks["model"]["detail"]) == ("ok", True)
        assert (server.heard[1].results, server.heard[1].signed) == (["lantern"], True)
        server.script = [Say(calls=[("word_of_the_day", {})]), server.error(400, "No second turn.")]
        _, checks = await doctor("--data-dir", daemon.data_dir)
    assert (checks["model"]["state"], "No second turn" in checks["model"]["detail"]) == ("failed", True)


@pytest.mark.parametrize(
    "settings", [{"memory": {"embedder": "openai"}, "built_in_tools": {"allow_shell": True}}]
)
async def test_each_fault_comes_with_its_remedy(daemon, model, monkeypatch, tmp_path):
    model.default = web.json_response({"error": {"message": "Bad key."}}, status=401)
    (daemon.data_dir / "kernova.toml").write_text("degub = true")
    (daemon.data_dir / "kernova.sock").chmod(0o666)
    monkeypatch.setenv("PATH", str(tmp_path))
    code, checks = await doctor("--data-dir", daemon.data_dir)
    failed = {
        name: f"{each['detail']} {each['remedy']}"
        for name, each in checks.items()
        if each["state"] == "failed"
    }
    advice = {
        "settings": "Did you mean `debug`",
        "socket": "chmod",
        "model": "OPENAI_API_KEY",
        "embedder": "memory.embedder",
        "sandbox": "bubblewrap",
    }
    assert (code, failed.keys()) == (1, advice.keys())
    assert [name for name, words in advice.items() if words not in failed[name]] == []


async def test_with_no_daemon_it_checks_the_rest_and_starts_none_in_the_folder(model):
    Path("kernova-data").mkdir()
    Path("kernova-data/kernova.db").write_bytes(b"Not a database. " * 100)
    code, checks = await doctor()
    assert (code, checks["socket"]["state"], checks["model"]["state"]) == (1, "warning", "ok")
    assert "kernovad restore" in checks["database"]["remedy"]
    assert [path.name for path in Path("kernova-data").iterdir()] == ["kernova.db"]


async def test_each_channel_mcp_server_and_skill_is_named_once_with_its_fault(daemon, kernel):
    async def rows():
        code, out, _ = await cli("doctor", "--json", "--data-dir", daemon.data_dir)
        named = [each for each in json.loads(out) if each["name"] in ("channel", "mcp", "skill", "daemon")]
        return code, [(each["name"], each["state"], each["detail"]) for each in named]

    (daemon.data_dir / "skills").mkdir()
    (daemon.data_dir / "skills/good.md").write_text("---\ndescription: Fine.\n---\nDo it.")
    (daemon.data_dir / "skills/bad.md").write_text("---\ntags: a: b\n---\nDo it.")
    async with Telegram() as telegram, Telegram() as hooked:
        hooked.has_webhook = True
        bots = {"good": (telegram, TOKEN), "revoked": (telegram, "1:wrong"), "hooked": (hooked, TOKEN)}
        daemon.settings["channels"] = {
            name: {"type": "telegram", "base_url": bot.url, "token": token}
            for name, (bot, token) in bots.items()
        }
        good = {"command": sys.executable, "args": [str(ROOT / "tests/tools/mcp_fixture.py")]}
        daemon.settings["mcp"] = {"servers": {"good": good, "missing": {"command": "no-such-program"}}}
        await daemon.restart()
        code, found = await rows()
    assert code == 1 and [row for row in found if row[1] == "ok"] == [
        (kind, "ok", "No fault in good.") for kind in ("channel", "mcp", "skill")
    ]
    failed = [detail for _, state, detail in found if state != "ok"]
    faults = {"revoked": "bot token", "hooked": "webhook", "missing": "no-such-program", "bad": "line 2"}
    assert len(failed) == len(faults), failed
    for name, cause in faults.items():
        assert any(f"`{name}`" in each and cause in each for each in failed), failed
