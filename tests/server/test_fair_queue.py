"""One client's burst of requests is taken in turns, so that others need not wait behind all of it."""

import asyncio
import json

import pytest

from tests.support.gateway import new_token, raw_socket
from tests.support.raw import RawClient
from tests.support.waiting import eventually

BURST = 1280


@pytest.fixture
def settings():
    return {"gateway": {"port": 0}}


def burst(count):
    enqueue = {"jsonrpc": "2.0", "method": "task.enqueue"}
    return [json.dumps(enqueue | {"id": n, "params": {"handler": "job", "payload": n}}) for n in range(count)]


def payloads(daemon):
    sql = "SELECT input ->> 'payload' FROM runs WHERE kind = 'task' ORDER BY seq"
    return [payload for (payload,) in daemon.core.store.reader.all(sql)]


@pytest.mark.parametrize("carrier", ["socket", "gateway"])
async def test_a_write_waits_behind_a_few_hundred_of_a_burst_at_most(daemon, app, carrier, monkeypatch):
    store, queued = daemon.core.store, []
    write = store.write
    monkeypatch.setattr(store, "write", lambda each: queued.append(len(store._queue)) or write(each))
    async with RawClient(daemon.data_dir) as client, raw_socket(app, await new_token(app, "admin")) as remote:
        if carrier == "socket":
            client.send("\n".join(burst(BURST)).encode())
        else:
            client = remote
            await asyncio.gather(*map(remote.socket.send, burst(BURST)))
        assert [(await client.incoming())["id"] for _ in range(BURST)] == list(range(BURST))
    assert payloads(daemon) == list(range(BURST))
    assert 64 < max(queued) < 300


@pytest.mark.parametrize("count", [129, 300])
async def test_a_burst_is_answered_after_the_client_has_closed_its_writing_half(daemon, count):
    async with RawClient(daemon.data_dir) as client:
        client.writer.write("\n".join(burst(count)).encode())
        client.writer.write_eof()
        assert len((await client.reader.read()).splitlines()) == count


async def test_what_has_been_read_of_a_burst_is_carried_out_after_the_client_has_gone(daemon):
    async with RawClient(daemon.data_dir) as client:
        client.send("\n".join(burst(400)).encode())
    await eventually(lambda: payloads(daemon) == list(range(400)))


async def test_a_handlers_result_does_not_wait_behind_its_own_clients_burst(daemon, app, kernel):
    async with RawClient(daemon.data_dir) as worker:
        await worker.call("task.define", name="first")
        first = await app.enqueue("first")
        result = {"jsonrpc": "2.0", "id": (await worker.incoming())["id"], "result": None}
        worker.send("\n".join([*burst(BURST), json.dumps(result)]).encode())
        await eventually(lambda: len(payloads(daemon)) == 1 + BURST)
        await kernel.runs.wait(first)
    types = [event.type for event in (await kernel.events.list(pattern="task.*", limit=10_000)).items]
    assert types[-1] == "task.added"


async def test_a_client_that_waits_for_each_answer_never_gives_way(daemon, monkeypatch):
    gave_way = []
    monkeypatch.setattr(daemon.core.store, "catch_up", lambda: asyncio.sleep(0, gave_way.append(True)))
    async with RawClient(daemon.data_dir) as client:
        for _ in range(300):
            await client.call("ping")
    assert gave_way == []
