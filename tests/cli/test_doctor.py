import json
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.daemons import cli
from tests.support.providers.anthropic import Anthropic
from tests.support.providers.base import Say
from tests.support.systemd import require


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
