import asyncio

import pytest

from kernova_client import Attachment, ChannelError, Kernova
from kernovad.channels import typing_indicator
from tests.support.gateway import channel_url, messages, runs_of, settled
from tests.support.model_server import call, then_report
from tests.support.slack import APP_TOKEN, deliver, event
from tests.support.waiting import eventually, pending_approval

IN_CHANNEL = {"channel": "C1", "channel_type": "channel"}


async def connected(app, slack, **options):
    app.agent("devops").channel("slack", slack.adapter(**options), agent="devops")
    return await channel_url(app, "slack")


async def test_one_event_three_times_and_once_across_a_kill_is_one_run_and_one_reply(process, slack, model):
    release = asyncio.Event()

    async def slow(_request):
        await release.wait()
        return "All is well."

    model.default = slow
    await process.start("--port", "0")
    async with Kernova.create(url=process.url) as app:
        url = await connected(app, slack)
        # Each is acknowledged while the model is still thinking.
        assert (await deliver(url, event("Status?")))[0] == 200
        assert (await deliver(url, event("Status?"), headers={"X-Slack-Retry-Num": "1"}))[0] == 200
        await process.crash_and_restart(gateway__port=0)
        url = await channel_url(app, "slack")
        assert (await deliver(url, event("Status?"), headers={"X-Slack-Retry-Num": "2"}))[0] == 200
        release.set()
        await settled(app)
        assert len(await runs_of(app, "ask")) == 1
    assert [(each["channel"], each["text"]) for each in slack.sent] == [("D1", "All is well.")]


async def test_a_retry_whose_first_copy_never_came_is_handled(app, slack):
    await deliver(await connected(app, slack), event("Hello"), headers={"X-Slack-Retry-Num": "1"})
    assert "thread_ts" not in await slack.message()


async def test_a_mention_is_rendered_and_answered_once_in_its_thread(app, slack, model):
    model.default = "Ask <!channel> & see"
    url = await connected(app, slack)
    text = "<@UBOT> ask <@UBOB> or <@UNEW> in <#C2|ops>: is 1 &lt; 2 at <https://a.example|the site>?"
    await deliver(url, event(text, **IN_CHANNEL))
    await deliver(url, event(text, event_id="Ev2", type="app_mention", channel="C1", channel_type=None))
    await settled(app)
    (message,), (reply,) = await messages(app), slack.sent
    assert (
        message["content"] == "@devops ask @bob or @UNEW in #ops: is 1 < 2 at the site (https://a.example)?"
    )
    assert (message["metadata"]["channelType"], message["owner"]) == ("channel", "slack:#C1")
    assert (reply["channel"], reply["thread_ts"], reply["text"]) == (
        "C1",
        "100.1",
        "Ask &lt;!channel&gt; &amp; see",
    )


async def test_bots_edits_and_talk_among_others_get_no_answer(app, slack):
    url = await connected(app, slack)
    for number, fields in enumerate(
        [{"user": "UBOT"}, {"bot_id": "B1"}, {"subtype": "message_changed"}, IN_CHANNEL]
    ):
        assert (await deliver(url, event("Hello", ts=f"100.{number}", **fields)))[0] == 200
    await settled(app)
    assert len(await messages(app)) == 1 and slack.sent == []


async def test_requests_must_be_signed_and_fresh(app, slack):
    url, challenge = await connected(app, slack), {"type": "url_verification", "challenge": "abc"}
    assert await deliver(url, challenge) == (200, "abc")
    assert (await deliver(url, event("Hi"), secret="wrong"))[0] == 401
    assert (await deliver(url, event("Hi"), age_s=400))[0] == 401
    assert await messages(app) == []


async def test_a_bad_token_fails_ready_and_leaves_the_old_channel_in_service(app, slack):
    url = await connected(app, slack)
    with pytest.raises(ChannelError, match=r"`slack`.*invalid_auth"):
        await connected(app, slack, token="xoxb-wrong")
    await deliver(url, event("Still there?"))
    assert (await slack.message())["text"] == "ok"


async def test_socket_mode_acknowledges_what_is_stored_and_connects_again(app, slack):
    assert await connected(app, slack, signing_secret=None, app_token=APP_TOKEN) is None
    for number in (1, 2):
        socket = await slack.sockets.get()
        await socket.send_json({"type": "events_api", "envelope_id": f"e{number}", "payload": event("Hi")})
        await eventually(lambda: f"e{number}" in slack.acks)  # noqa: B023
        assert len(await messages(app)) == 1
        await socket.send_json({"type": "disconnect", "reason": "refresh_requested"})
    await settled(app)
    assert len(slack.sent) == 1


