"""Work that is held, stranded or has failed is in the problem list, and leaves it with its cause."""

import asyncio
import time

import pytest

from kernova_client import Context, Kernova
from kernovad import clock
from kernovad.automation import clock_watcher
from tests.support.automation import DAY, HOUR, firings, moment, outcomes
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status

YEAR = 365 * DAY


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setattr(clock_watcher, "_INTERVAL_S", 0.02)
    return {"rate_limits": {"requests_per_minute": 0}}


async def problems(kernel):
    return [problem.code for problem in (await kernel.daemon.status()).problem_details]


@pytest.mark.parametrize("publisher", ["task", "tool"])
async def test_every_event_that_users_code_publishes_fires_its_trigger(app, kernel, model, publisher):
    async def publish(_input):
        await asyncio.gather(*(kernel.events.publish("order", {"n": n}) for n in range(150)))

    app.workflow({"id": "ship", "steps": [{"id": "a", "type": "delay", "config": {"delay_ms": 0}}]})
    app.trigger("ship", "order", workflow="ship")
    if publisher == "task":
        await app.task("import", publish).enqueue("import")
    else:
        model.default = then_report(call("publish"))
        await app.tool("publish", execute=publish).ask("Import.")

    assert {(each.outcome, each.status) for each in await firings(kernel.triggers, "ship", 150)} == {
        ("fired", "completed")
    }


async def test_a_task_that_a_tool_enqueued_outlives_the_caller_of_its_ask(app, kernel, model):
    queued = []

    @app.tool
    async def order():
        queued.append(await app.enqueue("ship"))

    model.script(call("order"), lambda _request: asyncio.Event().wait())
    asking = asyncio.create_task(app.ask("Order.", run_id="r"))
    await eventually(lambda: len(model.requests) == 2)
    asking.cancel()
    await run_in_status(app, "r", "cancelled")

    assert (await app.task("ship", lambda: "shipped").get_kernel().runs.wait(queued[0])).output == "shipped"


async def test_a_failed_task_is_listed_and_kept_until_it_is_retried_or_dismissed(app, kernel):
    app.task("mail", lambda number: 1 / number)
    ids = [await app.enqueue("mail", number, max_retries=0) for number in (0, 0, 1)]
    await asyncio.gather(*map(kernel.runs.wait, ids))

    async def kept():
        return [run.run_id for run in (await kernel.queue.list()).items[::-1]]

    async def only(*expected):
        return await kept() == list(expected)

    clock.jump(31 * DAY)
    await eventually(lambda: only(*ids[:2]))
    assert "`mail` has failed 2 times: ZeroDivisionError" in (await kernel.daemon.status()).problems[0]

    await app.task("mail", lambda: "sent").get_kernel().queue.retry(ids[0])
    assert (await kernel.queue.dismiss(name="mail")).count == 1
    assert await problems(kernel) == []
    clock.jump(2 * HOUR)
    await eventually(lambda: only(ids[0]))


async def test_a_schedule_is_listed_only_while_its_latest_run_has_failed(app, kernel):
    divisors = [1, 0, 0]
    app.schedule("check", "@yearly", lambda: 1 / divisors.pop())
    seen = []
    for _ in range(3):
        await kernel.runs.wait((await kernel.schedules.fire("check")).run_id)
        seen.append(await problems(kernel))

    assert seen == [["run_failed"], ["run_failed"], []]


async def test_work_that_nobody_serves_is_listed(daemon, app, kernel):
    async with Kernova.create(url=daemon.url, name="gone") as gone:
        await gone.schedule("tidy", "@yearly", lambda: None).ready()
    await app.enqueue("later", delay_ms=HOUR)
    task = await app.enqueue("mail")
    await run_in_status(app, (await kernel.schedules.fire("tidy")).run_id, "waiting")
    assert await problems(kernel) == ["handler_unserved"] * 2

    await kernel.schedules.remove("tidy")
    await app.task("mail", lambda: None).get_kernel().runs.wait(task)

    async def is_clear():
        return await problems(kernel) == []

    await eventually(is_clear)


async def test_an_approval_that_holds_up_a_schedule_is_listed(app, kernel, model):
    model.default = then_report(call("wipe"))
    app.tool("wipe", execute=lambda: None, requires_approval=True).schedule("tidy", "@yearly", goal="Tidy.")
    await kernel.schedules.fire("tidy")
    approval = await pending_approval(app)

    (problem,) = (await kernel.daemon.status()).problem_details
    assert (problem.code, approval.id in problem.remedy) == ("approval_unanswered", True)
    await kernel.approvals.decide(approval.id, "deny")
    assert await problems(kernel) == []


async def test_an_unknown_outcome_is_listed(app, kernel):
    await app.task("pay", asyncio.Event().wait, timeout_ms=10).enqueue("pay")
    await pending_approval(app)
    assert await problems(kernel) == ["outcome_unknown"]


async def test_a_rule_that_cannot_start_its_run_is_listed_until_it_can(app, kernel):
    app.trigger("triage", "alert", goal="Look.", agent="ops")
    await kernel.events.publish("alert")
    await firings(kernel.triggers, "triage", 1)
    assert await problems(kernel) == ["rule_failing"]

    await app.agent("ops").get_kernel().events.publish("alert")
    await firings(kernel.triggers, "triage", 2)
    assert await problems(kernel) == []


async def test_a_clock_that_is_a_year_ahead_for_a_while_deletes_nothing_and_strands_no_schedule(app, kernel):
    run_id = (await app.ask("Keep this.")).run_id
    await app.schedule("hourly", "@hourly", lambda: None).ready()

    clock.jump(YEAR)
    await firings(kernel.schedules, "hourly", 1)
    await moment()
    assert await problems(kernel) == ["clock_jumped"]
    clock.jump(-YEAR)

    async def is_rearmed():
        return (await kernel.schedules.list()).items[0].next_at <= clock.moment(clock.now() + HOUR)

    await eventually(is_rearmed)
    clock.jump(HOUR)
    assert outcomes(await firings(kernel.schedules, "hourly", 2)) == ["fired", "fired"]
    assert ((await kernel.runs.get(run_id)).status, await problems(kernel)) == ("completed", [])


async def test_a_brief_wild_reading_of_the_systems_clock_expires_and_fires_nothing(app, kernel, monkeypatch):
    calls, real = [], time.time_ns

    async def pay(ctx: Context):
        await ctx.use_tool("wipe")

    app.tool("wipe", execute=lambda: None, requires_approval=True).task("pay", pay)
    app.schedule("later", HOUR, lambda: calls.append("later"))
    await app.enqueue("pay")
    approval = await pending_approval(app)

    with monkeypatch.context() as patch:
        patch.setattr(time, "time_ns", lambda: real() + YEAR * 1_000_000)
        await moment()
        assert ((await pending_approval(app)).id, calls) == (approval.id, [])
    await kernel.approvals.decide(approval.id, "approve")
    clock.jump(HOUR)
    await eventually(lambda: calls)


async def test_a_step_of_the_systems_clock_that_lasts_is_believed(app, monkeypatch):
    calls, real = [], time.time_ns
    await app.schedule("later", HOUR, lambda: calls.append("later")).ready()
    monkeypatch.setattr(clock, "_ACCEPT_STEP_AFTER_MS", 50)
    monkeypatch.setattr(time, "time_ns", lambda: real() + 2 * HOUR * 1_000_000)
    await eventually(lambda: calls)
