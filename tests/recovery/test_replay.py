"""Code that runs again gets its steps and calls back, and stops before it makes a new effect in place of one."""

import asyncio
import contextlib
import contextvars
import itertools

import pytest

from kernova_client import Context, HandlerFailed, Kernova, Process
from kernovad.api import replay
from tests.support.waiting import eventually, pending_approval


@pytest.fixture
def settings(monkeypatch):
    monkeypatch.setattr(replay, "_CATCH_UP_S", 0.05)
    return {"engine": {"client_grace_ms": 0, "task_backoff_ms": 1}}


@pytest.fixture
async def paid(app):
    """The arguments of each call of the tool `pay`."""
    calls = []
    app.tool("pay", execute=lambda arguments: calls.append(arguments) or len(calls))
    await app.ready()
    return calls


@contextlib.asynccontextmanager
async def deployed(daemon, old, new):
    """Run `old(ctx)` as an agent, and replace its process with one that runs `new` before the run has ended."""
    done = asyncio.Event()

    async def wait_after_old(_intent, ctx):
        await old(ctx)
        done.set()
        await asyncio.Event().wait()

    async def execute_new(_intent, ctx):
        return await new(ctx)

    async with Kernova.create(url=daemon.url, name="shop") as first:
        await first.agent("clerk", execute=wait_after_old).submit("Go.", agent="clerk", run_id="r")
        await done.wait()
        await first.close(drain_ms=0)
    async with Kernova.create(url=daemon.url, name="shop") as second:
        await second.agent("clerk", execute=execute_new).ready()
        yield second.get_run("r")


async def test_steps_are_replayed_by_name_whatever_their_arguments(daemon):
    made, counter = [], itertools.count()

    async def code(ctx):
        return [await ctx.step("pay", lambda n: made.append(n) or (n,), next(counter)) for _ in range(2)]

    async with deployed(daemon, code, code) as run:
        assert ((await run.result()).output, made) == ([[0], [1]], [0, 1])


async def test_a_step_that_raised_raises_again_in_a_replay_without_running(daemon):
    made = []

    async def code(ctx):
        try:
            await ctx.step("divide", lambda: made.append(1) or 1 / 0)
        except HandlerFailed as error:
            return error.message

    async with deployed(daemon, code, code) as run:
        assert ((await run.result()).answer, made) == ("ZeroDivisionError: division by zero", [1])


async def test_a_retried_task_makes_only_the_step_that_raised_again(app, kernel):
    made = []

    def ship():
        made.append("ship")
        assert made.count("ship") == 2

    @app.task
    async def order(_payload, ctx: Context):
        await ctx.step("pay", made.append, "pay")
        await ctx.step("ship", ship)

    assert (await kernel.runs.wait(await app.enqueue("order"))).status == "completed"
    assert made == ["pay", "ship", "ship"]


async def test_a_step_has_a_context_of_its_own_and_its_callers_variables(app, kernel, paid):
    tenant = contextvars.ContextVar("tenant")

    async def charge(cents, ctx: Context, *, name):
        return [cents, name, tenant.get(), ctx.call_id.startswith(ctx.run_id), await ctx.use_tool("pay")]

    @app.task
    async def order(_payload, ctx: Context):
        tenant.set("acme")
        return await ctx.step("charge", charge, 5, name="Ann")

    assert (await kernel.runs.wait(await app.enqueue("order"))).output == [5, "Ann", "acme", True, 1]


@pytest.mark.parametrize("idempotent", [True, False])
async def test_a_step_whose_process_was_lost_is_woken_by_the_next_process(daemon, app, kernel, idempotent):
    started = asyncio.Event()

    async def hang():
        started.set()
        await asyncio.Event().wait()

    def define(worker, function):
        @worker.workflow
        async def flow(_input, ctx):
            return await ctx.step("pay", function, idempotent=idempotent)

        return worker.ready()

    async def step_waits_for_a_process():
        (step,) = (await kernel.runs.list(kind="step")).items
        return "step handler" in str((await kernel.runs.get(step.run_id)).waiting_on)

    async with Kernova.create(url=daemon.url, name="shop") as first:
        await define(first, hang)
        handle = await app.start_workflow("flow")
        await started.wait()
        await first.close(drain_ms=0)
    if not idempotent:
        await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    await eventually(step_waits_for_a_process)
    async with Kernova.create(url=daemon.url, name="shop") as second:
        await define(second, lambda: "paid")
        assert (await handle.result()).output == "paid"


