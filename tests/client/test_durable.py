import asyncio
import dataclasses
import gc
import weakref
from datetime import timedelta

import pytest

from kernova_client import Complete, Conflict, Context, HandlerFailed, InvalidParams, Kernova, define_kernel
from kernovad import clock
from tests.support.waiting import eventually

DAY = 86_400_000


async def suspended(app, run_id, on):
    async def check():
        return any(on in topic for topic in (await app.get_kernel().runs.get(run_id)).waiting_on)

    await eventually(check)


def define_refund(app, effects):
    @app.workflow
    async def refund(input, ctx):
        order = await ctx.step(
            "load", lambda id: effects.append("load") or {"id": id}, input["id"], idempotent=True
        )
        await ctx.sleep("cool-off", 3 * DAY)
        if await ctx.receive("confirmed", timeout_ms=DAY):
            await ctx.step("pay", effects.append, f"pay {order['id']}")
            return "paid"
        return "lapsed"


async def test_three_days_pass_through_restarts_and_deploys(app, daemon):
    effects, handle = [], None
    for _ in range(6):
        async with Kernova.create(url=daemon.url, name="shop") as worker:
            define_refund(worker, effects)
            await worker.ready()
            handle = handle or await app.start_workflow("refund", {"id": 7})
            await suspended(app, handle.run_id, "sleep `cool-off`")
        await daemon.restart(after_ms=DAY // 2)
    await handle.signal("confirmed")
    async with Kernova.create(url=daemon.url, name="shop") as worker:
        define_refund(worker, effects)
        assert ((await handle.result()).output, effects) == ("paid", ["load", "pay 7"])

    steps = (await app.get_kernel().workflows.get(handle.run_id)).steps
    assert [(each.type, each.name, each.status) for each in steps] == [
        ("step", "load", "completed"),
        ("sleep", "cool-off", "completed"),
        ("receive", "confirmed", "completed"),
        ("step", "pay", "completed"),
    ]


async def test_a_signal_that_comes_after_the_timeout_is_too_late_though_no_worker_saw_it_pass(app, daemon):
    async with Kernova.create(url=daemon.url, name="shop") as worker:
        define_refund(worker, [])
        await worker.ready()
        handle = await app.start_workflow("refund", {"id": 7})
        await suspended(app, handle.run_id, "cool-off")
        clock.jump(3 * DAY)
        await suspended(app, handle.run_id, "receive `confirmed`")
    clock.jump(DAY + 1)
    await handle.signal("confirmed")
    async with Kernova.create(url=daemon.url, name="shop") as worker:
        define_refund(worker, [])
        assert (await handle.result()).output == "lapsed"


async def test_signals_are_kept_in_order_and_a_key_sends_one_once(app):
    @app.workflow
    async def collect(ctx):
        await ctx.sleep("first", timedelta(hours=1))
        return [await ctx.receive("item") for _ in range(3)] + [await ctx.receive("item", timeout_ms=0)]

    handle = await app.start_workflow("collect")
    for data, key in [("a", "k"), ("a", "k"), ("b", None)]:
        await handle.signal("item", data, key=key)
    await handle.signal("other", "x")
    await suspended(app, handle.run_id, "first")
    clock.jump(3_600_000)
    await suspended(app, handle.run_id, "receive")
    await handle.signal("item", {"c": 1})
    assert (await handle.result()).output == ["a", "b", {"c": 1}, None]
    with pytest.raises(Conflict, match="completed"):
        await handle.signal("item")


@pytest.mark.parametrize("wait", ["sleep", "approval"])
async def test_a_waiting_function_is_in_neither_process(app, kernel, daemon, wait):
    alive = weakref.WeakSet()
    app.tool("pay", execute=lambda: "paid", requires_approval=True)

    @app.workflow
    async def waiter(input, ctx):
        alive.add(ctx)
        return await (ctx.sleep("long", DAY) if wait == "sleep" else ctx.use_tool("pay"))

    handle = await app.start_workflow("waiter")
    await suspended(app, handle.run_id, "long" if wait == "sleep" else "run `")
    engine = daemon.core.engine
    await eventually(lambda: not (app._handlers._calls or engine._waiters or engine._slots))
    gc.collect()
    assert (len(alive), app._client.connection._calls) == (0, {})

    if wait == "approval":
        await kernel.approvals.decide((await kernel.approvals.list()).items[0].id, "approve")
        assert (await handle.result()).output == "paid"


async def test_a_suspension_is_no_error_to_cleanup_code_or_to_the_deps(app):
    log = []

    @app.deps
    def transaction():
        yield
        log.append("committed")

    @app.workflow
    async def booking(input, ctx):
        try:
            await ctx.receive("done")
        except Exception:
            log.append("caught")
        finally:
            await ctx.step("release", log.append, "released")

    handle = await app.start_workflow("booking")
    await suspended(app, handle.run_id, "done")
    assert log == ["committed"]
    await handle.signal("done")
    assert ((await handle.result()).success, log) == (True, ["committed", "released", "committed"])


async def test_branches_go_on_beside_a_sleep(app):
    effects = []

    async def slow():
        await asyncio.sleep(0.1)
        effects.append("slow")

    @app.workflow
    async def branches(input, ctx):
        async def later():
            await ctx.sleep("a day", DAY)
            await ctx.step("later", effects.append, "later")

        async def now():
            await ctx.step("slow", slow)
            await ctx.step("next", effects.append, "next")

        await asyncio.gather(later(), now())

    handle = await app.start_workflow("branches")
    await suspended(app, handle.run_id, "a day")
    assert effects == ["slow", "next"]
    clock.jump(DAY)
    assert ((await handle.result()).success, effects) == (True, ["slow", "next", "later"])


async def first_of(**branches):
    tasks = {asyncio.ensure_future(branch): name for name, branch in branches.items()}
    done, pending = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    for task in pending:
        task.cancel()
    return sorted(tasks[task] for task in done)


async def test_a_race_has_the_same_winner_in_every_replay_and_its_loser_takes_no_signal(app):
    winners, release = [], asyncio.Event()

    @app.workflow
    async def race(input, ctx):
        winners.append(await first_of(step=ctx.step("slow", release.wait), sleep=ctx.sleep("short", 10)))
        release.set()
        winners.append(
            await first_of(no=ctx.receive("no"), yes=ctx.receive("yes"), late=ctx.sleep("late", DAY))
        )
        await ctx.sleep("long", 2 * DAY)
        return await ctx.receive("no", timeout_ms=0)

    handle = await app.start_workflow("race")
    await suspended(app, handle.run_id, "late")
    await handle.signal("yes")
    await handle.signal("no", "kept")
    await suspended(app, handle.run_id, "long")
    clock.jump(2 * DAY)
    assert (await handle.result()).output == "kept"
    assert winners == [["sleep"], ["sleep"], ["yes"], ["sleep"], ["yes"]]


async def test_a_failure_that_was_handled_is_replayed_and_not_tried_again(app):
    tries = []
    app.agent("broken", execute=lambda: tries.append("ask") or 1 / 0)

    @app.workflow
    async def careful(input, ctx):
        try:
            await ctx.step("charge", lambda: tries.append("step") or 1 / 0)
        except HandlerFailed:
            answered = (await app.ask("go")).success
        await ctx.receive("go on")
        return answered

    handle = await app.start_workflow("careful")
    await suspended(app, handle.run_id, "go on")
    await handle.signal("go on")
    assert ((await handle.result()).output, tries) == (False, ["step", "ask"])


async def test_a_replay_makes_no_call_for_each_recorded_step(app, daemon):
    sent = []

    @app.workflow
    async def daily(input, ctx):
        for day in range(30):
            await ctx.step("work", lambda day=day: day)
        await ctx.receive("more")
        return await ctx.step("last", lambda: "done")

    handle = await app.start_workflow("daily")
    await suspended(app, handle.run_id, "more")
    send = app._client.connection._send
    app._client.connection._send = lambda name, *rest: sent.append(name) or send(name, *rest)
    await handle.signal("more")
    assert ((await handle.result()).output, sent.count("handler.step")) == ("done", 1)


async def test_a_run_keeps_to_its_version_while_that_has_a_worker(app, daemon):
    async def old(input, ctx):
        await ctx.receive("go")
        return "old"

    async def new(input, ctx):
        await ctx.receive("go")
        return "new"

    async with Kernova.create(url=daemon.url, name="test") as first:
        first.workflow("flow")(old)
        await first.ready()
        early, late = await app.start_workflow("flow"), await app.start_workflow("flow")
        await suspended(app, late.run_id, "go")
        app.workflow("flow")(new)
        fresh = await app.start_workflow("flow")
        for handle in (early, fresh):
            await handle.signal("go")
        assert [(await each.result()).output for each in (early, fresh)] == ["old", "new"]
    await late.signal("go")
    assert (await late.result()).output == "new"


async def test_changed_code_does_not_make_an_effect_in_place_of_a_recorded_one(app, kernel):
    effects = []

    def version(step):
        async def flow(input, ctx):
            await ctx.step(step, effects.append, step)
            await ctx.receive("go")

        return flow

    app.workflow(version("pay"))
    handle = await app.start_workflow("flow")
    await suspended(app, handle.run_id, "go")
    app.workflow(version("pay-out"))
    await handle.signal("go")

    async def asked():
        return (await kernel.approvals.list()).items

    assert ([each.reason for each in await eventually(asked)], effects) == (["replay_mismatch"], ["pay"])
    await handle.cancel()


@pytest.mark.parametrize("style", ["execute", "kernel"])
async def test_an_agents_own_code_can_wait_too(app, style):
    async def execute(intent, ctx):
        await ctx.sleep("think", DAY)
        return await ctx.receive("answer")

    async def kernel(intent, ctx):
        yield Complete(await execute(intent, ctx))

    app.agent("patient", **{style: execute if style == "execute" else define_kernel(kernel)})
    handle = await app.submit("go")
    await suspended(app, handle.run_id, "think")
    await handle.signal("answer", "Yes.")
    clock.jump(DAY)
    assert (await handle.result()).answer == "Yes."


@dataclasses.dataclass
class Order:
    id: int


async def test_the_input_comes_in_its_type_and_a_trigger_can_start_it(app, kernel):
    @app.workflow
    async def typed(order: Order, ctx: Context):
        return order.id + 1

    assert (await app.run_workflow("typed", Order(1))).output == 2
    assert "does not fit its type" in (await app.run_workflow("typed", {"id": "one"})).error.message
    await app.trigger("ordered", "order.placed", workflow="typed").ready()
    await kernel.events.publish("order.placed", {"id": 5})

    async def outputs():
        return 6 in [each.output for each in (await kernel.runs.list(kind="workflow")).items]

    await eventually(outputs)


async def test_mistakes_are_named(app, kernel):
    with pytest.raises(InvalidParams, match="async def"):
        app.workflow(lambda input, ctx: None)

    @app.tool
    async def nap(ctx: Context):
        await ctx.sleep("nap", 1)

    @app.workflow
    async def unnamed(input, ctx):
        await ctx.sleep(1000, 1000)

    @app.workflow
    async def nested(input, ctx):
        await ctx.step("outer", ctx.sleep, "inner", 1)

    assert "works only in a workflow's function" in (await kernel.tools.invoke(name="nap")).error.message
    assert "takes a name first" in (await app.run_workflow("unnamed")).error.message
    assert "outside any step" in (await app.run_workflow("nested")).error.message
    with pytest.raises(Conflict, match="receives no signals"):
        await app.get_run(await app.enqueue("nobody's")).signal("go")


async def test_a_daemon_that_is_away_too_long_does_not_fail_the_function(daemon):
    started, release = asyncio.Event(), asyncio.Event()
    async with Kernova.create(url=daemon.url, name="test", reconnect_timeout_ms=1) as app:

        @app.workflow
        async def flow(input, ctx):
            started.set()
            await release.wait()
            return await ctx.step("one", lambda: 1)

        handle = await app.start_workflow("flow")
        await started.wait()
        await daemon.stop()
        release.set()
        await eventually(lambda: all(call.ended for call in app._handlers._calls.values()))
        await daemon.start()
        await eventually(lambda: app._client.connection.wire)
        assert (await handle.result()).output == 1
