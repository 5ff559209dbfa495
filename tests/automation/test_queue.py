import asyncio

import pytest

from kernova_client import Conflict, Context, InvalidParams, Kernova
from kernovad import clock
from tests.support.automation import HOUR, MINUTE, events, moment
from tests.support.daemons import script
from tests.support.waiting import eventually, pending_approval, run_in_status

STUCK_WORKER = """
import asyncio, sys
from kernova_client import Kernova

async def main():
    app = await Kernova.create(url=sys.argv[1], name="worker")

    @app.task("job", idempotent=sys.argv[2] == "idempotent")
    async def job(payload):
        print("started")
        await asyncio.sleep(100)

    await app.serve()

asyncio.run(main())
"""


@pytest.fixture
def settings():
    return {"engine": {"client_grace_ms": 50}}


async def test_a_task_waits_visibly_for_its_handler_and_keeps_its_result(app, kernel):
    id = await app.enqueue("double", {"n": 21})
    waiting = await kernel.runs.get(id)
    assert (waiting.status, waiting.waiting_on) == ("pending", ["task handler `double`"])
    (stats,) = (await kernel.queue.stats()).handlers
    assert (stats.handler, stats.clients, stats.pending) == ("double", 0, 1)

    @app.task
    def double(payload):
        return payload["n"] * 2

    assert (await kernel.runs.wait(id)).output == 42
    assert [run.run_id for run in (await kernel.queue.list(status="completed")).items] == [id]
    assert (await kernel.queue.stats()).completed == 1
    assert [event.type for event in (await kernel.events.list(run_id=id)).items] == [
        "task.added",
        "task.completed",
    ]


async def test_priority_goes_first_then_age_and_old_low_work_does_not_starve(app, kernel):
    await app.enqueue("job", "old low", priority="low")
    clock.jump(HOUR)
    for label, priority in [("low", "low"), ("a", "medium"), ("five", 5), ("b", 0), ("critical", "critical")]:
        await app.enqueue("job", label, priority=priority)
    seen = []
    app.task("job", lambda label: seen.append(label), concurrency=1)
    await eventually(lambda: len(seen) == 6)
    assert seen == ["old low", "critical", "five", "a", "b", "low"]


async def test_a_delay_outlasts_a_restart(daemon, app, kernel):
    app.task("job", lambda: "done")
    id = await app.enqueue("job", delay_ms=HOUR)
    await daemon.restart(after_ms=HOUR - MINUTE)
    assert (await kernel.runs.wait(id, timeout_ms=200)).status == "pending"
    clock.jump(MINUTE)
    assert (await kernel.runs.wait(id)).output == "done"


@pytest.mark.parametrize(
    "settings", [{"engine": {"task_backoff_ms": 10 * MINUTE, "task_max_backoff_ms": HOUR}}]
)
async def test_retries_back_off_then_fail_and_can_be_retried_by_hand(app, kernel):
    attempts = []

    @app.task("flaky")
    async def flaky(payload, context: Context):
        attempts.append((context.attempt, context.call_id))
        if len(attempts) < 4:
            raise OSError("no route")

    id = await app.enqueue("flaky", max_retries=2)
    for count, most in [(1, 10 * MINUTE), (2, 20 * MINUTE)]:
        after_ms = (await events(kernel, "task.retrying", count))[-1].data["afterMs"]
        assert most / 2 <= after_ms <= most
        await run_in_status(app, id, "waiting")
        assert len(attempts) == count
        clock.jump(after_ms)
    failed = await kernel.runs.wait(id)
    assert (failed.status, failed.error.message) == ("failed", "OSError: no route")
    assert attempts == [(attempt, f"{id}#call") for attempt in (1, 2, 3)]
    await kernel.queue.retry(id)
    assert (await kernel.runs.wait(id)).status == "completed"


async def test_a_timeout_and_a_cancel_both_stop_the_handler(app, kernel):
    started, stopped = [], []

    async def slow(label):
        started.append(label)
        try:
            await asyncio.sleep(100)
        finally:
            stopped.append(label)

    app.task("limited", slow, timeout_ms=200, idempotent=True).task("unlimited", slow)
    assert (await kernel.runs.wait(await app.enqueue("limited", "a", max_retries=0))).error.code == "timeout"
    id = await app.enqueue("unlimited", "b")
    await eventually(lambda: "b" in started)
    assert (await kernel.queue.cancel(id)).status == "cancelled"
    await eventually(lambda: stopped == ["a", "b"])


