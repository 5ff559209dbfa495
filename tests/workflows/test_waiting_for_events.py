import asyncio

import pytest

from kernovad import clock, events
from tests.support.steps import condition, step
from tests.support.waiting import eventually

PAID = step("paid", "event", event="payment.*", filter={"order": "{{input.order}}", "ok": True})


async def test_each_run_gets_the_event_that_its_filter_wants(begin, end, kernel):
    orders = [1, "1", 2.0, [3, 4]]
    run_ids = [await begin([PAID], {"order": order}) for order in orders]
    await kernel.events.publish("refund.made", {"order": 1, "ok": True})
    await kernel.events.publish("payment.made", {"order": 1, "ok": 1})
    for n, order in enumerate([4, 2, "1", 1, 1]):
        await kernel.events.publish("payment.made", {"order": order, "ok": True, "n": n})
    assert [(await end(run_id)).output["n"] for run_id in run_ids] == [3, 2, 1, 0]


async def test_an_answer_that_comes_before_the_wait_is_kept_and_an_older_one_is_not(app, run, kernel):
    @app.tool
    async def charge(order: int) -> None:
        await kernel.events.publish("payment.made", {"order": order, "ok": True, "age": "new"})

    await kernel.events.publish("payment.made", {"order": 1, "ok": True, "age": "old"})
    assert (await run([{"id": "charge", "action": "charge"}, PAID], {"order": 1})).output["age"] == "new"


async def test_since_step_passes_over_what_came_earlier_in_the_run(app, begin, end, kernel):
    @app.tool
    async def ping() -> None:
        await kernel.events.publish("ping", {"n": 1})

    steps = [{"id": "ping", "action": "ping"}, step("wait", "event", event="ping", since="step")]
    run_id = await begin(steps, until="event")
    await kernel.events.publish("ping", {"n": 2})
    assert (await end(run_id)).output == {"n": 2}


async def test_no_event_is_lost_at_any_moment_of_a_steps_start(define, end, kernel):
    id = define([PAID])

    async def race(order):
        run_id = (await kernel.workflows.start(id=id, input={"order": order})).run_id
        await asyncio.sleep(order / 2000)
        await kernel.events.publish("payment.made", {"order": order, "ok": True})
        return (await end(run_id)).output["order"]

    assert [await race(order) for order in range(20)] == list(range(20))
    assert await asyncio.gather(*map(race, range(20, 100))) == list(range(20, 100))


async def test_a_loop_takes_each_event_once_and_in_order(app, begin, end, kernel):
    taken = []
    app.tool("take", execute=lambda params: taken.append(params["n"]) or params)
    steps = [
        step("next", "event", event="vote"),
        {"id": "take", "action": "take"},
        condition("more", "{{previous.n}}", "next", less_than=4),
    ]
    run_id = await begin(steps)
    await asyncio.gather(*(kernel.events.publish("vote", {"n": n}) for n in range(5)))
    await end(run_id)
    assert taken == [0, 1, 2, 3, 4]


async def test_an_event_that_a_crash_left_unread_beats_the_timeout(daemon, begin, end, monkeypatch):
    run_id = await begin([step("wait", "event", event="done", timeout_ms=60_000)])
    with monkeypatch.context() as crashed:
        crashed.setattr("kernovad.workflows.listeners.Listeners._matches", lambda *_: iter(()))
        await daemon.core.store.write(lambda tx: events.append(tx, "done", {"in": "time"}))
        await daemon.stop()
    clock.jump(120_000)
    await daemon.start()
    assert (await end(run_id)).output == {"in": "time"}


async def test_a_wait_times_out_and_can_be_retried(daemon, begin, end, kernel):
    run_id = await begin([step("wait", "event", event="done", timeout_ms=60_000)])
    clock.jump(60_000)
    assert (await end(run_id)).error.code == "timeout"
    assert daemon.core.store.reader.value("SELECT count(*) FROM listeners") == 0
    await kernel.runs.retry(run_id)
    await kernel.events.publish("done", {"late": True})
    assert (await end(run_id)).output == {"late": True}


@pytest.mark.parametrize("early", [False, True])
async def test_a_run_never_hears_another_owners_event(daemon, begin, end, early):
    steps = [step("rest", "delay", delay_ms=60_000 * early), step("wait", "event", event="note")]
    run_id = await begin(steps, until="rest" if early else "event", owner="b")
    await begin(steps, owner="a")
    for owner in "ab":
        await daemon.core.store.write(lambda tx, owner=owner: events.append(tx, "note", owner, owner=owner))
    clock.jump(60_000)
    assert (await end(run_id)).output == "b"


async def test_a_triggered_run_hears_what_followed_its_own_event_at_once(app, daemon, define, seen):
    app.trigger("orders", "order.placed", workflow=define([PAID, {"id": "ship", "action": "echo"}]))
    await app.ready()

    def both(tx):
        events.append(tx, "order.placed", {"order": 1})
        events.append(tx, "payment.made", {"order": 1, "ok": True})

    await daemon.core.store.write(both)
    assert await eventually(lambda: seen) == [{"order": 1, "ok": True}]
