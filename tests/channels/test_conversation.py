"""Steering, commands, approvals and limits, which every chat has."""

import asyncio

import pytest
from aiohttp import web

from kernovad.channels.commands import parse_command
from kernovad.channels.programs import FAILURE_REPLY, Command
from tests.support.gateway import channel_url, runs_of, settled
from tests.support.model_server import call, then_report
from tests.support.slack import deliver, event
from tests.support.telegram import ADA, BOB, BOT, GROUP
from tests.support.waiting import eventually, pending_approval

PRICED = {"models": {"prices": {"openai/scripted": {"input": 100_000, "output": 0}}}}


@pytest.fixture
async def chat(app, kernel, telegram):
    """Ada is the operator, and Bob a guest."""
    await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="assistant").ready()
    await kernel.channels.pair(f"phone:{ADA}", owner="default")
    return telegram


async def reply_to(chat, text, /, **fields):
    count = len(chat.sent)
    chat.say(text, **fields)
    return (await chat.message(count + 1))["plain"]


def held_tool(app):
    begun, release = asyncio.Event(), asyncio.Event()

    async def deploy(_params):
        begun.set()
        await release.wait()
        return "Deployed."

    app.tool("deploy", execute=deploy)
    return begun, release


async def test_messages_in_mid_task_steer_it_and_get_one_answer(app, chat, model):
    begun, release = held_tool(app)
    await app.ready()
    model.script(call("deploy"), "Using staging.")
    chat.say("Deploy")
    await begun.wait()
    chat.say("Wait")
    chat.say("Use staging")

    async def queued():
        return len(await runs_of(app, "ask")) == 3

    await eventually(queued)
    release.set()
    await settled(app)
    assert chat.texts == ["Using staging."] and len(model.requests) == 2
    assert model.requests[1]["messages"][-1]["content"] == "Wait\n\nUse staging"


async def test_stop_says_which_effects_have_happened(app, chat, model):
    begun, release = held_tool(app)
    await app.tool("build", execute=lambda _: "Built.").ready()
    model.script(call("build"), call("deploy"))
    chat.say("Ship it")
    await begun.wait()
    chat.say("And tell me")
    done, _, unknown = (await reply_to(chat, "/stop")).partition("may or may not")
    release.set()
    await settled(app)
    assert "build" in done and "deploy" in unknown and "build" not in unknown
    assert len(chat.sent) == 1 and len(model.requests) == 2
    assert await reply_to(chat, "/stop") == "Nothing is running."


async def test_commands_cost_no_model_call_and_new_forgets_the_thread(app, chat, model):
    await reply_to(chat, "I like plums")
    assert "/stop" in await reply_to(chat, "/help@helper_bot")
    assert "15 tokens" in await reply_to(chat, "/usage")
    assert "no time zone" in await reply_to(chat, "/timezone Mars/Olympus")
    assert "new conversation" in await reply_to(chat, "/New")
    assert await reply_to(chat, "/etc/hosts is what?") == "ok"
    assert len(model.requests) == 2 and "plums" not in str(model.requests[1]["messages"])


async def test_slack_takes_commands_after_a_mention_and_gets_its_own_formatting(app, slack, model):
    model.default = "# Plan\n**Read** [the guide](https://a.example/x) & ~~rest~~"
    url = await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack")
    await deliver(url, event("<@UBOT> /stop", channel="C1", channel_type="channel"))
    assert (await slack.message())["text"] == "Nothing is running."
    await deliver(url, event("Plan", ts="100.2"))
    assert (await slack.message(2))["text"] == "*Plan*\n\n*Read* <https://a.example/x|the guide> &amp; ~rest~"


@pytest.mark.parametrize(
    ("address", "place"),
    [("slack:#ops", {"channel": "C1", "channel_type": "channel", "thread_ts": "200.0"}), ("slack:UADA", {})],
)
async def test_what_a_schedule_posts_joins_the_conversation(app, slack, model, address, place):
    model.script("Shall I chase it?")
    app.channel("slack", slack.adapter(), agent="assistant").schedule(
        "chase", 0, goal="Look.", deliver_to=address
    )
    await slack.message()
    await settled(app)
    await deliver(await channel_url(app, "slack"), event("<@UBOT> Yes, please.", **place))
    await slack.message(2)
    assert model.requests[-1]["messages"][-2] == {"role": "assistant", "content": "Shall I chase it?"}


async def restarting(app, model):
    effects = []
    model.default = then_report(call("restart", service="**api**"))
    app.tool("restart", execute=lambda params: effects.append(params) or "Restarted.", requires_approval=True)
    await app.ready()
    return effects


@pytest.mark.parametrize(
    ("word", "count", "told"),
    [
        ("/approve", 1, "Restarted."),
        ("Approve.", 1, "Restarted."),
        ("Yes, please!", 1, "Restarted."),
        ("/deny too risky", 0, "too risky"),
        ("no", 0, "denied"),
    ],
)
async def test_the_operator_decides_by_text(app, chat, model, word, count, told):
    effects = await restarting(app, model)
    assert '"service": "**api**"' in await reply_to(chat, "Restart")
    await settled_sends(app)
    await reply_to(chat, word)
    await settled(app)
    assert len(effects) == count and len(chat.sent) == 3
    assert told in chat.texts[-1]


