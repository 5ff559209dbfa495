"""A process's life, against a daemon on the test's loop."""

import asyncio
import json

import pytest

from kernova_client import Conflict, Context, Kernova, NotFound, Process, tool
from kernovad import clock
from kernovad.processes import table
from tests.channels.test_own_and_websocket import Pager
from tests.support.gateway import gateway_url, new_token
from tests.support.model_server import call, then_report
from tests.support.raw import RawClient
from tests.support.threads import process_in_status, reply, until
from tests.support.waiting import eventually, pending_approval


class Reader(Process):
    """It has no `call`, so it lives until it exits."""

    def describe(self):
        return f"On page {self.state['page']}."

    @tool
    def turn(self, pages: int) -> int:
        """Turn some pages."""
        self.state["page"] += pages
        return self.state["page"]

    @tool(requires_approval=True)
    async def burn(self):
        return "Burnt."

    @tool
    def close(self):
        self.exit({"last": self.state["page"]})
        return "Closed."


class Counter(Process):
    async def call(self, arguments, ctx: Context):
        while self.state["count"] < arguments["to"]:
            await ctx.use_tool("tick")
            await self.permits.get()
            self.state["count"] += 1
            await self.save()
        return self.state["count"]


def offered(request):
    return [each["function"]["name"] for each in request.get("tools", ())]


def shown(request):
    return "\n".join(message["content"] or "" for message in request["messages"])


async def use(thread, model, name, **arguments):
    model.script(call(name, **arguments), then_report("unused"))
    answer = (await thread.ask("Go on")).answer
    await until(thread)
    return answer


async def started(app, name="open", owner=None, **arguments):
    result = await app.get_kernel().tools.invoke(name=name, arguments=arguments, owner=owner)
    assert result.success, result.error
    return result.output["processId"]


@pytest.fixture
async def reading(app, model):
    """A thread with a `Reader` on it."""
    app.tool("open", execute=lambda _: Reader(page=1)).agent("librarian", tools=["open"])
    thread = app.thread("t")
    thread.process = json.loads(await use(thread, model, "open"))["processId"]
    return thread


@pytest.fixture
def counting(monkeypatch):
    """Gives an app the tool `count`. Each permit lets a `Counter` finish one round."""

    def serve(app):
        app.tool("tick", execute=lambda _: serve.ticks.append(1))
        return app.tool("count", execute=lambda _: Counter(count=0))

    async def advance(kernel, id, to):
        Counter.permits.put_nowait(None)
        await eventually(lambda: len(serve.ticks) == to + 1)
        assert (await kernel.processes.get(id)).state == {"count": to}

    monkeypatch.setattr(Counter, "permits", asyncio.Queue(), raising=False)
    serve.ticks, serve.advance = [], advance
    return serve


async def test_the_model_sees_a_description_and_calls_the_tools_of_a_process(reading, kernel, model):
    assert offered(model.requests[0]) == ["open"]
    assert offered(model.requests[1]) == ["open", "open__turn", "open__burn", "open__close"]
    assert await use(reading, model, "open__turn", pages=4) == "5"
    assert "On page 1." in shown(model.requests[2])
    assert "pages" in await use(reading, model, "open__turn", pages="many")
    assert "On page 5." in shown(model.requests[4])
    assert (await kernel.processes.get(reading.process)).state == {"page": 5}

    assert await use(reading, model, "open__close") == "Closed."
    result, _ = await until(reading)
    assert (result.results[0].process_id, result.results[0].output) == (reading.process, {"last": 5})
    assert '{"last":5}' in model.requests[-1]["messages"][-1]["content"]
    assert offered(model.requests[-1]) == ["open"]
    assert "No background process is running" in model.requests[-1]["messages"][-1]["content"]


async def test_a_process_is_seen_only_on_its_thread_and_by_its_owner(app, reading, model):
    for thread in (app.thread("other"), app.thread("t", owner="bob")):
        await thread.ask("Anything?")
        assert offered(model.requests[-1]) == ["open"] and "On page" not in shown(model.requests[-1])


async def test_its_tools_obey_the_agents_tools_its_policy_and_approvals(app, reading, kernel, model):
    app.agent("guest", tools=[]).agent("careful", tools=["open"], tool_policy={"deny": ["*__burn"]})
    await reading.ask("Hello", agent="guest")
    await reading.ask("Hello", agent="careful")
    assert [offered(each) for each in model.requests[-2:]] == [[], ["open", "open__turn", "open__close"]]
    await reading.ask("Hello", agent="librarian")
    burning = asyncio.create_task(use(reading, model, "open__burn"))
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert await burning == "Burnt."


async def test_among_several_processes_the_model_must_name_one(reading, kernel, model):
    second = json.loads(await use(reading, model, "open"))["processId"]
    assert f"{reading.process}, {second}" in await use(reading, model, "open__turn", pages=1)
    assert "No process `x`" in await use(reading, model, "open__turn", pages=1, process_id="x")
    assert await use(reading, model, "open__turn", pages=2, process_id=reading.process) == "3"
    assert [each.state["page"] for each in (await kernel.processes.list()).items] == [1, 3]


