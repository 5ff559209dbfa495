"""What a daemon meets sooner or later. Each has a process of its own, whose memory and files can be measured."""

import asyncio
import collections
import contextlib
import json
import resource

import apsw
import pytest

from kernova_client import Kernova, NotFound, StorageError
from tests.support.gateway import fetch, gateway_url, new_token, raw_socket
from tests.support.model_server import call, then_report, tool_results
from tests.support.raw import RawClient
from tests.support.resources import memory_cap
from tests.support.waiting import eventually


@pytest.fixture
async def app(process):
    process.data_dir.mkdir()
    (process.data_dir / "kernova.toml").write_text('models.context_sizes."openai/scripted" = 200_000')
    await process.start(gateway__port=0, rate_limits__requests_per_minute=0)
    async with Kernova.create(url=process.url, name="test") as connected:
        yield connected


def database(process):
    return contextlib.closing(apsw.Connection(str(process.data_dir / "kernova.db")))


@pytest.mark.timeout(600)
async def test_memory_levels_off_over_1000_threads_with_a_1_mb_tool_result_each(process, app, model):
    async def converse(numbers):
        for number in numbers:
            assert (await app.ask("Read it.", thread_id=f"thread-{number}")).answer == "Read."

    async def fill(numbers):
        await asyncio.gather(*map(converse, [iter(numbers)] * 4))

    @app.tool
    async def read():
        return "x" * 10**6

    model.requests = model.headers = collections.deque(maxlen=0)
    model.default = lambda request: "Read." if tool_results(request) else call("read")
    await fill(range(200))
    # To keep even the part of each result that the model is shown would take 40 MB.
    with memory_cap(process.process.pid, 25):
        await fill(range(200, 1000))


async def test_subscribers_that_stop_reading_cost_little_and_hold_up_nobody(process, app, kernel):
    async def publish(count):
        return [(await kernel.events.publish("a.b", "x" * 500_000)).seq for _ in range(count)]

    backlog, seen = await publish(60), []
    async with (
        RawClient(process.data_dir) as on_socket,
        raw_socket(app, await new_token(app, "admin")) as on_gateway,
    ):
        on_socket.writer.transport.pause_reading()
        on_gateway.socket.transport.pause_reading()
        with memory_cap(process.process.pid, 20):
            subscribe = {"jsonrpc": "2.0", "method": "event.subscribe", "params": {"pattern": "a.*"}}
            subscribe["params"]["after"] = backlog[0]
            on_socket.send(subscribe)
            await on_gateway.socket.send(json.dumps(subscribe))
            await kernel.events.subscribe("a.*", lambda event: seen.append(event.seq))
            later = await publish(20)
            await eventually(lambda: seen == later)

        # They hold no snapshot either, which would make the WAL grow for as long as they stall.
        with database(process) as db:
            db.set_busy_timeout(30_000)
            assert db.execute("PRAGMA wal_checkpoint(TRUNCATE)").get == (0, 0, 0)

        on_socket.writer.transport.resume_reading()
        on_gateway.socket.transport.resume_reading()
        for client in (on_socket, on_gateway):
            missed = backlog[1:] + later
            assert [(await client.incoming())["params"]["seq"] for _ in missed] == missed


async def test_writes_wait_while_another_process_holds_the_lock_for_five_seconds(process, app, kernel):
    async def task():
        return (await kernel.runs.wait(await app.enqueue("double", 21))).output

    await app.task("double", lambda number: number * 2).ready()
    with database(process) as db:
        db.set_busy_timeout(30_000)
        db.execute("BEGIN IMMEDIATE")
        writes = [asyncio.create_task(each) for each in (task(), app.ask("Go."), app.remember("A fact."))]
        for _ in range(10):
            await asyncio.sleep(0.5)
            assert (await kernel.daemon.status()).healthy
        assert not any(write.done() for write in writes)
    doubled, asked, remembered = await asyncio.gather(*writes)
    assert (doubled, asked.answer, remembered.content) == (42, "ok", "A fact.")


async def test_the_disk_fills_and_then_has_room_again(process, app, kernel, model):
    def allow_files_of(size):
        resource.prlimit(process.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

    async def health():
        codes = [problem.code for problem in (await kernel.daemon.status()).problem_details]
        return (await fetch("GET", f"{gateway}/healthz"))[0], "storage_error" not in codes

    async def is_well():
        return await health() == (200, True)

    @app.tool
    async def pay():
        payments.append("paid")
        await is_full.wait()
        return "paid " * 9000

    gateway, payments, is_full, accepted = await gateway_url(app), [], asyncio.Event(), []
    model.default = then_report(call("pay"))
    paying = await app.submit("Pay.")
    await eventually(lambda: payments)

    allow_files_of((process.data_dir / "kernova.db-wal").stat().st_size + 500_000)
    with pytest.raises(StorageError, match="Free some disk space"):
        for number in range(1000):
            accepted.append(await app.enqueue("echo", number))
    # What room was left might do for a smaller write.
    allow_files_of(100_000)
    with pytest.raises(StorageError):
        await app.ask("Go.")
    is_full.set()
    assert accepted
    assert await health() == (503, False)
    assert "disk" in (await kernel.daemon.status()).problems[0]
    assert (await kernel.queue.stats()).pending == len(accepted)

    # A commit that had nothing to write proves nothing.
    with pytest.raises(NotFound):
        await kernel.queue.remove(name="no-such-handler")
    assert await health() == (503, False)

    allow_files_of(resource.RLIM_INFINITY)
    await eventually(is_well)
    assert ((await paying.result()).answer[:4], payments) == ("paid", ["paid"])

    await process.crash_and_restart()
    app.task("echo", lambda number: number)
    assert [(await kernel.runs.wait(id)).output for id in accepted] == list(range(len(accepted)))
    assert (await kernel.queue.stats()).completed == len(accepted)
    with database(process) as db:
        assert db.pragma("integrity_check") == "ok"
