import asyncio
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest
from aiohttp import web

from kernova_client import InvalidParams, Kernova
from kernovad import clock
from kernovad.automation.programs import ScheduledCall
from kernovad.daemon.wiring import automation as wiring
from kernovad.kinds import Program
from tests.support.automation import DAY, HOUR, MINUTE, events, firings, goals, moment, outcomes, set_clock
from tests.support.waiting import eventually, run_in_status

NEW_YORK = "America/New_York"


@pytest.fixture(autouse=True)
async def fixed_time(daemon):
    set_clock("2040-01-02T08:00:01+00:00")


async def next_at(kernel):
    return (await kernel.schedules.list()).items[0].next_at


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        (
            "0 9 * * 1-5",
            "2027-01-06T12:00-05:00",
            ["Thu 07 09:00 EST", "Fri 08 09:00 EST", "Mon 11 09:00 EST"],
        ),
        ("0 9 * * 0", "2027-01-06T12:00-05:00", ["Sun 10 09:00 EST", "Sun 17 09:00 EST"]),
        (
            "0 9 13 * fri",
            "2027-01-06T12:00-05:00",
            ["Fri 08 09:00 EST", "Wed 13 09:00 EST", "Fri 15 09:00 EST"],
        ),
        ("@weekly", "2027-01-06T12:00-05:00", ["Sun 10 00:00 EST"]),
        (
            "30 2 * * *",
            "2027-03-13T00:00-05:00",
            ["Sat 13 02:30 EST", "Sun 14 03:00 EDT", "Mon 15 02:30 EDT"],
        ),
        (
            "30 1 * * *",
            "2027-11-06T00:00-04:00",
            ["Sat 06 01:30 EDT", "Sun 07 01:30 EDT", "Mon 08 01:30 EST"],
        ),
        ("30 1 * * *", "2027-11-07T01:10-05:00", ["Mon 08 01:30 EST"]),
        (
            "*/10 * * * *",
            "2027-11-07T01:45-04:00",
            ["Sun 07 01:50 EDT", "Sun 07 01:00 EST", "Sun 07 01:10 EST"],
        ),
    ],
)
async def test_cron_means_what_it_does_to_real_cron(kernel, cron, after, expected):
    times = await kernel.schedules.preview(
        cron=cron, timezone=NEW_YORK, after=datetime.fromisoformat(after), count=len(expected)
    )
    assert [f"{time.astimezone(ZoneInfo(NEW_YORK)):%a %d %H:%M %Z}" for time in times] == expected


async def test_it_fires_once_on_the_day_that_the_clocks_go_back(app, kernel):
    set_clock("2040-11-04T01:00-04:00")
    await app.schedule("nightly", "30 1 * * *", lambda: None, timezone=NEW_YORK).ready()
    clock.jump(30 * MINUTE)
    await firings(kernel.schedules, "nightly", 1)
    clock.jump(HOUR)
    await moment()
    assert len(await firings(kernel.schedules, "nightly", 1)) == 1
    assert await next_at(kernel) == datetime.fromisoformat("2040-11-05T01:30-05:00")


@pytest.mark.parametrize(
    ("cron", "zone", "cause"),
    [
        ("0 9 31 2 *", None, "day-of-month"),
        ("61 * * * *", None, "minute"),
        ("daily", None, "number of fields"),
        ("0 9 * * *", "Mars/Olympus", "no time zone `Mars/Olympus`"),
        ("0 9 * * *", "America", "no time zone"),
    ],
)
async def test_a_bad_schedule_is_refused_with_its_cause(app, kernel, cron, zone, cause):
    with pytest.raises(InvalidParams, match=f"`bad`.*{cause}"):
        await app.schedule("bad", cron, goal="Go", timezone=zone).ready()
    assert (await kernel.schedules.list()).items == []


async def test_the_timer_keeps_ringing_in_real_time(app):
    calls = []
    app.schedule("each second", "* * * * * *", lambda: calls.append(1))
    await eventually(lambda: len(calls) >= 3, seconds=15)


@pytest.mark.parametrize(
    ("misfire", "hours", "expected"),
    [
        ("once", 1, [("fired", 0)]),
        ("once", 50, [("fired", 49)]),
        ("skip", 50, [("missed", 50)]),
        ("all", 3, [("fired", 0)] * 3),
    ],
)
async def test_due_times_that_pass_while_the_daemon_is_down(daemon, app, kernel, misfire, hours, expected):
    await app.schedule("hourly", "0 * * * *", goal="Report", timezone="UTC", misfire=misfire).ready()
    await daemon.restart(after_ms=hours * HOUR + 5 * MINUTE)
    history = await firings(kernel.schedules, "hourly", len(expected))
    assert [(firing.outcome, firing.missed) for firing in history] == expected


