"""What holds for a message on any channel."""

import asyncio

import pytest
from aiohttp import web

from kernova_client import Conflict, InvalidParams, Kernova, WebhookChannelAdapter, define_channel
from kernovad import clock
from kernovad.channels.programs import FAILURE_REPLY
from tests.support.daemons import cli
from tests.support.gateway import bearer, channel_url, messages, post, runs_of, settled
from tests.support.model_server import call, then_report
from tests.support.slack import SIGNING_SECRET, TOKEN, deliver, event
from tests.support.waiting import eventually, pending_approval, run_in_status

ALERT = {"source": "monitor", "severity": "critical", "service": "api", "message": "503 for a minute"}


def route_alert(msg):
    if msg.metadata["severity"] == "critical":
        return {"agent": "devops", "input": f"Alert from {msg.sender}: {msg.content}"}
    return None


async def test_a_handler_routes_a_message_to_an_agent_or_ignores_it(app):
    app.agent("devops").add(
        define_channel("alerts", type="webhook", path="/in/alerts", on_message=route_alert)
    )
    url = await channel_url(app, "alerts")
    await post(url, json=ALERT)
    await post(url, json=ALERT | {"severity": "info"})
    await settled(app)
    (ask,) = await runs_of(app, "ask")
    assert (ask.input["goal"], ask.owner) == ("Alert from monitor: 503 for a minute", "default")
    assert len(await messages(app)) == 2 and await runs_of(app, "send") == []


async def test_an_alert_that_a_trigger_and_a_handler_both_take_is_one_run_and_one_approval(
    app, kernel, model
):
    model.default = then_report(call("restart"))
    app.tool("restart", execute=lambda _: "Restarted.", requires_approval=True).agent("devops")
    app.trigger(
        "critical",
        "channel.message.alerts",
        agent="devops",
        goal="Investigate.",
        filter={"severity": "critical"},
    )
    app.add(define_channel("alerts", type="webhook", on_message=route_alert))
    _, accepted = await post(await channel_url(app, "alerts"), json=ALERT)
    handled = await run_in_status(app, accepted["id"], "completed")
    await pending_approval(app)
    (ask,) = await runs_of(app, "ask")
    assert ask.input["goal"].startswith("Investigate.") and handled.output["askId"] == ask.run_id
    assert len((await kernel.approvals.list()).items) == 1


async def test_a_trigger_delivers_its_answer(app, kernel, slack, model):
    model.default = "All services are up."
    app.channel("slack", slack.adapter()).trigger(
        "check", "deploy.completed", goal="Check.", deliver_to="slack:#ops"
    )
    await kernel.events.publish("deploy.completed", {})
    assert [(await slack.message())[name] for name in ("channel", "text")] == ["#ops", "All services are up."]


async def test_a_schedule_delivers_its_answer_or_its_handlers_result(app, slack, model):
    model.default = "All services are up."
    app.channel("slack", slack.adapter()).schedule("report", 0, goal="Report.", deliver_to="slack:#ops")
    assert [(await slack.message())[name] for name in ("channel", "text")] == ["#ops", "All services are up."]
    app.schedule("count", 0, lambda: "3 orders", deliver_to="slack:#sales")
    assert [(await slack.message(2))[name] for name in ("channel", "text")] == ["#sales", "3 orders"]


async def test_a_message_waits_through_a_kill_while_its_script_is_away(process):
    await process.start("--port", "0")
    seen = []
    async with Kernova.create(url=process.url, name="script") as first:
        first.channel("hook", WebhookChannelAdapter()).on_message(seen.append)
        url = await channel_url(first, "hook")
    assert (await post(url, json={"text": "While away"}))[0] == 200
    await process.crash_and_restart(gateway__port=0)
    async with Kernova.create(url=process.url, name="script") as second:
        second.on_message(seen.append)
        await settled(second)
    assert [(msg.content, msg.connector_id) for msg in seen] == [("While away", "hook")]


async def test_a_waiting_message_goes_to_the_channels_agent_once_its_handler_is_removed(app, daemon, kernel):
    async with Kernova.create(url=daemon.url, name="test") as script:
        script.channel("hook", WebhookChannelAdapter(), agent="assistant").on_message(route_alert)
    _, accepted = await post(await channel_url(app, "hook"), json=ALERT)
    await run_in_status(app, accepted["id"], "waiting")
    await kernel.channels.unsubscribe()
    assert (await run_in_status(app, accepted["id"], "completed")).output["askId"]


