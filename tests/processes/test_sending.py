"""`thread.send` and `thread.messages()`."""

import asyncio

import pytest
from aiohttp import web

from kernova_client import InvalidParams, NotFound, RateLimited
from tests.support.model_server import call, calls
from tests.support.threads import reply, until
from tests.support.waiting import eventually, pending_approval


def said(request):
    return [message["content"] for message in request["messages"] if message["role"] == "user"]


@pytest.fixture
async def busy(app, model):
    """A thread whose agent is inside a tool, until `busy.release` is set."""
    entered, release = asyncio.Event(), asyncio.Event()

    @app.tool
    async def work():
        entered.set()
        await release.wait()
        return "worked"

    model.script(call("work"))
    thread = app.thread("t")
    thread.first, thread.release = await thread.send("one"), release
    await entered.wait()
    return thread


async def test_the_messages_of_a_turn_come_in_order(app, model):
    app.tool("add", execute=lambda arguments: arguments["a"] + 1)
    model.script(calls(("add", {"a": 1}), ("nothing", {}), text="Let me see."), "Two.")
    thread = app.thread("t")
    sent = await thread.send("Add")
    asked, aside, called, got, answered = await until(thread) + await until(thread)

    assert (asked.type, asked.text, asked.seq, asked.run_id) == ("input", "Add", sent.seq, sent.run_id)
    assert (aside.text, answered.text) == ("Let me see.", "Two.")
    assert (called.type, [each.name for each in called.calls]) == ("tool_calls", ["add", "nothing"])
    assert [each.call_id for each in got.results] == [each.id for each in called.calls]
    assert (got.type, got.results[0].output, got.results[1].error.code) == ("tool_results", 2, "not_found")
    assert await anext(app.thread("t").messages()) == asked
    assert await anext(thread.messages(after=called.seq)) == got


async def test_messages_sent_to_a_busy_agent_are_taken_up_at_its_next_model_call(busy, kernel, model):
    later = [await busy.send("two"), await busy.send("three")]
    model.script("All three.")
    busy.release.set()

    assert await reply(busy) == "All three."
    assert [(await kernel.runs.wait(each.run_id)).output["answer"] for each in later] == ["All three."] * 2
    assert [said(request) for request in model.requests] == [["one"], ["one", "two\n\nthree"]]
    assert [each.content for each in await busy.messages()] == [
        "one",
        "",
        "worked",
        "two",
        "three",
        "All three.",
    ]
    assert [each.type for each in (await kernel.threads.follow(thread_id="t")).items].count("reply") == 1


async def test_a_message_that_comes_during_the_last_model_call_gets_its_own_answer(app, model):
    thread = app.thread("t")

    async def slowly(_request):
        await thread.send("two")
        return "First."

    model.script(slowly, "Second.")
    await thread.send("one")
    assert [await reply(thread), await reply(thread)] == ["First.", "Second."]


async def test_a_message_on_other_terms_waits_for_its_own_turn_and_keeps_the_order(busy, model):
    await busy.send("two", metadata={"role": "guest"})
    await busy.send("three")
    busy.release.set()
    for _ in range(3):
        await reply(busy)
    assert [said(request)[-1] for request in model.requests] == ["one", "one", "two", "three"]


async def test_an_ask_answers_only_its_own_goal(app, model):
    thread = app.thread("t")

    @app.tool
    async def remind():
        await thread.send("two")

    model.script(call("remind"), "To one.", "To two.")
    assert (await thread.ask("one")).answer == "To one."
    assert [await reply(thread), await reply(thread), said(model.requests[1])] == [
        "To one.",
        "To two.",
        ["one"],
    ]


async def test_cancelling_a_run_leaves_the_messages_that_it_had_not_taken_up(busy, kernel, model):
    await busy.send("two")
    await kernel.runs.cancel(busy.first.run_id)
    assert (await until(busy, "error"))[-1].error.code == "cancelled"
    assert (await reply(busy), said(model.requests[-1])) == ("ok", ["one", "two"])


async def test_a_message_that_was_taken_up_fails_with_its_run_and_can_be_retried(busy, kernel, model):
    second = await busy.send("two")
    model.script(web.json_response({"error": {"message": "No."}}, status=400), "Now it works.")
    busy.release.set()
    assert (await kernel.runs.wait(second.run_id)).status == "failed"
    assert "No." in (await until(busy, "error"))[-1].error.message
    await kernel.runs.retry(second.run_id)
    assert await reply(busy) == "Now it works."


async def test_the_agent_talks_on_while_a_call_waits_for_approval(app, kernel, model):
    app.tool("wipe", execute=lambda _: "Wiped.", requires_approval=True)
    model.script(call("wipe"), "Still here.")
    model.default = lambda request: request["messages"][-1]["content"].splitlines()[-1]
    thread = app.thread("t")
    await thread.send("one")
    approval = await pending_approval(app)
    await thread.send("two")
    assert await reply(thread) == "Still here."
    await kernel.approvals.decide(approval.id, "approve")
    assert await reply(thread) == "Wiped."


async def test_a_loop_goes_on_through_a_restart_with_no_gap_and_no_repeat(busy, daemon):
    await busy.send("two")
    following = asyncio.create_task(until(busy))
    await eventually(lambda: busy._position)
    await daemon.restart()
    busy.release.set()
    assert [each.type for each in await following] == [
        "input",
        "tool_calls",
        "input",
        "tool_results",
        "reply",
    ]


async def test_a_wait_that_is_given_up_loses_nothing(app):
    thread = app.thread("t")
    messages = thread.messages()
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(anext(messages), 0.01)
    await thread.send("one")
    assert (await anext(messages)).text == "one"


@pytest.mark.parametrize("settings", [{"rate_limits": {"requests_per_minute": 1}}])
async def test_a_repeated_key_sends_once_and_a_refused_message_leaves_nothing(app, kernel):
    thread = app.thread("t")
    with pytest.raises(InvalidParams, match="content"):
        await thread.send("  ")
    with pytest.raises(NotFound, match="nobody"):
        await thread.send("one", agent="nobody")
    assert await thread.send("one", key="k") == await thread.send("one", key="k")
    with pytest.raises(RateLimited):
        await thread.send("two")
    assert [each.type for each in await until(thread)] == ["input", "reply"]
    await kernel.threads.remove("t")
    assert (await kernel.threads.follow(thread_id="t", timeout_ms=0)).items == []