async def test_clients_of_any_app_share_one_queue_under_one_limit(daemon, app, kernel):
    running, release = [], asyncio.Event()

    def serving(label):
        async def handler():
            running.append(label)
            await release.wait()

        return handler

    async with Kernova.create(url=daemon.url, name="other") as other:
        await other.task("job", serving("other"), concurrency=4).ready()
        app.task("job", serving("test"), concurrency=4)
        ids = await asyncio.gather(*(app.enqueue("job") for _ in range(20)))
        await eventually(lambda: len(running) >= 4)
        await moment()
        assert sorted(running) == ["other", "other", "test", "test"]
        release.set()
        assert {(await kernel.runs.wait(id)).status for id in ids} == {"completed"}
    assert len(running) == 20


async def test_a_flood_of_tasks_takes_no_slot_from_an_ask(app):
    release = asyncio.Event()
    app.task("job", release.wait, concurrency=1100)
    await asyncio.gather(*(app.enqueue("job", priority="critical") for _ in range(1200)))
    assert (await app.ask("Hello", priority="low")).answer == "ok"
    release.set()


async def test_a_key_adds_one_task(app):
    assert await app.enqueue("job", 1, key="k") == await app.enqueue("job", 1, key="k")
    with pytest.raises(Conflict):
        await app.enqueue("job", 2, key="k")


@pytest.mark.parametrize("payload", [float("nan"), b"bytes", object(), {"nested": [float("inf")]}, "\ud800"])
async def test_a_payload_that_is_not_json_is_refused(app, kernel, payload):
    with pytest.raises(InvalidParams, match="JSON"):
        await app.enqueue("job", payload)
    assert (await kernel.queue.list()).items == []


async def test_a_handler_can_enqueue_its_own_next_page_without_end(app):
    pages = []

    @app.task("page", concurrency=1)
    async def page(number):
        pages.append(number)
        if number < 40:
            await app.enqueue("page", number + 1)

    await app.enqueue("page", 1)
    await eventually(lambda: pages == list(range(1, 41)))


async def test_a_dead_clients_task_goes_to_another(daemon, app, kernel):
    id = await app.enqueue("job")
    async with script(STUCK_WORKER, daemon.url, "idempotent") as worker:
        await worker.stdout.readline()

        @app.task
        def job(payload, context: Context):
            return context.attempt

        await app.ready()
    assert (await kernel.runs.wait(id)).output == 2


@pytest.mark.parametrize(
    ("decision", "status", "calls"), [("approve", "completed", [7]), ("deny", "failed", [])]
)
async def test_a_task_that_is_not_idempotent_is_repeated_only_if_approved(
    daemon, app, kernel, decision, status, calls
):
    id, seen = await app.enqueue("job", 7), []
    async with script(STUCK_WORKER, daemon.url, "once") as worker:
        await worker.stdout.readline()
        # The terms under which the call went out decide, even though they have since left with their client.
        await app.task("job", lambda payload: seen.append(payload)).ready()
    approval = await pending_approval(app)
    assert (approval.reason, approval.arguments, seen) == ("outcome_unknown", {"payload": 7}, [])
    await kernel.approvals.decide(approval.id, decision)
    assert ((await kernel.runs.wait(id)).status, seen) == (status, calls)


async def test_a_restart_does_not_make_an_interrupted_call_idempotent(daemon, app, kernel):
    seen = []
    await app.enqueue("job")
    async with script(STUCK_WORKER, daemon.url, "once") as worker:
        await worker.stdout.readline()
        await app.task("job", lambda: seen.append(1)).ready()
        await daemon.stop()
    await daemon.start()
    assert ((await pending_approval(app)).reason, seen) == ("outcome_unknown", [])


async def test_a_late_result_closes_the_approval(app, kernel):
    release = asyncio.Event()

    @app.task(idempotent=False, timeout_ms=100)
    async def pay():
        try:
            await asyncio.sleep(100)
        except asyncio.CancelledError:
            await release.wait()
        return "paid"

    id = await app.enqueue("pay")
    await pending_approval(app)
    release.set()
    assert (await kernel.runs.wait(id)).output == "paid"
