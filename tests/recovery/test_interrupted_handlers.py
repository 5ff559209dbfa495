"""No handler runs again after an interruption, unless it is idempotent or a person approves."""

import asyncio
import contextlib

import pytest

from kernova_client import ChannelAdapter, Context, Kernova
from tests.support.automation import firings, outcomes
from tests.support.waiting import eventually, pending_approval, run_in_status


@pytest.fixture
def settings():
    return {"engine": {"client_grace_ms": 0, "task_backoff_ms": 1}}


async def task(app, handler, **options):
    app.task("work", handler, **options)
    return lambda: app.enqueue("work")


async def action(app, handler, **options):
    app.task("work", handler, **options)
    app.workflow({"id": "flow", "steps": [{"id": "a", "type": "action", "config": {"action": "work"}}]})
    return lambda: app.get_kernel().workflows.start(id="flow")


async def schedule(app, handler, **options):
    app.schedule("work", "@yearly", handler, **options)
    return lambda: app.get_kernel().schedules.fire("work")


async def message(app, handler, **options):
    adapter = ChannelAdapter()
    app.on_message(handler, **options).channel("work", adapter, allow_from=["*"])
    await app.ready()
    return lambda: adapter.receive(sender="ann", content="Hello.")


async def step(app, handler, **options):
    async def execute(intent, ctx):
        await ctx.step("work", handler, None, **options)

    app.agent("clerk", execute=execute)
    return lambda: app.submit("Go.", agent="clerk")


KINDS = [task, action, schedule, message, step]


@contextlib.asynccontextmanager
async def interrupted(daemon, define, **options):
    """A process is cut off inside its handler, and a second one, whose calls this lists, takes its place."""
    entered, calls = asyncio.Event(), []

    async def hang(_input):
        entered.set()
        await asyncio.Event().wait()

    async with Kernova.create(url=daemon.url, name="shop") as first:
        await (await define(first, hang, **options))()
        await entered.wait()
        await first.close(drain_ms=0)
    async with Kernova.create(url=daemon.url, name="shop") as second:
        await define(second, calls.append, **options)
        await second.ready()
        yield second, calls


async def all_ended(app):
    async def check():
        runs = (await app.get_kernel().runs.list()).items
        return all(run.ended_at for run in runs) and runs

    return {run.status for run in await eventually(check)}


@pytest.mark.parametrize("define", KINDS)
async def test_it_runs_again_only_once_a_person_approves(daemon, define):
    async with interrupted(daemon, define) as (app, calls):
        approval = await pending_approval(app)
        assert (approval.reason, approval.tool, calls) == ("outcome_unknown", "work", [])
        await app.get_kernel().approvals.decide(approval.id, "approve")
        assert (await all_ended(app), len(calls)) == ({"completed"}, 1)


@pytest.mark.parametrize("define", KINDS)
async def test_a_denial_fails_it_and_a_retry_asks_again(daemon, define):
    async with interrupted(daemon, define) as (app, calls):
        kernel = app.get_kernel()
        await kernel.approvals.decide((await pending_approval(app)).id, "deny")
        assert (await all_ended(app), calls) == ({"failed"}, [])

        await kernel.runs.retry((await kernel.runs.list()).items[-1].run_id)
        await kernel.approvals.decide((await pending_approval(app)).id, "approve")
        assert (await all_ended(app), len(calls)) == ({"completed"}, 1)


@pytest.mark.parametrize("define", KINDS)
async def test_an_idempotent_one_runs_again_unasked(daemon, define):
    async with interrupted(daemon, define, idempotent=True) as (app, calls):
        assert (await all_ended(app), len(calls)) == ({"completed"}, 1)


@pytest.mark.parametrize("define", KINDS)
async def test_a_drain_lets_it_finish_with_the_tools_of_its_own_process(daemon, app, define):
    entered, closing, calls = asyncio.Event(), asyncio.Event(), []

    async def work(_input, ctx: Context):
        entered.set()
        await closing.wait()
        await ctx.use_tool("pay")
        await ctx.step("note", calls.append, "noted")

    async with Kernova.create(url=daemon.url, name="shop") as shop:
        shop.tool("pay", execute=lambda: calls.append("paid"))
        await (await define(shop, work))()
        await entered.wait()
        asyncio.get_running_loop().call_later(0.05, closing.set)
        await shop.close(drain_ms=60_000)

    assert (await all_ended(app), calls) == ({"completed"}, ["paid", "noted"])


@pytest.mark.parametrize("define", [task, step])
@pytest.mark.parametrize("result", [object(), float("nan"), "x" * 40_000_000], ids=["object", "nan", "large"])
async def test_a_handler_that_returned_is_never_retried(app, define, result):
    calls = []
    await (await define(app, lambda _input: calls.append(1) or result))()

    assert (await all_ended(app), calls) == ({"failed"}, [1])


async def test_a_message_handler_that_returned_is_not_retried_with_one_that_raised(app):
    calls = []

    def flaky(_message, ctx: Context):
        calls.append("flaky")
        assert ctx.attempt > 1

    app.on_message(lambda _message: calls.append("steady"))
    await (await message(app, flaky))()

    assert (await all_ended(app), calls) == ({"completed"}, ["steady", "flaky", "flaky"])


async def test_an_approved_repeat_gets_back_the_calls_that_had_succeeded(daemon, app, kernel):
    paid = []
    app.tool("pay", execute=lambda: paid.append(1))

    async def work(hangs, ctx: Context):
        await ctx.use_tool("pay")
        if hangs:
            await asyncio.Event().wait()

    app.task("work", work, timeout_ms=300)
    run_id = await app.enqueue("work", True)
    await kernel.approvals.decide((await pending_approval(app)).id, "approve", arguments={"payload": False})

    assert ((await kernel.runs.wait(run_id)).status, paid) == ("completed", [1])


async def test_one_handlers_unknown_outcomes_are_decided_together(app, kernel):
    async def hang(_payload):
        await asyncio.Event().wait()

    app.task("mail", hang, timeout_ms=10).task("pay", hang, timeout_ms=10)
    for run_id in [await app.enqueue(name) for name in ("mail", "mail", "pay", "mail")]:
        await run_in_status(app, run_id, "waiting")

    assert (await kernel.approvals.decide_unknown("mail", "deny")).count == 3
    assert [each.tool for each in (await kernel.approvals.list()).items] == ["pay"]


@pytest.mark.parametrize("overlap", ["skip", "queue"])
async def test_an_unknown_outcome_blocks_no_later_firing(app, kernel, overlap):
    calls = []

    async def work():
        calls.append(1)
        await asyncio.sleep(60 if len(calls) == 1 else 0)

    app.schedule("work", "@yearly", work, timeout_ms=200, overlap=overlap)
    await kernel.schedules.fire("work")
    if overlap == "skip":
        await pending_approval(app)
    await kernel.schedules.fire("work")

    await eventually(lambda: len(calls) == 2)
    assert outcomes(await firings(kernel.schedules, "work", 2, ended=False)) == ["fired", "fired"]