async def test_a_handler_that_fails_runs_again_without_repeating_its_reply(app, slack):
    attempts = []

    @app.on_message
    async def answer(msg):
        receipt = await msg.reply((await app.ask(msg.content, thread_id=msg.thread_id)).answer)
        attempts.append(receipt.message_ids)
        if len(attempts) == 1:
            raise RuntimeError("after the reply")

    await deliver(await channel_url(app.channel("slack", slack.adapter()), "slack"), event("Hello"))
    await settled(app)
    assert attempts == [["200.0"], ["200.0"]] and len(slack.sent) == 1
    assert [run.owner for run in await runs_of(app, "ask")] == ["slack:UADA"]


async def test_a_route_that_is_malformed_fails_with_its_cause(app):
    app.add(define_channel("hook", type="webhook", on_message=lambda: {"agent": "a", "goal": "b"}))
    _, accepted = await post(await channel_url(app, "hook"), json={})
    assert "unknown field `goal`" in (await run_in_status(app, accepted["id"], "failed")).error.message


async def test_each_sender_has_a_history_of_their_own_and_strangers_are_ignored(app, slack, model):
    app.agent("chat").channel("slack", slack.adapter(), agent="chat", allow_from=["UADA", "UB*"])
    url = await channel_url(app, "slack")
    for number, (user, text) in enumerate(
        [("UADA", "I am Ada"), ("UBOB", "I am Bob"), ("UEVE", "Me"), ("UADA", "Who?")]
    ):
        await deliver(url, event(text, ts=f"100.{number}", user=user))
        await settled(app)
    said = [
        [each["content"] for each in request["messages"] if each["role"] == "user"]
        for request in model.requests
    ]
    assert said == [["I am Ada"], ["I am Bob"], ["I am Ada", "Who?"]]
    assert len(await messages(app)) == 3


@pytest.mark.parametrize("agent", ["chat", "missing"])
async def test_a_sender_is_never_told_the_cause_of_a_failure(app, slack, model, agent):
    model.default = lambda _: web.json_response({"error": {"message": "Account 42 is overdrawn"}}, status=400)
    app.agent("chat").channel("slack", slack.adapter(), agent=agent)
    await deliver(await channel_url(app, "slack"), event("Hello"))
    await settled(app)
    assert [each["text"] for each in slack.sent] == [FAILURE_REPLY]


async def test_a_handler_that_passes_on_a_failed_asks_answer_tells_no_cause_either(app, slack, model):
    model.default = lambda _: web.json_response({"error": {"message": "Account 42 is overdrawn"}}, status=400)

    @app.on_message
    async def answer(msg):
        await msg.reply((await app.ask(msg.content)).answer)

    await deliver(await channel_url(app.channel("slack", slack.adapter()), "slack"), event("Hello"))
    assert (await slack.message())["text"] == FAILURE_REPLY


async def test_a_kill_between_sending_and_recording_is_an_unknown_outcome(process, slack):
    await process.start("--port", "0")
    slack.faults.append(lambda _request: asyncio.Event().wait())
    async with Kernova.create(url=process.url) as app:
        app.channel("slack", slack.adapter(), agent="assistant")
        await deliver(await channel_url(app, "slack"), event("Hello"))
        await slack.message()
        await process.crash_and_restart(gateway__port=0)
        approval = await pending_approval(app)
        assert (approval.reason, len(slack.sent)) == ("outcome_unknown", 1)
        await app.get_kernel().approvals.decide(approval.id, "approve")
        await settled(app)
    assert len(slack.sent) == 2


async def test_a_busy_service_is_tried_again_when_it_says(app, kernel, slack):
    limited = web.json_response(
        {"ok": False, "error": "ratelimited"}, status=429, headers={"Retry-After": "120"}
    )
    slack.faults.append(limited)
    receipt = await app.channel("slack", slack.adapter()).send("slack:#ops", "Deployed", wait_ms=0)
    assert (receipt.status, receipt.success) == ("pending", False)
    await run_in_status(app, receipt.run_id, "waiting")
    assert slack.sent == []
    clock.jump(120_000)
    assert (await kernel.runs.wait(receipt.run_id)).output == {"messageIds": ["200.0"]}


