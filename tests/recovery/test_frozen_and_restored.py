"""A peer that has frozen is noticed, and no call is repeated across a restore."""

import asyncio
import signal
from pathlib import Path

import pytest

from kernova_client import DaemonUnavailable, Kernova
from kernova_client._runtime import connection
from kernova_client.errors import DatabaseChanged
from kernovad.backups.restore import restore
from kernovad.handlers import liveness
from tests.support.daemons import script
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval

WORKER = """
import asyncio, signal, sys
from kernova_client import Kernova

async def job():
    signal.raise_signal(signal.SIGSTOP)
    return "frozen"

async def main():
    async with Kernova.create(url=sys.argv[1], name="test") as app:
        await app.task("job", job, concurrency=1, idempotent=sys.argv[2] == "True").ready()
        print("ready")
        await app.serve()

asyncio.run(main())
"""


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setattr(liveness, "_TICK_S", 0.05)
    monkeypatch.setattr(connection, "_PING_INTERVAL_S", 0.1)
    return {"engine": {"client_grace_ms": 0}}


@pytest.mark.parametrize("idempotent", [True, False])
async def test_the_queue_goes_on_beside_a_worker_that_is_stopped(daemon, app, kernel, idempotent):
    async with script(WORKER, daemon.url, str(idempotent)) as worker:
        await worker.stdout.readline()
        first, *others = [await app.enqueue("job") for _ in range(5)]

        async def codes():
            return [each.code for each in (await kernel.daemon.status()).problem_details]

        assert await eventually(codes) == ["client_unresponsive"]
        app.task("job", lambda: "alive", concurrency=1, idempotent=idempotent)
        assert {(await kernel.runs.wait(each)).output for each in others} == {"alive"}
        if not idempotent:
            assert (await pending_approval(app)).run_id == first
            worker.send_signal(signal.SIGCONT)
        assert (await kernel.runs.wait(first)).output == ("alive" if idempotent else "frozen")


async def test_calls_to_a_daemon_that_is_stopped_time_out(settings, process, monkeypatch):
    await process.start()
    async with Kernova.create(url=process.url, reconnect_timeout_ms=0) as app:
        monkeypatch.setattr(connection, "_HELLO_TIMEOUT_S", 0.2)
        process.process.send_signal(signal.SIGSTOP)
        with pytest.raises(DaemonUnavailable, match="does not answer"):
            await app.get_kernel().daemon.status()
        with pytest.raises(DaemonUnavailable, match="does not answer"):
            await Kernova.create(url=process.url)


async def test_an_ask_that_is_open_across_a_restore_fails_and_is_not_sent_again(daemon, app, kernel, model):
    paid, backup = [], await kernel.daemon.backup()
    model.script(call("pay"), lambda _request: asyncio.Event().wait())
    model.default = then_report(call("pay"))
    asking = asyncio.create_task(app.tool("pay", execute=lambda: paid.append(1)).ask("Pay."))
    await eventually(lambda: len(model.requests) == 2)

    await daemon.stop()
    await asyncio.to_thread(restore, Path(backup.path), daemon.data_dir, replace=True)
    await daemon.start()

    with pytest.raises(DatabaseChanged):
        await asking
    assert ((await kernel.runs.list()).items, paid) == ([], [1])