async def test_an_unfinished_step_that_new_code_has_dropped_is_cancelled(daemon, kernel):
    started = asyncio.Event()

    async def survey():
        started.set()
        await asyncio.Event().wait()

    async def old(ctx):
        old.surveying = asyncio.create_task(ctx.step("survey", survey, idempotent=True))
        await started.wait()

    async def new(_ctx):
        return "done"

    async with deployed(daemon, old, new) as run:
        await run.result()
        assert [each.status for each in (await kernel.runs.list(kind="step")).items] == ["cancelled"]
    old.surveying.cancel()
    await asyncio.gather(old.surveying, return_exceptions=True)


@pytest.mark.parametrize("has_ended", [False, True])
async def test_a_client_that_returns_after_its_handler_was_taken_over_makes_no_new_call(
    daemon, paid, has_ended
):
    started, may_pay, stopped, may_end = (asyncio.Event() for _ in range(4))

    async def old(_intent, ctx):
        started.set()
        try:
            await may_pay.wait()
            await ctx.use_tool("pay", {"version": 1})
        finally:
            stopped.set()

    async def new(_intent, ctx):
        await ctx.use_tool("pay", {"version": 2})
        await may_end.wait()
        return "paid"

    async with (
        Kernova.create(url=daemon.url, name="shop") as first,
        Kernova.create(url=daemon.url, name="shop") as second,
    ):
        await first.agent("clerk", execute=old).submit("Go.", agent="clerk", run_id="r")
        await started.wait()
        await second.agent("clerk", execute=new).ready()
        first._client.connection.wire.close()
        await eventually(lambda: paid)
        if has_ended:
            may_end.set()
            await second.get_run("r").result()
        may_pay.set()
        await stopped.wait()
        may_end.set()
        assert ((await second.get_run("r").result()).answer, paid) == ("paid", [{"version": 2}])
        await first.close(drain_ms=0)


async def test_a_step_goes_on_through_a_restart_of_the_daemon(daemon, app, kernel):
    made, restarted = [], asyncio.Event()

    async def slow():
        made.append(1)
        await restarted.wait()
        return "done"

    daemon.settings["engine"]["client_grace_ms"] = 60_000

    @app.task
    async def order(_payload, ctx: Context):
        return await ctx.step("slow", slow)

    run_id = await app.enqueue("order")
    await eventually(lambda: made)
    await daemon.restart()
    restarted.set()

    assert ((await kernel.runs.wait(run_id)).output, made) == ("done", [1])


@pytest.mark.parametrize(("decision", "count"), [("approve", 2), ("deny", 1)])
async def test_a_changed_call_asks_before_it_is_made(daemon, app, kernel, paid, decision, count):
    async with deployed(
        daemon,
        lambda ctx: ctx.use_tool("pay", {"n": 1}),
        lambda ctx: ctx.use_tool("pay", {"n": 1, "unit": "kr"}),
    ) as run:
        approval = await pending_approval(app)
        assert (approval.reason, len(paid)) == ("replay_mismatch", 1)
        await kernel.approvals.decide(approval.id, decision)
        result = await run.result()

    assert len(paid) == count
    assert (result.error and result.error.code) == (None if decision == "approve" else "replay_mismatch")


@pytest.mark.parametrize(
    "effect",
    [
        lambda ctx, app, n: ctx.step(f"step {n}", int),
        lambda ctx, app, n: app.enqueue("mail", n),
        lambda ctx, app, n: app.get_kernel().events.publish("order.paid", n),
    ],
    ids=["step", "task", "event"],
)
async def test_any_other_effect_is_checked_too(daemon, app, effect, monkeypatch):
    apps, counter, original = [], itertools.count(), Kernova.agent
    monkeypatch.setattr(Kernova, "agent", lambda self, *a, **k: apps.append(self) or original(self, *a, **k))

    async def code(ctx):
        await effect(ctx, apps[-1], next(counter))

    async with deployed(daemon, code, code):
        assert (await pending_approval(app)).reason == "replay_mismatch"


