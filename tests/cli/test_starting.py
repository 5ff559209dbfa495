"""The daemon that resumes work is the one that was configured."""

import asyncio
import json
import os
import signal

import pytest

from kernova_client import ConfigError, Kernova
from kernovad.cli import control
from kernovad.cli.options import Options
from kernovad.daemon import lock
from tests.support.daemons import cli
from tests.support.model_server import Chunks, call, then_report
from tests.support.waiting import eventually, pending_approval


@pytest.fixture
async def folder(model, tmp_path):
    folder = tmp_path / "kernova-data"
    yield folder
    await kill(folder)


async def kill(folder):
    if folder.exists() and (pid := lock.holder(folder)):
        os.kill(pid, signal.SIGKILL)
        await eventually(lambda: lock.holder(folder) is None)


async def setting(folder, *path):
    async with Kernova.create(url=f"unix://{folder}/kernova.sock") as app:
        value = await app.get_kernel().config.get()
    for name in path:
        value = value[name]
    return value


async def test_flags_last_until_they_are_reset_or_set_in_the_file(folder):
    await cli("start", "--detach", "--set", 'approvals.required=["wipe"]', "--set", "limits.batch=5")
    await kill(folder)
    async with Kernova.create():
        assert await setting(folder, "approvals", "required") == ["wipe"]

    await cli("config", "--set", "limits.batch=6")
    await cli("restart", "--debug")
    kept = [await setting(folder, *key.split(".")) for key in ("approvals.required", "limits.batch", "debug")]
    assert kept == [["wipe"], 6, True]

    await cli("restart", "--reset")
    assert await setting(folder, "approvals", "required") == []


async def test_a_command_that_only_looks_resumes_no_work_and_the_next_keeps_the_scripts_settings(
    folder, model
):
    model.default = lambda _request: asyncio.Event().wait()
    async with Kernova.create(name="shop", approvals={"required": ["math-eval"]}) as app:
        await app.submit("Add.", run_id="r")
        await eventually(lambda: model.requests)
        app._client.connection.dialer.may_start = False
        await kill(folder)
    model.default = then_report(call("math-eval", expression="1 + 1"))

    assert [run["status"] for run in json.loads((await cli("runs", "list", "--json"))[1])["items"]] == [
        "pending"
    ]
    assert (await cli("token", "create", "--owner", "ann"))[0] == 0
    assert len(model.requests) == 1

    assert (await cli("start", "--detach"))[0] == 0
    async with Kernova.create() as app:
        assert (await pending_approval(app)).tool == "math-eval"


async def test_neither_adding_a_channel_nor_a_start_warns_that_the_daemon_needs_starting(folder, monkeypatch):
    monkeypatch.setenv("KERNOVA_GATEWAY__PORT", "0")
    code, out, error = await cli("channels", "add", "webhook")
    assert (code, "kernovad start --detach" in out, error) == (0, True, "")
    async with Kernova.create():
        pass
    assert (await cli("start", "--detach"))[::2] == (0, "")


async def test_a_start_waits_for_a_daemon_that_is_slow_to_stop(process, model, monkeypatch):
    monkeypatch.setattr(control, "_LINGER_WAIT_S", 0)
    may_answer = asyncio.Event()
    model.default = Chunks(may_answer.wait, "Done.")
    await process.start()
    async with Kernova.create(url=process.url) as app:
        await app.submit("Hello")
        await eventually(lambda: model.requests)
    process.process.terminate()
    await eventually(lambda: not (process.data_dir / "kernova.sock").exists())

    waiting = asyncio.create_task(asyncio.to_thread(control.stop_lingering, Options(str(process.data_dir))))
    await asyncio.wait([waiting], timeout=0.3)
    assert not waiting.done()
    may_answer.set()
    await waiting
    assert lock.holder(process.data_dir) is None


async def test_a_shell_with_no_key_does_not_downgrade_the_model(folder, monkeypatch):
    monkeypatch.delenv("KERNOVA_MODEL")
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.setenv("ANTHROPIC_API_KEY", "never sent")
    await cli("start", "--detach")
    pid = lock.holder(folder)
    monkeypatch.delenv("ANTHROPIC_API_KEY")

    code, _, error = await cli("restart")
    assert (code, "ANTHROPIC_API_KEY" in error, lock.holder(folder)) == (2, True, pid)
    await kill(folder)
    async with Kernova.create() as app:
        status = await app.get_kernel().daemon.status()
    assert (status.model, "ANTHROPIC_API_KEY" in status.problems[0]) == (None, True)


async def test_a_variable_that_the_running_daemon_does_not_share_is_refused(process, monkeypatch):
    await process.start("--set", "limits.batch=5")
    monkeypatch.setenv("KERNOVA_LIMITS__BATCH", "5")
    assert (await cli("ask", "Hello", "--url", process.url))[0] == 0

    monkeypatch.setenv("KERNOVA_MODEL", "vllm/private")
    code, _, error = await cli("ask", "A secret", "--url", process.url)
    assert (code, "KERNOVA_MODEL" in error) == (2, True)
    with pytest.raises(ConfigError, match=r"models\.default"):
        await Kernova.create(url=process.url, name="script")
    assert (await cli("runs", "list", "--url", process.url))[0] == 0
