"""`schedule`, `notify` and tasks, which speak in the chat that asked."""

from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from kernovad import clock
from tests.support.gateway import channel_url, settled
from tests.support.model_server import call, then_report
from tests.support.slack import deliver, event
from tests.support.telegram import ADA, BOB, refusal
from tests.support.waiting import FAR_OFF, eventually, pending_approval

TOKYO = ZoneInfo("Asia/Tokyo")
DAY_MS = 86_400_000


@pytest.fixture
def settings():
    tools = ["schedule", "notify", "create_task", "file-read", "file-write"]
    return {"built_in_tools": {"enabled": tools}, "gateway": {"port": 0, "notifications_to": f"phone:{BOB}"}}


@pytest.fixture
async def chat(app, telegram, model):
    await app.channel("phone", telegram.adapter(allow_from=["*"]), agent="assistant").ready()

    async def use(tool, user=ADA, **arguments):
        count = len(telegram.sent)
        model.script(call(tool, **arguments), then_report(None))
        telegram.say("Please", user=user)
        await telegram.message(count + 1)
        await settled(app)
        return telegram.sent[count]["plain"]

    telegram.use = use
    return telegram


def tomorrow_at_nine():
    return (datetime.now(TOKYO) + timedelta(days=1)).replace(hour=9, minute=0, second=0, microsecond=0)


@pytest.mark.parametrize("late_ms", [0, 3_600_000])
async def test_a_reminder_arrives_once_in_its_owners_zone(app, daemon, kernel, chat, model, late_ms):
    chat.say("/timezone Asia/Tokyo")
    await chat.message()
    due = tomorrow_at_nine()
    assert "09:00 (Asia/Tokyo)" in await chat.use(
        "schedule", action="create", at=f"{due:%Y-%m-%dT%H:%M}", goal="Call Mum"
    )
    (schedule,) = (await kernel.schedules.list()).items
    assert (schedule.next_at, schedule.owner) == (due, f"phone:{ADA}")

    model.script("Time to call Mum.")
    await daemon.restart(after_ms=int(due.timestamp() * 1000) - clock.now() + late_ms)
    reminder = await chat.message(3)
    assert reminder["chat_id"] == str(ADA) and reminder["text"].startswith("Time to call Mum.")
    assert ("late" in reminder["text"] and "09:00" in reminder["text"]) == bool(late_ms)
    await settled(app)
    await daemon.restart(after_ms=DAY_MS)
    assert await chat.use("schedule", action="list") == "[]" and len(chat.sent) == 4
    assert "Time to call Mum." in str(model.requests[-1]["messages"])


async def test_in_a_slack_room_nine_is_the_speakers_nine_and_a_chosen_zone_stays(app, slack, model):
    slack.zones = {"UADA": "Asia/Tokyo", "UBOB": "America/Lima"}
    url = await channel_url(app.channel("slack", slack.adapter(), agent="assistant"), "slack")
    await deliver(url, event("!timezone europe/oslo", user="UBOB", channel="D2"))
    assert "Europe/Oslo" in (await slack.message())["text"]
    model.default = then_report(call("schedule", action="create", at="2099-01-01T09:00", goal="Call"))
    for count, (user, zone) in enumerate([("UADA", "Asia/Tokyo"), ("UBOB", "Europe/Oslo")], 2):
        place = {"ts": f"100.{count}", "channel": "C1", "channel_type": "channel"}
        await deliver(url, event("<@UBOT> remind me", user=user, **place))
        assert f"09:00 ({zone})" in (await slack.message(count))["text"]


@pytest.mark.parametrize(("given", "is_taken"), [("Asia/Tokyo", True), ("Mars/Olympus", False)])
async def test_teams_supplies_its_senders_zone(app, teams, given, is_taken):
    url = await channel_url(app.channel("teams", teams.adapter(), agent="assistant"), "teams")
    await teams.deliver(url, text="<at>DevOps</at> /timezone", localTimezone=given)
    assert (given in (await teams.message())["text"]) == is_taken


async def test_each_owner_lists_and_cancels_only_their_own(kernel, chat):
    await chat.use("schedule", action="create", cron="0 9 * * 1-5", goal="Digest")
    (schedule,) = (await kernel.schedules.list()).items
    assert await chat.use("schedule", BOB, action="list") == "[]"
    assert "There is no reminder" in await chat.use("schedule", BOB, action="cancel", id=schedule.name)
    assert "Digest" in await chat.use("schedule", action="list")
    assert await chat.use("schedule", action="cancel", id=schedule.name) == "Cancelled: Digest"
    assert (await kernel.schedules.list()).items == []


async def test_a_job_is_listed_with_its_own_zone_once_its_owner_has_moved(chat):
    chat.say("/timezone Asia/Tokyo")
    await chat.message()
    await chat.use("schedule", action="create", cron="0 8 1 1 *", goal="Greet")
    chat.say("/timezone UTC")
    await chat.message(3)
    listed = await chat.use("schedule", action="list")
    assert "23:00 (UTC)" in listed and '"cronTimezone":"Asia/Tokyo"' in listed