async def test_a_key_names_a_call_that_may_change(daemon, paid, model):
    counter = itertools.count()
    model.script("First.", "Second.")

    async def code(ctx):
        text = await ctx.complete(f"It is {next(counter)} o'clock.", key="draft")
        return [text, await ctx.use_tool("pay", {"at": next(counter)}, key="payment")]

    async with deployed(daemon, code, code) as run:
        assert ((await run.result()).output, len(paid)) == (["First.", 1], 1)


async def test_calls_that_are_safe_to_repeat_may_change_and_new_effects_may_follow(daemon, app, paid):
    counter = itertools.count()
    await app.tool("look", execute=lambda: None, idempotent=True).ready()

    async def old(ctx):
        await ctx.use_tool("look", {"at": next(counter)})
        await ctx.use_tool("pay", {"n": 1})

    async def new(ctx):
        await old(ctx)
        await ctx.use_tool("pay", {"n": 2})

    async with deployed(daemon, old, new) as run:
        assert ((await run.result()).success, paid) == (True, [{"n": 1}, {"n": 2}])


async def test_a_branch_that_catches_up_late_answers_the_question(daemon, app, paid):
    asked = asyncio.Event()

    async def late(ctx):
        await asked.wait()
        await ctx.use_tool("pay", {"n": 1})

    async def new(ctx):
        await asyncio.gather(late(ctx), ctx.use_tool("pay", {"n": 2}))

    async with deployed(daemon, lambda ctx: ctx.use_tool("pay", {"n": 1}), new) as run:
        await pending_approval(app)
        asked.set()
        assert ((await run.result()).success, paid) == (True, [{"n": 1}, {"n": 2}])


async def test_a_retried_task_may_take_another_path_but_not_change_a_call(app, kernel, paid):
    app.tool("refund", execute=lambda: None)

    @app.task
    async def order(_payload, ctx: Context):
        if ctx.attempt == 2:
            await ctx.use_tool("refund")
        else:
            await ctx.use_tool("pay", {"at": ctx.attempt})
        raise ConnectionError

    await app.enqueue("order")

    approval = await pending_approval(app)
    assert (approval.reason, approval.tool, paid) == ("replay_mismatch", "pay", [{"at": 1}])


async def test_a_process_that_was_suspended_between_saves_goes_on_with_new_steps(app, kernel):
    made, proceed = [], asyncio.Event()

    class Counter(Process):
        async def call(self, ctx: Context):
            while self.state["n"] < 4:
                self.state["n"] += 1
                await ctx.step("count", made.append, self.state["n"])
                if self.state["n"] == 2:
                    proceed.set()
                    await asyncio.Event().wait()

    app.tool("count", execute=lambda: Counter(n=0))
    process_id = (await kernel.tools.invoke(name="count")).output["processId"]
    await proceed.wait()
    await kernel.processes.suspend(process_id)
    await kernel.processes.resume(process_id)

    assert ((await kernel.runs.wait(process_id)).status, made) == ("completed", [1, 2, 3, 4])


async def test_late_in_a_drain_replayed_code_stops_between_steps(daemon, app, kernel):
    made, closing = [], asyncio.Event()

    async def execute(_intent, ctx):
        await ctx.step("first", made.append, "first")
        await closing.wait()
        await ctx.step("second", made.append, "second")

    async with Kernova.create(url=daemon.url, name="test") as old:
        run = await old.agent("clerk", execute=execute).submit("Go.", agent="clerk")
        await eventually(lambda: made)
        asyncio.get_running_loop().call_later(0.3, closing.set)
        await old.close(drain_ms=400)
    assert made == ["first"]
    app.agent("clerk", execute=execute)

    assert ((await kernel.runs.wait(run.run_id)).status, made) == ("completed", ["first", "second"])