async def test_a_suspended_process_refuses_its_tools_until_it_is_resumed(reading, daemon, kernel, model):
    await use(reading, model, "open__turn", pages=1)
    assert (await kernel.processes.suspend(reading.process)).status == "suspended"
    await daemon.restart()
    assert "is suspended" in await use(reading, model, "open__turn", pages=1)
    await kernel.processes.resume(reading.process)
    assert await use(reading, model, "open__turn", pages=1) == "3"
    events = (await kernel.events.list(pattern="process.*")).items
    kinds = ["started", "updated", "suspended", "resumed", "restored", "updated"]
    assert [event.type for event in events] == [f"process.{kind}" for kind in kinds]


async def test_a_suspension_stops_the_work_and_repeats_no_call(app, kernel, counting):
    id = await started(counting(app), "count", to=3)
    await counting.advance(kernel, id, 1)
    await kernel.processes.suspend(id)
    for _ in range(2):
        Counter.permits.put_nowait(None)
    await kernel.daemon.ping()
    assert Counter.permits.qsize() == 2
    await kernel.processes.resume(id)
    assert ((await kernel.runs.wait(id)).output, len(counting.ticks)) == (3, 3)


async def test_a_kill_cancels_the_work_and_is_noted_without_waking_the_agent(app, kernel, model):
    stopped = asyncio.Event()

    class Endless(Process):
        async def call(self):
            try:
                await asyncio.Event().wait()
            finally:
                stopped.set()

    app.tool("go", execute=lambda _: Endless())
    thread = app.thread("t")
    await use(thread, model, "go")
    id = (await process_in_status(app, "running")).id
    assert (await kernel.processes.kill(id)).status == "cancelled"
    await stopped.wait()
    assert (await anext(thread.messages())).results[0].error.code == "cancelled"
    assert "was killed" in (await thread.messages())[-1].content
    assert len((await kernel.runs.list(kind="ask")).items) == 1
    with pytest.raises(Conflict, match="has ended"):
        await kernel.processes.resume(id)
    with pytest.raises(NotFound, match="no process `x`"):
        await kernel.processes.kill("x")
    await kernel.runs.retry(id)
    await process_in_status(app, "running")


async def test_a_failure_wakes_the_agent_and_a_retry_restores_the_process(app, kernel, model):
    class Flaky(Process):
        def call(self):
            self.state["tries"] += 1
            return 1 / (self.state["tries"] - 1)

    app.tool("go", execute=lambda _: Flaky(tries=0))
    thread = app.thread("t")
    id = json.loads(await use(thread, model, "go"))["processId"]
    await reply(thread)
    assert "has failed" in shown(model.requests[-1]) and "ZeroDivisionError" in shown(model.requests[-1])
    await kernel.runs.retry(id)
    assert (await until(thread))[0].results[0].output == 1


async def test_processes_that_start_one_another_stop_at_the_chain_limit(app, kernel, model):
    class Instant(Process):
        async def call(self):
            return "Done."

    app.tool("go", execute=lambda _: Instant())
    model.default = lambda request: "Started." if request["messages"][-1]["role"] == "tool" else call("go")
    thread = app.thread("t")
    await thread.ask("Go")

    async def is_stopped():
        return any("8 hops" in each.content for each in await thread.messages())

    await eventually(is_stopped)
    assert len((await kernel.processes.list()).items) == 8


async def test_mistakes_are_named(app, kernel):
    class Forgetful(Process):
        def __init__(self):
            self.gate = asyncio.Event()

        async def call(self):
            await self.gate.wait()

    app.tool("open", execute=lambda _: Reader(page={1j})).tool("go", execute=lambda _: Forgetful())
    assert "state of Reader cannot be saved" in (await kernel.tools.invoke(name="open")).error.message
    app.task("job", lambda _: Reader(page=1))
    task = await kernel.runs.wait(await app.enqueue("job", None, max_retries=0))
    assert "Only an app's tool" in task.error.message
    with pytest.raises(Conflict, match="has not started"):
        await Reader().save()

    id = await started(app, "go")
    await process_in_status(app, "running")
    await kernel.processes.suspend(id)
    await kernel.processes.resume(id)
    assert "only its `state`" in (await kernel.runs.wait(id)).error.message


async def test_a_client_that_closes_hands_its_process_to_the_next(daemon, app, kernel, counting):
    async with Kernova.create(url=daemon.url, name="worker") as first:
        id = await started(counting(first), "count", to=2)
        await counting.advance(kernel, id, 1)
    await process_in_status(app, "waiting")
    async with Kernova.create(url=daemon.url, name="worker") as second:
        counting(second)
        Counter.permits.put_nowait(None)
        assert ((await kernel.runs.wait(id)).output, len(counting.ticks)) == (2, 2)


