import asyncio

import pytest
from aiohttp import web

from kernova_client import Attachment, ChannelAdapter, Kernova
from tests.support.dashboard import dashboard
from tests.support.gateway import settled
from tests.support.model_server import Chunks, call, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status


async def test_an_answer_streams_as_markdown_after_its_thinking_and_tool_calls(ui, app, model):
    app.tool("add", execute=lambda params: params["a"] + params["b"])
    app.agent("sums", tools=["add"])
    await app.ready()
    go_on = asyncio.Event()
    model.script(
        {**call("add", a=2, b=40), "reasoning_content": "I had better add."},
        Chunks("It is **forty", "-two**, a List<int>", go_on.wait, "\n\n- and no more"),
    )
    await ui.chat_with("sums")
    await ui.enter("What is 2 + 40?\nBe exact.")
    await ui.sees("Be exact.", "I had better add.", "✓ add a=2 b=40", "└ 42", "It is forty-two, a List<int>")
    go_on.set()
    await ui.sees("• and no more", "30 tokens", without=["working"])
    assert ui.screen.count("forty-two") == 1
    assert model.requests[0]["messages"][-1]["content"] == "What is 2 + 40?\nBe exact."


async def test_the_agent_and_the_thread_can_be_chosen(ui, app, model):
    app.agent("cook", instructions="You cook.").agent("poet", instructions="You rhyme.")
    model.script("Boil it.", "An ode.", "Fresh.")
    await app.ask("How do I cook rice?", agent="cook", thread_id="kitchen", owner="ada")
    await ui.go("Chat")
    await ui.press("ctrl+t")
    await ui.sees("kitchen", "owner ada", "2 messages")
    await ui.press("enter")
    await ui.sees("How do I cook rice?", "Boil it.", "as ada")
    await ui.press("ctrl+g")
    await ui.sees("automatic")
    await ui.press("p", "o", "enter")
    await ui.sees("Chat · poet")
    await ui.enter("Now in verse")
    await ui.sees("An ode.")
    assert all(words in str(model.requests[1]["messages"]) for words in ("You rhyme.", "Boil it."))

    await ui.press("ctrl+n")
    await ui.sees("Ask an agent something.", without=["Boil it."])
    await ui.enter("Again")
    await ui.sees("Fresh.")
    assert "Boil it." not in str(model.requests[2]["messages"])


async def test_an_approval_is_reviewed_from_the_chat(ui, app, model, restarts):
    await app.ready()
    model.default = then_report(call("restart", service="web"))
    await ui.chat_with("sre")
    await ui.enter("Restart it")
    await ui.sees("waits for approval")
    await ui.press("ctrl+r")
    await ui.sees("service: web")
    await ui.press("y")
    await ui.sees("✓ restart", "└ restarted")
    assert restarts == [{"service": "web"}]


async def test_an_answer_can_be_stopped_and_a_failure_is_explained(ui, kernel, model):
    model.script(
        Chunks("Once upon", asyncio.Event().wait),
        web.json_response({"error": {"message": "No such model."}}, status=400),
    )
    await ui.go("Chat")
    await ui.enter("A story")
    await ui.sees("Once upon")
    await ui.press("ctrl+s")
    await ui.sees("stopped")
    assert [run.status for run in (await kernel.runs.list()).items] == ["cancelled"]
    await ui.enter("Another")
    await ui.sees("✗", "No such model.")


async def test_a_refused_message_is_given_back(ui, app, kernel):
    await app.agent("gone").ready()
    await ui.chat_with("gone")
    await kernel.agents.remove("gone")
    await ui.enter("Precious words")
    await ui.sees("✗")
    assert ui.app.focused.text == "Precious words"


async def test_quitting_leaves_the_run_to_finish(daemon, app, model):
    go_on = asyncio.Event()
    model.script(Chunks("Half", go_on.wait, " and half"))
    async with dashboard(daemon.url) as ui:
        await ui.go("Chat")
        await ui.enter("Go")
        await ui.sees("Half")
        await ui.press("ctrl+q")
    go_on.set()
    (run,) = (await app.get_kernel().runs.list()).items
    assert (await app.get_kernel().runs.wait(run.run_id)).output == {"answer": "Half and half"}


async def test_the_dashboard_and_its_chat_outlive_a_killed_daemon(process, model):
    await process.start()
    model.script(Chunks("A void start", asyncio.Event().wait), "The real answer.")
    async with dashboard(process.url) as ui:
        await ui.go("Chat")
        await ui.enter("Go")
        await ui.sees("A void start")
        await process.kill()
        await ui.sees("Reconnecting")
        await ui.enter("Too soon")
        await ui.sees("was not sent", "Too soon")

        await process.start()
        await ui.sees("healthy", "The real answer.", without=["A void start"])
        await ui.go("Events")
        await ui.sees("intent.completed")
        async with Kernova.create(url=process.url) as app:
            await app.get_kernel().events.publish("deploy.completed")
        await ui.sees("deploy.completed")