async def test_a_yes_that_may_answer_something_else_decides_nothing(app, chat, model):
    effects = await restarting(app, model)
    await reply_to(chat, "Restart")
    await settled_sends(app)
    model.default = "Noted."
    older = {"message_id": 1, "date": 1, "chat": {"id": ADA, "type": "private"}, "from": BOT, "text": "Tea?"}
    assert await reply_to(chat, "Yes", reply_to_message=older) == "Noted."
    assert await reply_to(chat, "Yes") == "Noted." and effects == []


async def test_a_reply_to_a_question_decides_that_question_and_no_other(app, chat, model):
    effects = await restarting(app, model)
    await reply_to(chat, "Restart")
    first = chat.quote(chat.sent[0])
    await settled_sends(app)
    assert await reply_to(chat, "Yes", reply_to_message=first) == "Approved."
    await settled(app)

    model.script(call("restart", service="db"))
    await reply_to(chat, "And the database")
    second = chat.quote(chat.sent[-1])
    await settled_sends(app)
    for word in ("/approve", "always", "yes", "/deny too late"):
        assert "already approved" in await reply_to(chat, word, reply_to_message=first)
    assert await reply_to(chat, "/deny not now", reply_to_message=second) == "Denied."
    await settled(app)
    assert len(effects) == 1 and "not now" in str(model.requests[-1]["messages"][-1])


async def test_a_guest_is_told_and_the_operator_is_asked(app, chat, model):
    await reply_to(chat, "/help")
    effects = await restarting(app, model)
    chat.say("Restart", user=BOB)
    await chat.message(3)
    asked, told = sorted(chat.sent[1:], key=lambda each: each["chat_id"])
    assert "needs approval" in told["text"] and "api" not in told["text"] and not told["buttons"]
    approval = await pending_approval(app)
    assert "not one of those" in await reply_to(chat, f"/approve {approval.id}", user=BOB)
    chat.press(asked, "Approve", user=BOB)
    await eventually(lambda: chat.given("answerCallbackQuery"))
    assert effects == [] and not chat.given("editMessageText")
    chat.press(asked, "Approve")
    assert (await chat.message(5))["chat_id"] == str(BOB) and len(effects) == 1


async def test_in_a_room_only_an_approver_decides(app, telegram, model):
    app.channel("phone", telegram.adapter(allow_from=["*"], approvers=[str(BOB)]), agent="assistant")
    effects = await restarting(app, model)
    await reply_to(telegram, "@helper_bot restart", chat=GROUP)
    assert "not one of those" in await reply_to(telegram, "/approve", chat=GROUP)
    assert await reply_to(telegram, "/approve", chat=GROUP, user=BOB) == "Approved."
    await settled(app)
    assert len(effects) == 1


@pytest.mark.parametrize(
    ("settings", "question"),
    [({"limits": {"model_calls": 2}}, "2 model calls"), (PRICED, "spent $2 of $2")],
)
@pytest.mark.parametrize(("button", "calls", "answer"), [("Approve", 4, "Done."), ("Deny", 2, "I could not")])
async def test_at_a_limit_the_run_asks_and_pays_for_nothing_twice(
    app, daemon, chat, model, question, button, calls, answer
):
    model.script(*[call("date-time") for _ in range(3)], "Done.")
    assert question in await reply_to(chat, "Work")
    await settled_sends(app)
    await daemon.restart()
    assert [each["text"] for each in chat.sent[0]["buttons"]] == ["Approve", "Deny"]
    chat.press(chat.sent[0], button)
    assert answer in (await chat.message(2))["plain"] and len(model.requests) == calls


async def settled_sends(app):
    async def done():
        return all(run.status == "completed" for run in await runs_of(app, "send"))

    await eventually(done)


async def test_only_the_operator_is_told_the_cause_of_a_failure_and_once(app, kernel, chat, model):
    model.default = lambda _: web.json_response({"error": {"message": "Incorrect API key"}}, status=401)
    assert "Incorrect API key" in await reply_to(chat, "Hello")
    for count in (3, 4):
        chat.say("Hello", user=BOB)
        await chat.message(count)
    await settled(app)
    assert [each["plain"] for each in chat.sent if each["chat_id"] == str(BOB)] == [FAILURE_REPLY] * 2
    assert ["Incorrect API key" in each["plain"] for each in chat.sent if each["chat_id"] == str(ADA)] == [
        True
    ] * 2
    assert "chat_failed" in [each.code for each in (await kernel.daemon.status()).problem_details]


async def test_always_spares_the_next_question(app, chat, model):
    effects = await restarting(app, model)
    await reply_to(chat, "Restart")
    chat.press(chat.sent[0], "Always")
    await chat.message(2)
    assert await reply_to(chat, "Again") == "Restarted." and len(effects) == 2


def test_a_command_may_have_punctuation_or_full_width_marks():
    for text in ("/stop!", "/Stop.", "!stop!!", "\N{FULLWIDTH SOLIDUS}stop。", " /stop\n"):
        assert parse_command(text) == Command("stop")
    assert parse_command("/Deny: Too\nrisky") == Command("deny", "Too\nrisky")
    for text in ("", "/stop.sh", "/approve?", "/new/file", "/help me move"):
        assert parse_command(text) is None
