"""Who is heard, whose memory a reply sees, and whose budget it spends."""

import json

import pytest

from kernova_client import WebhookChannelAdapter
from tests.support.gateway import channel_url, messages, new_token, post, raw_socket, runs_of, settled
from tests.support.model_server import call, calls, then_report
from tests.support.slack import deliver, event

TOOLS = {
    "gateway": {"port": 0},
    "built_in_tools": {"enabled": ["remember", "recall", "search_documents", "search_threads"]},
}
# The scripted model uses 15 tokens a call.
BUDGET = {"gateway": {"port": 0}, "budgets": {"unattended_day": {"tokens": 150}}}


def in_general(text, ts, **fields):
    return event(f"<@UBOT> {text}", ts, channel="CGENERAL", channel_type="channel", **fields)


async def say(app, url, payload):
    await deliver(url, payload)
    await settled(app)


async def test_slack_hears_its_own_organisation_and_paired_outsiders(app, kernel, slack, model):
    url = await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack")
    await say(app, url, in_general("Hi", "1.1", user="UEVE", team="T1", user_team="T2"))
    await say(app, url, in_general("Hi", "1.2", user="UEVE", team="T2") | {"team_id": "T2"})
    await say(app, url, in_general("Hi", "1.3", user="UEVE") | {"is_ext_shared_channel": True})
    assert (model.requests, slack.sent) == ([], [])
    assert len((await kernel.events.list(pattern="channel.ignored")).items) == 3
    await say(app, url, in_general("Hi", "1.4", team="T1") | {"is_ext_shared_channel": True})
    await kernel.channels.pair("slack:UEVE")
    await say(app, url, in_general("Hi", "1.5", user="UEVE", user_team="T2"))
    assert len(slack.sent) == 2


@pytest.mark.parametrize("settings", [TOOLS])
async def test_a_rooms_reply_sees_the_rooms_memories_and_thread_and_shared_ones(app, kernel, slack, model):
    url = await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack")
    await kernel.memory.remember(content="Salary day is the 25th", shared=True)
    model.script(call("remember", content="Ada's salary is 90k"), "Noted.")
    await say(app, url, event("Remember my salary"))
    model.script(call("remember", content="The salary review is in May"), "Noted.")
    await say(app, url, in_general("Note the review", "2.1"))

    model.script(calls(("recall", {"query": "salary"}), ("search_threads", {"query": "salary"})), "Done.")
    await say(app, url, in_general("What of salary?", "2.2", thread_ts="2.1", user="UBOB"))
    await say(app, url, in_general("And my salary?", "3.1"))
    for seen in map(json.dumps, model.requests[-2:]):
        assert "25th" in seen and "in May" in seen and "90k" not in seen and "Remember my" not in seen
    assert "Note the review" in json.dumps(model.requests[-3])


@pytest.mark.parametrize("settings", [TOOLS])
@pytest.mark.parametrize(("options", "sees_private"), [({}, False), ({"owner": "default"}, True)])
async def test_a_one_way_channels_runs_see_only_shared_memory(app, kernel, model, options, sees_private):
    await kernel.memory.remember(content="The API root password is hunter2")
    await kernel.memory.remember(content="The API runs in Oslo", shared=True)
    await kernel.rag.ingest(content="The API root password is hunter2", source="notes")

    async def look_up(_arguments):
        return [each.content for each in await kernel.memory.recall("API")]

    app.tool("look_up", execute=look_up).trigger("alert", "channel.message.alerts", goal="The API is down")
    app.agent("triage").channel("alerts", WebhookChannelAdapter(**options), agent="assistant")
    model.default = then_report(
        calls(("recall", {"query": "API"}), ("search_documents", {"query": "API"}), ("look_up", {}))
    )
    await post(await channel_url(app, "alerts"), json={"message": "The API is down"})
    await settled(app)
    asks = await runs_of(app, "ask")
    assert [(ask.owner, ask.output["answer"].count("hunter2")) for ask in asks] == [
        ("default", 3 * sees_private)
    ] * 2
    for seen in map(json.dumps, model.requests):
        assert "Oslo" in seen and ("hunter2" in seen) == sees_private


async def test_unnamed_senders_share_no_thread_and_one_key_silences_nobody(app, slack, model):
    app.channel("hook", WebhookChannelAdapter(url=f"{slack.url}/nowhere"), agent="assistant")
    url = await channel_url(app, "hook")
    for text in ("My card is 4242", "What was said?"):
        await post(url, json={"message": text})
        await settled(app)
    assert "4242" not in json.dumps(model.requests[1])
    key = {"Idempotency-Key": "1"}
    replies = [await post(url, json={"sender": name, "text": "Hi"}, headers=key) for name in "abab"]
    assert [body["status"] for _, body in replies] == ["accepted", "accepted", "duplicate", "duplicate"]


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "CF-Connecting-IP", "x-real-ip", "Via"])
async def test_an_unsigned_hook_refuses_what_came_through_a_proxy(app, header):
    app.channel("hook", WebhookChannelAdapter()).channel("open", WebhookChannelAdapter(allow_unsigned=True))
    status, body = await post(await channel_url(app, "hook"), json={}, headers={header: "203.0.113.7"})
    assert status == 401 and "`secret`" in body["error"]["message"] and await messages(app) == []
    assert (await post(await channel_url(app, "open"), json={}, headers={header: "203.0.113.7"}))[0] == 200


@pytest.mark.parametrize("settings", [BUDGET])
async def test_no_sender_and_no_crowd_of_them_spends_the_operators_budget(app, kernel, slack):
    url = await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack")
    for number in range(4):
        await say(app, url, event("<@UBOT> Hi", f"1.{number}", channel=f"C{number}", channel_type="channel"))
    for number in range(6):
        await say(app, url, event("Hi", f"2.{number}", user=f"U{number}"))
    refused = [ask.error and ask.error.data["setting"] for ask in await runs_of(app, "ask")]
    assert refused == [*[None] * 3, "budgets.sender_share", *[None] * 5, "budgets.all_senders_share"]
    await app.schedule("digest", "0 9 1 1 *", goal="Write the digest").ready()
    await kernel.schedules.fire("digest")
    await settled(app)
    assert (await runs_of(app, "ask"))[-1].status == "completed"


@pytest.mark.parametrize("settings", [BUDGET])
async def test_a_users_owner_has_a_share(app):
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        results = [await user.call("intent.ask", goal="Hi") for _ in range(4)]
    assert [each["success"] for each in results] == [True, True, True, False]
    assert (await app.ask("Hi", owner="ada")).success