@pytest.mark.parametrize("settings", [{"built_in_tools": {"enabled": ["shell-exec"]}}])
async def test_allow_shell_approves_only_the_shell_calls_of_its_own_chat(
    daemon, app, kernel, model, restarts
):
    app.agent("sre", tools=["restart", "shell-exec"])
    async with dashboard(daemon.url, allow_shell=True) as ui:
        await ui.sees("shell allowed")
        model.script(call("shell-exec", command="echo theirs"))
        theirs = await app.submit("From a script")
        await pending_approval(app)

        model.script(call("shell-exec", command="echo mine"), call("restart"))
        await ui.chat_with("sre")
        await ui.enter("From the chat")
        await ui.sees("◆ restart")
        decided = [
            (each.arguments, each.status) for each in (await kernel.approvals.list(status="all")).items
        ]
        assert decided == [
            ({"command": "echo theirs"}, "pending"),
            ({"command": "echo mine"}, "approved"),
            ({}, "pending"),
        ]
        await run_in_status(app, theirs.run_id, "waiting")


async def test_allow_shell_says_so_if_the_daemon_has_no_shell(daemon):
    async with dashboard(daemon.url, allow_shell=True) as ui:
        await eventually(lambda: "no shell-exec tool" in ui.screen)


async def test_thinking_shows_as_it_comes_and_can_be_unfolded(ui, model):
    go_on = asyncio.Event()
    thoughts = [{"reasoning_content": words} for words in ("First of all, ", "hmm, " * 60, "so it follows.")]
    model.script(Chunks(*thoughts, go_on.wait, "Yes."))
    await ui.go("Chat")
    await ui.enter("Does it?")
    await ui.sees("follows.", "working", without=["First of all"])
    await ui.press("ctrl+l")
    await ui.sees("First of all")
    go_on.set()
    await ui.sees("Yes.", "15 tokens")
    assert ui.screen.count("First of all") == 1


async def test_a_thread_shows_its_unfinished_turn_until_that_ends(ui, app, kernel, model):
    app.tool("pay", execute=lambda _: "paid", requires_approval=True).agent("clerk")
    model.script(call("pay"), "All paid")
    await app.submit("Pay it", agent="clerk", thread_id="bills", attachments=[Attachment("bill.txt", b"5")])
    approval = await pending_approval(app)
    await ui.go("Chat")
    await ui.press("ctrl+t")
    await ui.sees("bills")
    await ui.press("enter")
    await ui.sees("Pay it", "attached: bill.txt", "◆ pay", "This turn waits for an approval.")
    await kernel.approvals.decide(approval.id, "approve")
    await ui.sees("✓ pay", "All paid", without=["This turn"])


async def test_a_message_steers_and_commands_decide_without_leaving_the_chat(ui, app, model, restarts):
    begun, go_on = asyncio.Event(), asyncio.Event()

    async def held(_request):
        begun.set()
        await go_on.wait()
        return call("logs")

    await app.tool("logs", execute=lambda _: "first line\nsecond line").ready()
    model.script(held, call("restart", service="staging"), "All done.")
    app.agent("sre", tools=["restart", "logs"])
    await app.ready()
    await ui.chat_with("sre")
    await ui.enter("Restart it")
    await begun.wait()
    await ui.enter("Use staging")
    await ui.sees("waiting…")
    go_on.set()
    await ui.sees("└ first line", "    second line", "send /approve")
    await ui.enter("/approve")
    await ui.sees("All done.", "steered the turn above")
    await ui.enter("/help")
    await ui.sees("/usage: Show")
    assert restarts == [{"service": "staging"}] and len(model.requests) == 3


async def test_a_chats_turn_is_one_row_that_its_words_find_and_its_channel_is_listed(ui, app):
    class Console(ChannelAdapter):
        async def send(self, message):
            pass

    console = Console()
    await app.channel("desk", console, agent="assistant").ready()
    await console.receive("Where is my parcel?", sender="ada")
    await app.ask("Something else")
    await settled(app)
    await ui.go("Runs")
    await ui.sees("Where is my parcel?", "Something else")
    assert ui.screen.count("✓ completed a") == 2 and "completed desk" not in ui.screen
    await ui.press("slash", *"PARCEL", "enter")
    await ui.sees("Where is my parcel?", without=["Something else"])
    await ui.press("I")
    await ui.sees("working", "channel", "desk")
