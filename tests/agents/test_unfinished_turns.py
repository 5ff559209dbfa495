"""A thread is one history, which shows the turns that have not ended to its reader and to its model."""

import asyncio

import pytest

from kernova_client import Complete, Interrupt, agent, define_kernel
from tests.support.model_server import call
from tests.support.threads import until
from tests.support.waiting import eventually, run_in_status


@pytest.fixture
async def thread(app):
    app.tool("refund", execute=lambda: "Refunded.", requires_approval=True)
    return app.thread("t")


async def parked(app, **options):
    handle = await app.submit("Refund me", thread_id="t", **options)

    async def is_pending():
        return (await app.get_kernel().approvals.list()).items

    await eventually(is_pending)
    return handle


async def test_a_turn_that_awaits_approval_is_shown_as_such(app, kernel, model, thread):
    model.script(call("refund"), "Not yet.", "Done.")
    handle = await parked(app)

    history = await thread.messages()
    assert [(each.role, each.status) for each in history] == [
        (role, "awaiting_approval") for role in ("user", "assistant", "tool")
    ]
    assert (await thread.get_context()).messages == history
    assert [each.type for each in await until(thread, "approval")] == ["input", "tool_calls", "approval"]

    await thread.ask("Any news?")
    asked, _call, result, latest = model.requests[1]["messages"][1:]
    assert (asked["content"], latest["content"]) == ("Refund me", "Any news?")
    assert "awaiting approval" in result["content"]

    await kernel.approvals.decide((await kernel.approvals.list()).items[0].id, "approve")
    await handle.result()
    history = await thread.messages()
    asked, _call, _waiting, *later, late, done = (each.content for each in history)
    assert (asked, later, done) == ("Refund me", ["Any news?", "Not yet."], "Done.")
    assert late.endswith("\nRefunded.")
    assert not any(each.status for each in history)


async def test_a_members_approval_lets_the_thread_go_on(app, model, thread):
    app.agent("lead", tools=[], team=[agent("member", tools=["refund"])])
    model.script(call("delegate_to_member", task="Refund"), call("refund"))
    await parked(app, agent="lead")
    assert (await thread.ask("Any news?", agent="lead")).success
    assert "awaiting approval" in model.requests[-1]["messages"][-2]["content"]


async def test_a_kernels_question_is_shown(app, thread):
    @define_kernel
    async def careful(intent, ctx):
        yield Interrupt("Pay 900?")
        yield Complete()

    app.agent("careful", kernel=careful)
    await parked(app)
    assert [each.content for each in await thread.messages()] == [
        "Refund me",
        "[This is awaiting approval: Pay 900?]",
    ]


async def test_running_and_queued_turns_are_shown_to_the_reader_but_not_to_an_earlier_turns_model(
    app, model, thread
):
    go_on = asyncio.Event()

    async def slowly(_request):
        await go_on.wait()
        return "One."

    model.script(slowly)
    handles = [await app.submit(goal, thread_id="t") for goal in ("one", "two")]
    assert [(each.content, each.status) for each in await thread.messages()] == [
        ("one", "running"),
        ("two", "running"),
    ]
    go_on.set()
    await handles[1].result()
    assert [[each["content"] for each in request["messages"][1:]] for request in model.requests] == [
        ["one"],
        ["one", "One.", "two"],
    ]


async def test_a_loop_and_an_await_give_one_history(app, model, thread):
    app.tool("count", execute=lambda: 3)
    model.script(call("count"), "Three.")
    await thread.add_message("user", "Hello")
    await thread.ask("How many?")
    followed = await until(thread)
    assert [(each.type, each.text) for each in followed] == [
        ("input", "Hello"),
        ("input", "How many?"),
        ("tool_calls", ""),
        ("tool_results", ""),
        ("reply", "Three."),
    ]
    assert [each.content for each in await thread.messages()] == ["Hello", "How many?", "", "3", "Three."]
    assert followed[3].results[0].output == 3


async def test_a_retry_queues_again_for_a_lock_that_it_once_had(app, kernel, model, thread):
    app.agent("early", tools=["late"]).agent("other", tools=[])
    failed = await thread.ask("first", agent="early")
    model.script(lambda _: asyncio.Event().wait())
    holder = await app.submit("second", thread_id="t", agent="other")
    await eventually(lambda: model.requests)
    app.tool("late", execute=lambda: None)
    await kernel.runs.retry(failed.run_id)
    assert await run_in_status(app, failed.run_id, "waiting")
    await holder.cancel()
    assert (await app.get_run(failed.run_id).result()).success


async def test_a_call_that_was_cancelled_before_its_approval_is_known_not_to_have_run(app, model, thread):
    model.script(call("refund"), "No.")
    await (await parked(app)).cancel()

    await thread.ask("Was I refunded?")

    (result,) = (each["content"] for each in model.requests[1]["messages"] if each["role"] == "tool")
    assert result.endswith("so it was not made.")


async def test_a_new_turn_is_not_told_to_go_on_with_one_that_has_just_resumed(app, kernel, model, thread):
    is_released = asyncio.Event()

    async def slowly(_request):
        await is_released.wait()
        return "Done."

    model.script(call("refund"), "Not yet.", slowly, "Noon.")
    handle = await parked(app)
    await thread.ask("Any news?")
    await kernel.approvals.decide((await kernel.approvals.list()).items[0].id, "approve")
    await eventually(lambda: len(model.requests) == 3)

    await thread.ask("What time is it?")
    is_released.set()

    *_, late, holding, goal = (each["content"] for each in model.requests[3]["messages"])
    assert (late.endswith("\nRefunded."), holding) == (True, "[I am still working on that request.]")
    assert goal.endswith("What time is it?")
    assert (await handle.result()).answer == "Done."