async def test_a_process_that_lost_its_connection_and_was_taken_over_stops(daemon, app, kernel, counting):
    async with Kernova.create(url=daemon.url, name="worker") as first:
        id = await started(counting(first), "count", to=2)
        await counting.advance(kernel, id, 1)
        async with Kernova.create(url=daemon.url, name="worker") as second:
            await counting(second).ready()
            dial, mended = first._client.connection.dialer.dial, asyncio.Event()

            async def dial_later(*listeners):
                await mended.wait()
                return await dial(*listeners)

            daemon.core.invoker._started_at -= 60
            first._client.connection.dialer.dial = dial_later
            first._client.connection.wire.close()
            await eventually(lambda: second._process_host._activations)
            first._process_host._activations[id]._process.state["count"] = -5
            mended.set()
            await eventually(lambda: not first._process_host._activations)
            assert (await kernel.processes.get(id)).state == {"count": 1}
            Counter.permits.put_nowait(None)
            assert (await kernel.runs.wait(id)).output == 2


async def test_removing_its_tool_ends_a_process_that_nobody_holds(daemon, app, kernel):
    async with Kernova.create(url=daemon.url, name="worker") as worker:
        id = await started(worker.tool("open", execute=lambda _: Reader(page=1)))
    await kernel.apps.remove("worker")
    assert "`open` is no longer available" in (await kernel.runs.wait(id)).error.message


async def test_a_stop_does_not_wait_for_a_process_and_its_client_holds_it_on(app, daemon, reading, model):
    await process_in_status(app, "running")
    app._process_host._activations[reading.process]._process.state["page"] = 40
    await daemon.stop(drain_ms=3_600_000)
    await daemon.start()
    assert await use(reading, model, "open__turn", pages=2) == "42"


async def test_a_process_outlives_its_thread(reading, kernel):
    await kernel.threads.remove("t")
    await kernel.processes.kill(reading.process)
    assert (await kernel.threads.list()).items == []


def stored(daemon):
    db = daemon.core.store.reader
    return [db.value(f"SELECT count(*) FROM {table}") for table in ("processes", "thread_log")]


async def test_removing_an_owner_stops_and_removes_its_processes(app, daemon, reading, kernel):
    await reading.send("Hello")
    await process_in_status(app, "running")
    await kernel.owners.remove(owner="default")
    await eventually(lambda: not app._process_host._activations)
    assert stored(daemon) == [0, 0]


@pytest.mark.parametrize("settings", [{"retention": {"runs_ms": 60_000}}])
async def test_retention_takes_a_process_only_once_it_has_ended(daemon, reading, kernel):
    await kernel.runs.wait((await reading.send("Hello")).run_id)
    assert stored(daemon) == [1, 6]
    clock.jump(120_000)
    await eventually(
        lambda: daemon.core.store.reader.value("SELECT count(*) FROM runs WHERE kind = 'ask'") == 1
    )
    assert stored(daemon) == [1, 6]
    await kernel.processes.kill(reading.process)
    clock.jump(120_000)
    await eventually(lambda: stored(daemon) == [0, 7])


async def test_a_save_in_clean_up_repeats_no_call_and_nothing_runs_past_a_refused_save(app, daemon, kernel):
    effects, paid, gate = [], asyncio.Event(), asyncio.Event()

    class Payment(Process):
        async def call(self, ctx: Context):
            try:
                if not self.state:
                    await ctx.use_tool("pay")
                    paid.set()
                    await gate.wait()
                    # Suspended without being told, as when the daemon's notice is lost.
                    await daemon.core.store.write(lambda tx: table.set_suspended(tx, self.id, True))
                    self.state["paid"] = True
                    await self.save()
                effects.append("filed")
            finally:
                await self.save()

    app.tool("pay", execute=lambda: effects.append("paid")).tool("go", execute=lambda: Payment())
    id = await started(app, "go")
    await paid.wait()
    await kernel.processes.suspend(id)
    gate.set()
    await kernel.processes.resume(id)
    await process_in_status(app, "suspended")
    await eventually(lambda: not app._process_host._activations)
    await kernel.processes.resume(id)
    assert ((await kernel.runs.wait(id)).status, effects) == ("completed", ["paid", "filed"])


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}}])
async def test_a_worker_holds_the_process_of_the_tool_that_its_token_names(app, daemon, model):
    async with RawClient(daemon.data_dir) as admin:
        await admin.call("tool.define", app="test", name="open")
    token = await new_token(app.agent("librarian"), "worker", handlers=["tool:open"])
    async with Kernova.create(url=await gateway_url(app, "ws"), token=token) as worker:
        await worker.tool("open", execute=lambda: Reader(page=1)).ready()
        thread = app.thread("t", owner="ada")
        await use(thread, model, "open")
        assert await use(thread, model, "open__turn", pages=2) == "3"
        await use(thread, model, "open__close")
        assert (await until(thread))[0].results[0].output == {"last": 3}


async def test_the_woken_agent_answers_on_the_channel_that_started_the_process(app, model):
    pager, done = Pager(), asyncio.Event()

    class Search(Process):
        async def call(self):
            await done.wait()

    model.script(call("search"), "Looking.", "Found it.")
    await app.tool("search", execute=lambda: Search()).channel("pager", pager, agent="assistant").ready()
    await pager.receive("Find it", sender="ada", conversation="c")
    assert (await pager.sent.get()).content == "Looking."
    done.set()
    news = await pager.sent.get()
    assert (news.recipient, news.conversation, news.content) == ("ada", "c", "Found it.")