@pytest.mark.parametrize(
    ("overlap", "outcome", "at_once", "in_all"),
    [("skip", "overlap", 1, 1), ("queue", "queued", 1, 2), ("allow", "fired", 2, 2)],
)
async def test_a_slow_job_delays_no_other_and_overlaps_itself_only_if_allowed(
    app, kernel, overlap, outcome, at_once, in_all
):
    release, calls = asyncio.Event(), []

    @app.schedule("a", "* * * * *", overlap=overlap)
    async def slow():
        calls.append(1)
        await release.wait()

    await app.schedule("b", "2 * * * *", lambda: "on time", timezone="UTC").ready()
    clock.jump(MINUTE)
    await eventually(lambda: calls)
    clock.jump(MINUTE)
    assert (await firings(kernel.schedules, "b", 1))[0].status == "completed"
    assert outcomes(await firings(kernel.schedules, "a", 2, ended=False)) == ["fired", outcome]
    await eventually(lambda: len(calls) == at_once)
    release.set()
    await firings(kernel.schedules, "a", 2)
    assert len(calls) == in_all


async def test_defining_again_resets_nothing_but_arms_a_spent_one_shot(app, kernel):
    await app.schedule("later", HOUR, goal="Go").ready()
    due = await next_at(kernel)
    clock.jump(30 * MINUTE)
    await app.schedule("later", HOUR, goal="Go").ready()
    assert await next_at(kernel) == due
    clock.jump(DAY)
    await firings(kernel.schedules, "later", 1)
    assert await next_at(kernel) is None
    await app.schedule("later", HOUR, goal="Go").ready()
    assert await next_at(kernel) > due


async def test_a_paused_schedule_fires_only_by_hand_and_does_not_catch_up(app, kernel, model):
    await app.schedule("report", "@hourly", goal="Report").ready()
    assert (await kernel.schedules.pause("report")).paused
    clock.jump(DAY)
    await kernel.runs.wait((await kernel.schedules.fire("report")).run_id)
    assert (await kernel.schedules.resume("report")).next_at > clock.moment(clock.now())
    await moment()
    assert goals(model) == ["Report"]


async def test_a_failing_goal_backs_off_up_to_an_hour_and_recovers(app, kernel, model):
    def refuse(_request):
        clock.jump(MINUTE)  # So that no backoff ends within moments of a firing.
        return web.json_response({"error": {"message": "no"}}, status=400)

    model.default = refuse
    await app.schedule("check", "*/20 * * * *", goal="Check", timezone="UTC").ready()
    for count in range(1, 13):
        if count == 11:
            model.default = "ok"
        clock.jump(20 * MINUTE - (clock.now() % (20 * MINUTE)))
        history = await firings(kernel.schedules, "check", count)
    assert [each.status or each.outcome for each in history] == [
        *["failed"] * 5, "backoff", "backoff", "failed", "backoff", "backoff", "backoff", "completed",
    ]  # fmt: skip
    waits = [
        datetime.fromisoformat(each.data["until"]) - each.timestamp
        for each in await events(kernel, "schedule.backoff")
    ]
    assert [round(wait.total_seconds() / 60) for wait in waits] == [40, 60]
    await events(kernel, "schedule.recovered")


async def test_a_call_waits_for_its_handler_until_the_schedule_is_removed(daemon, app, kernel):
    async with Kernova.create(url=daemon.url, name="away") as away:
        away.schedule("job", "@hourly", lambda: None)
    run_id = (await kernel.schedules.fire("job")).run_id
    assert "schedule handler `job`" in (await run_in_status(app, run_id, "waiting")).waiting_on[0]
    await kernel.schedules.remove("job")
    assert (await kernel.runs.wait(run_id)).status == "cancelled"


async def test_an_answer_is_handed_over_for_delivery(app, kernel):
    app.schedule("report", 0, goal="Report", deliver_to="slack:#ops")
    await firings(kernel.schedules, "report", 1)
    (send,) = (await kernel.runs.list(kind="send")).items
    assert send.input == {"address": "slack:#ops", "content": "ok", "markdown": True}


async def test_the_daemons_own_schedules_run_and_stay_out_of_sight(daemon, kernel, monkeypatch):
    task = Program("chore", ScheduledCall, str)

    async def do_chore(ctx, input):
        return input.name

    def wire(core, features, targets, notifier):
        core.engine.bind_program(task, do_chore)
        targets.schedule("tidy", "@hourly", task, ScheduledCall(name="up", idempotent=True))
        return real_wire(core, features, targets, notifier)

    real_wire = wiring.wire
    monkeypatch.setattr(wiring, "wire", wire)
    await daemon.restart()
    clock.jump(HOUR)
    (firing,) = await firings(kernel.schedules, "tidy", 1)
    assert (await kernel.runs.get(firing.run_id)).output == "up"
    assert (await kernel.schedules.list()).items == (await kernel.runs.list()).items == []
    assert "tidy" in [each.name for each in (await kernel.schedules.list(app="kernova")).items]
    assert not any(speaker() for speaker in daemon.features.dormant)