async def test_a_refusal_fails_the_receipt_and_a_doubt_that_is_denied_is_not_sent_again(app, kernel, slack):
    app.channel("slack", slack.adapter())
    assert "channel_not_found" in (await app.send("slack:nowhere", "Hello")).error.message
    slack.faults.append(web.Response(status=502, text="<html>Bad gateway</html>"))
    sending = asyncio.create_task(app.send("slack:#ops", "Hello"))
    await kernel.approvals.decide((await pending_approval(app)).id, "deny")
    assert (await sending).error.code == "outcome_unknown" and slack.sent == []


async def test_a_long_message_is_split_and_loses_nothing(app, slack):
    text = "A line of the report.\n" * 300
    receipt = await app.channel("slack", slack.adapter()).send("slack:#ops", text)
    assert len(receipt.message_ids) == 3 and "".join(each["text"] for each in slack.sent) == text


SPEAKS_FIRST = {
    "gateway": {"port": 0, "notifications_to": "slack:#news"},
    "approvals": {"deliver_to": "slack:#ops"},
    "built_in_tools": {"enabled": ["notify"]},
}


@pytest.mark.parametrize("settings", [SPEAKS_FIRST])
async def test_approvals_and_notifications_are_announced_once_across_a_restart(app, daemon, slack, model):
    model.script(call("notify", message="Disk is full"), call("wipe"))
    app.tool("wipe", execute=print, requires_approval=True).agent("ops", tools=["notify", "wipe"])
    await app.channel("slack", slack.adapter()).submit("Check")
    approval = await pending_approval(app)

    async def both_recorded():
        return len(await runs_of(app, "send", status="completed")) == 2

    await eventually(both_recorded)
    await daemon.restart()
    await app.send("slack:#last", "Done")
    texts = {each["channel"]: each["text"] for each in slack.sent}
    assert "Disk is full" in texts["#news"] and approval.id in texts["#ops"]
    assert len(await runs_of(app, "send")) == 3


async def test_secrets_are_write_only_and_go_with_the_channel(app, daemon, kernel, slack):
    await deliver(
        await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack"), event("Hi")
    )
    await settled(app)
    db = daemon.core.store.reader
    tables = [
        name
        for (name,) in db.all("SELECT name FROM pragma_table_list WHERE type = 'table' AND schema = 'main'")
    ]
    for secret in (TOKEN, SIGNING_SECRET):
        assert [name for name in tables if secret in str(db.all(f"SELECT * FROM {name}"))] == [
            "channel_secrets"
        ]
    (listed,) = (await kernel.channels.list()).items
    assert listed.secrets == ["token", "signingSecret"] and TOKEN not in repr(listed)
    await kernel.apps.remove("test")
    assert db.all("SELECT * FROM channel_secrets") == []
    assert (await deliver(listed.url, event("Hi")))[0] == 404


async def test_a_new_secret_takes_effect_and_an_identical_definition_changes_nothing(app, kernel):
    changes = [
        (await kernel.channels.define(name="hook", type="webhook", secret=secret)).changed
        for secret in ("a1", "a1", "b2")
    ]
    url = await channel_url(app, "hook")
    assert changes == [True, False, True]
    assert [(await post(url, json={}, headers=bearer(secret)))[0] for secret in ("a1", "b2")] == [401, 200]


async def test_mistakes_in_a_definition_are_named(app, daemon):
    with pytest.raises(InvalidParams, match="unknown field `sekret`"):
        await app.channel("hook", WebhookChannelAdapter(sekret="x")).ready()
    with pytest.raises(InvalidParams, match="any channel"):
        await app.channel("received", WebhookChannelAdapter()).ready()
    with pytest.raises(InvalidParams, match="pair hook:SENDER --owner default"):
        await app.channel("hook", WebhookChannelAdapter(url="http://127.0.0.1/a"), owner="default").ready()
    await app.channel("hook", WebhookChannelAdapter()).ready()
    async with Kernova.create(url=daemon.url, name="other") as other:
        with pytest.raises(Conflict, match="The app `test` has a channel"):
            await other.channel("hook", WebhookChannelAdapter()).ready()


async def test_the_command_line_lists_sends_and_removes(app, daemon, slack):
    url, folder = (
        await channel_url(app.channel("slack", slack.adapter()), "slack"),
        ("--data-dir", daemon.data_dir),
    )
    assert url in (await cli("channels", *folder))[1]
    assert (await cli("channels", "send", "slack:#ops", "Hello", *folder))[:2] == (0, "Sent.\n")
    await cli("channels", "remove", "slack", *folder)
    assert (await app.get_kernel().channels.list()).items == []