async def test_bad_times_and_too_many_jobs_are_refused(kernel):
    async def refused(**timing):
        result = await kernel.tools.invoke(
            name="schedule", arguments={"action": "create", "goal": "G", **timing}
        )
        return result.error and result.error.message

    assert "has already passed" in await refused(at="2020-01-01T09:00")
    assert "not a date with a time" in await refused(at="tomorrow")
    assert "not a date with a time" in await refused(at="2099-01-01")
    assert "100 years away" in await refused(at="9999-12-31T23:59-05:00")
    assert "not a possible cron line" in await refused(cron="weekdays")
    assert "once a minute" in await refused(cron="* * * * * *")
    assert "either" in await refused()
    assert [await refused(cron="@yearly") for _ in range(50)] == [None] * 50
    assert "50 reminders" in await refused(cron="@yearly")


async def test_a_digest_is_sent_quiet_or_failed_and_a_failure_is_told_once(app, kernel, chat, model):
    await chat.use("schedule", action="create", cron=FAR_OFF, goal="Digest; say nothing if there is nothing")
    (schedule,) = (await kernel.schedules.list()).items

    def broken(_request):
        return web.json_response({"error": {"message": "Account 42 is overdrawn"}}, status=400)

    for reply in ("Two things.", "[SILENT]", broken, broken, "One thing."):
        model.script(reply)
        firing = await kernel.schedules.fire(schedule.name)
        await settled(app)
        assert (await kernel.runs.get(firing.run_id)).owner == f"phone:{ADA}"
    _, first, failure, last = chat.texts
    assert (
        (first, last) == ("Two things.", "One thing.") and "failed: Digest" in failure and "42" not in failure
    )
    assert len((await kernel.events.list(pattern="schedule.quiet")).items) == 1


async def test_notify_reaches_the_chat_that_asked_with_its_files(chat):
    await chat.use("file-write", path="out/report.csv", content="1,2")
    await chat.use("notify", message="The report", files=["out/report.csv"])
    assert [each.get("text") or each["data"] for each in chat.sent[1:]] == ["The report", b"1,2", "Sent."]
    assert {each["chat_id"] for each in chat.sent} == {str(ADA)}


async def test_a_tasks_answer_goes_to_the_chat_that_asked(app, chat, model):
    model.script(call("create_task", goal="Research", delay_ms=60_000), "I will.", "Here is what I found.")
    chat.say("Look into it")
    await chat.message()
    clock.jump(60_000)
    await eventually(lambda: len(chat.sent) == 2)
    await settled(app)
    assert chat.texts == ["I will.", "Here is what I found."]


async def test_a_task_for_a_handler_that_does_not_exist_is_an_error(chat):
    assert "no task handler" in await chat.use("create_task", handler="send_reminder")


async def test_a_forward_cannot_start_a_recurring_job_unasked(app, chat, model):
    model.script(call("schedule", action="create", cron="@daily", goal="Report"))
    chat.say("Report daily", forward_origin={"type": "hidden_user", "date": 1, "sender_user_name": "Carol"})
    assert (await pending_approval(app)).tool == "schedule"


@pytest.mark.parametrize("line", ["*/90 * * * *", "0 */36 * * *", "0 9 */45 * *"])
async def test_a_step_that_would_not_do_what_it_seems_to_is_refused(kernel, chat, line):
    assert "would not fire every" in await chat.use("schedule", action="create", cron=line, goal="Drink")
    assert (await kernel.schedules.list()).items == []


@pytest.mark.parametrize(("timing", "left"), [({"at": "2099-01-01T09:00"}, 0), ({"cron": "0 9 * * *"}, 1)])
async def test_a_reminder_whose_agent_is_gone_still_arrives_once(
    app, daemon, kernel, chat, model, timing, left
):
    await (
        app.agent("coach", tools=["schedule"])
        .channel("phone", chat.adapter(allow_from=["*"]), agent="coach")
        .ready()
    )
    await chat.use("schedule", action="create", goal="Call Mum", **timing)
    await kernel.agents.remove("coach")
    (schedule,) = (await kernel.schedules.list()).items
    await daemon.restart(after_ms=int(schedule.next_at.timestamp() * 1000) - clock.now())
    reminder = await chat.message(2)
    assert "Call Mum" in reminder["text"] and reminder["chat_id"] == str(ADA)
    await settled(app)
    assert len((await kernel.schedules.list()).items) == left
    if left:
        assert (await kernel.schedules.fire(schedule.name)).outcome == "error"
        await settled(app)
    assert len(chat.sent) == 2 and len(model.requests) == 2


async def test_a_reminder_outlasts_a_long_outage_of_its_service(app, kernel, chat, model):
    await chat.use("schedule", action="create", cron=FAR_OFF, goal="Call Mum")
    chat.faults += [refusal(429, "Too Many Requests: retry after 600", retry_after=600) for _ in range(14)]
    await kernel.schedules.fire((await kernel.schedules.list()).items[0].name)

    def arrived():
        clock.jump(60_000)
        return len(chat.sent) == 2

    await eventually(arrived)