def click(user, posted, action):
    button = next(each for each in posted["blocks"][-1]["elements"] if each["action_id"] == action)
    place = {"channel": {"id": "C1"}, "message": {"ts": "200.0", "text": posted["text"]}}
    return {"type": "block_actions", "user": {"id": user}, "actions": [button], **place}


@pytest.mark.parametrize(("action", "restarts"), [("approve", 1), ("deny", 0)])
async def test_only_a_named_approver_decides_with_the_buttons(app, slack, model, action, restarts):
    effects = []
    model.default = then_report(call("restart", service="api"))
    app.tool("restart", execute=lambda params: effects.append(params) or "Restarted.", requires_approval=True)
    url = await connected(app, slack, approvers=["UBOB"])
    await deliver(url, event("<@UBOT> restart it", **IN_CHANNEL))
    posted = await slack.message()
    assert '"service": "api"' in posted["text"] and posted["thread_ts"] == "100.1"

    await deliver(url, click("UADA", posted, action))
    assert slack.calls[-1][0] == "chat.postEphemeral" and await pending_approval(app)
    for _ in range(2):
        await deliver(url, click("UBOB", posted, action))
    await settled(app)
    updates = [given["text"] for method, given in slack.calls if method == "chat.update"]
    assert "by <@UBOB>" in updates[0] and "already" in updates[1]
    assert len(effects) == restarts and len(slack.sent) == 2


async def test_files_come_in_with_no_caption_and_go_out(app, slack, model):
    slack.files["F9"] = b"Plums: 12"
    files = [
        {"name": "stock.txt", "url_private": f"{slack.url}/files/F9", "size": 9},
        {"name": "elsewhere.txt", "url_private": slack.url.replace("127.0.0.1", "localhost") + "/files/F9"},
    ]
    await deliver(await connected(app, slack), event("", subtype="file_share", files=files))
    await slack.message(2)
    assert "Slack does not hold it" in slack.sent[0]["text"] and "Plums: 12" in str(model.requests[0])
    await app.send("slack:#ops", "Here", attachments=[Attachment("a.csv", b"1,2")])
    assert slack.sent[-1]["channel_id"] == "C1" and slack.files[slack.sent[-1]["files"][0]["id"]] == b"1,2"


@pytest.mark.parametrize("may_react", [True, False])
async def test_the_message_that_is_worked_on_is_marked_once(app, slack, model, monkeypatch, may_react):
    monkeypatch.setattr(typing_indicator, "_PERIOD_S", 0.6)
    slack.may_react = may_react

    async def slow(_request):
        await deliver(url, event("Lunch?", ts="100.2", thread_ts="100.1", user="UBOB", **IN_CHANNEL))
        await eventually(lambda: any(method == "reactions.add" for method, _ in slack.calls))
        await asyncio.sleep(0.7)
        return "Done."

    model.default = slow
    url = await connected(app, slack)
    await deliver(url, event("<@UBOT> think hard", **IN_CHANNEL))
    assert (await slack.message())["text"] == "Done."
    assert slack.reactions == [("C1", "100.1", "eyes")] * may_react
    assert [method for method, _ in slack.calls].count("reactions.add") == 1


@pytest.mark.parametrize(
    ("replier", "shown"),
    [("UBOB", "ada: Plan: A & B\nbob: Too long"), ("UBOT", "shorter"), (None, "missing_scope.]")],
)
async def test_an_agent_that_is_called_into_a_thread_reads_it_once(app, slack, model, replier, shown):
    earlier = [event("Plan: A &amp; B"), event("Too long", ts="100.2", user=replier)]
    slack.thread = replier and [each["event"] for each in earlier]
    url, place = await connected(app, slack), IN_CHANNEL | {"thread_ts": "100.1", "user": "UBOB"}
    for count in (1, 2):
        await deliver(url, event("<@UBOT> make it shorter", ts=f"101.{count}", **place))
        await slack.message(count)
    first, _, second = (each["content"] for each in model.requests[1]["messages"][-3:])
    assert first.endswith(shown) and second == "bob: @devops make it shorter"
