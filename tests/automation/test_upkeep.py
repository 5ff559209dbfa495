"""The heartbeat, shutdown and retention."""

import asyncio

import pytest

from kernova_client import Conflict, CursorExpired, Kernova, NotFound
from kernovad import clock
from kernovad.events import log
from tests.support.automation import DAY, events, firings, moment
from tests.support.waiting import eventually


async def test_a_serving_client_sets_the_heartbeat_for_as_long_as_it_stays(daemon, kernel):
    server = await Kernova.create(url=daemon.url, name="server")
    serving = asyncio.create_task(server.serve(heartbeat_interval_ms=20))
    await events(kernel, "daemon.heartbeat", 3)
    await server.close()
    await serving
    await moment()
    beats = await events(kernel, "daemon.heartbeat")
    await moment()
    assert await events(kernel, "daemon.heartbeat") == beats


async def test_a_stop_drains_what_it_can_and_leaves_the_rest_to_resume(daemon, app, kernel):
    started, gates = [], {"quick": asyncio.Event(), "slow": asyncio.Event(), "queued": asyncio.Event()}

    @app.task(concurrency=2)
    async def job(label):
        started.append(label)
        await gates[label].wait()

    ids = [await app.enqueue("job", label) for label in gates]
    await eventually(lambda: len(started) == 2)
    reader, stopping = daemon.core.store.reader, asyncio.create_task(daemon.stop(drain_ms=2000))
    await moment()
    gates["quick"].set()
    await eventually(lambda: reader.value("SELECT status = 'completed' FROM runs WHERE id = ?", (ids[0],)))
    await stopping
    assert started == ["quick", "slow"]

    await daemon.start()
    for gate in gates.values():
        gate.set()
    assert [(await kernel.runs.wait(id)).status for id in ids] == ["completed"] * 3
    assert started == ["quick", "slow", "queued"]


async def test_retention_prunes_whole_trees_old_events_and_keys(daemon, app, kernel):
    app.task("job", lambda: None).task("parent", lambda: app.enqueue("unserved"))
    done = await asyncio.gather(*(app.enqueue("job") for _ in range(250)))
    parent = await app.enqueue("parent")
    await asyncio.gather(*(kernel.runs.wait(id) for id in [*done, parent]))
    old = await kernel.events.publish("old", key="k")
    clock.jump(29 * DAY)
    recent = await kernel.runs.wait(await app.enqueue("job"))
    with pytest.raises(Conflict):
        await kernel.events.publish("new", key="k")

    clock.jump(2 * DAY)
    await eventually(lambda: not daemon.core.store.reader.value("SELECT count(*) FROM calls WHERE key = 'k'"))
    assert [run.name for run in (await kernel.queue.list()).items] == ["job", "unserved", "parent"]
    assert (await kernel.runs.get(recent.run_id)).steps
    with pytest.raises(NotFound):
        await kernel.runs.get(done[0])
    with pytest.raises(CursorExpired):
        await kernel.events.list(after=old.seq - 1)
    assert (await kernel.events.publish("new", key="k")).seq > old.seq


async def test_an_event_outlasts_its_retention_until_triggers_have_read_it(daemon, app, kernel):
    await app.trigger("late", "alert", goal="Go").ready()

    def append_and_stop(tx):
        for _ in range(3000):
            log.append(tx, "noise", {})
        log.append(tx, "alert", {})
        daemon._daemon.stop(0)

    await daemon.core.store.write(append_and_stop)
    await daemon.restart(after_ms=40 * DAY)
    assert len(await firings(kernel.triggers, "late", 1)) == 1
