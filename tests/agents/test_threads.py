import asyncio

import pytest
from aiohttp import web

from kernova_client import Context
from tests.support.model_server import call, calls, then_report
from tests.support.waiting import pending_approval, run_in_status


def said(request):
    return [message["content"] for message in request["messages"] if message["role"] != "system"]


async def contents(thread):
    return [message.content for message in (await thread.get_context()).messages]


async def test_a_thread_sees_its_earlier_turns_and_nobody_else_does(app, model):
    thread = app.thread("t", owner="a")
    await thread.add_message("user", "note")
    await thread.ask("one")
    await thread.ask("two")
    await app.ask("other owner", thread_id="t", owner="b")
    await app.ask("no thread", owner="a")
    assert [said(request) for request in model.requests[1:]] == [
        ["note\n\none", "ok", "two"],
        ["other owner"],
        ["no thread"],
    ]


async def test_asks_on_one_thread_take_turns_in_order(app, model):
    await asyncio.gather(*(app.ask(str(n), thread_id="t") for n in range(5)))
    assert said(model.requests[-1]) == ["0", "ok", "1", "ok", "2", "ok", "3", "ok", "4"]


async def test_a_run_that_waits_on_an_approval_lets_later_asks_go_ahead(app, model, kernel):
    app.tool("deploy", execute=lambda: "deployed", requires_approval=True)
    model.script(call("deploy"), "quick answer", "done")
    slow = await app.submit("slow", thread_id="t")
    await app.ask("quick", thread_id="t")
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    await slow.result()
    asked, _call, waiting, *quick, late, done = await contents(app.thread("t"))
    assert (asked, quick, done) == ("slow", ["quick", "quick answer"], "done")
    assert "awaiting approval" in waiting and late.endswith("\ndeployed")


async def test_a_cancelled_run_leaves_no_call_without_a_result(app, model, kernel):
    completed = asyncio.Event()

    async def hang():
        await asyncio.Event().wait()

    async def note(_event):
        completed.set()

    app.tool("quick", execute=lambda: "fine").tool("hang", execute=hang)
    await kernel.events.subscribe("tool.completed", note)
    model.script(calls(("hang", {}), ("quick", {})))
    handle = await app.submit("first", thread_id="t")
    await completed.wait()
    await handle.cancel()
    await app.ask("second", thread_id="t")
    first, _, unfinished, finished, second = said(model.requests[-1])
    assert (first, finished, second) == ("first", "fine", "second")
    assert "may or may not have taken effect" in unfinished


async def test_an_ask_that_the_model_refuses_leaves_no_trace(app, model):
    model.script(web.json_response({"error": {"message": "no"}}, status=400))
    assert not (await app.ask("refused", thread_id="t")).success
    await app.ask("next", thread_id="t")
    assert await contents(app.thread("t")) == ["next", "ok"]


async def test_a_run_cancelled_in_the_queue_gets_its_turn_when_retried(app, model, kernel):
    model.script(lambda _request: asyncio.Event().wait())
    first, second = await app.submit("first", thread_id="t"), await app.submit("second", thread_id="t")
    await run_in_status(app, second.run_id, "waiting")
    while not model.requests:
        await asyncio.sleep(0.01)
    await second.cancel()
    await first.cancel()
    await kernel.runs.retry(second.run_id)
    assert (await second.result()).answer == "ok"


async def test_an_ask_that_would_wait_on_its_own_ancestor_fails_at_once(app, model):
    @app.tool
    async def recurse(ctx: Context) -> str:
        return (await app.ask("inner", thread_id=ctx.thread_id)).error.code

    model.default = then_report(call("recurse"))
    assert (await app.ask("outer", thread_id="t")).answer == "thread_deadlock"


async def test_a_thread_stays_with_its_agent(app):
    app.agent("first").agent("second")
    await app.ask("hello", thread_id="t", agent="second")
    assert (await app.ask("again", thread_id="t")).intent.agent == "second"


@pytest.mark.parametrize("settings", [{"thread_history": False}])
async def test_history_can_be_switched_off(app, model):
    await app.ask("one", thread_id="t")
    await app.ask("two", thread_id="t")
    assert said(model.requests[1]) == ["two"]
