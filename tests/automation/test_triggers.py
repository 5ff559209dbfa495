import pytest
from aiohttp import web

from kernova_client import InvalidParams
from kernova_client.automation import define_trigger
from kernova_client.protocol.intents import Ask
from kernovad import clock
from kernovad import events as log
from kernovad.agents.requests import start_ask
from kernovad.automation.triggers import Triggers
from kernovad.engine import RunOptions, runs, start
from kernovad.kinds import Program
from tests.support.automation import HOUR, MINUTE, events, firings, goals, moment, outcomes, set_clock
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


async def test_the_agent_is_given_the_event_as_data_and_runs_as_its_owner(app, kernel, model):
    await kernel.events.publish("deploy.completed", {"service": "too early"})
    app.agent("first").agent("devops")
    app.add(define_trigger("check", "deploy.*", goal="Check it.", agent="devops", priority="high"))
    event = await kernel.events.publish("deploy.completed", {"service": "{goal} api"}, owner="ann")
    (firing,) = await firings(kernel.triggers, "check", 1)
    run = await kernel.runs.get(firing.run_id)
    assert (run.name, run.priority, run.owner, run.caused_by) == ("devops", 10, "ann", event.seq)
    (goal,) = goals(model)
    assert goal.startswith("Check it.") and '"service":"{goal} api"' in goal


async def test_a_filter_tries_data_and_then_metadata(app, kernel):
    app.trigger("page", "alert", {"goal": "Go", "filter": {"level": ["high", 1], "host.zone": "eu"}})
    cases = [
        ({"level": "low", "host": {"zone": "eu"}}, False),
        ({"level": True, "host": {"zone": "eu"}}, False),
        ({"level": "high"}, False),
        ("text", False),
        ({"level": "high", "host": {"zone": "eu"}}, True),
        ({"level": 1, "metadata": {"host": {"zone": "eu"}}}, True),
    ]
    published = [((await kernel.events.publish("alert", data)).seq, fits) for data, fits in cases]
    history = await firings(kernel.triggers, "page", 2)
    assert [firing.event_seq for firing in history] == [seq for seq, fits in published if fits]


async def test_a_cooldown_is_kept_by_key_and_survives_a_restart(daemon, app, kernel):
    options = {"goal": "Go", "cooldown_ms": HOUR, "cooldown_key": "host"}
    app.trigger("page", "alert", **options)
    await kernel.events.publish("alert", {"host": "a"})
    await daemon.restart()
    app.trigger("page", "alert", **options)
    await kernel.events.publish("alert", {"host": "a"})
    await kernel.events.publish("alert", {"host": "b"})
    clock.jump(HOUR)
    await kernel.events.publish("alert", {"host": "a"})
    assert outcomes(await firings(kernel.triggers, "page", 4)) == ["fired", "cooldown", "fired", "fired"]
    assert [event.data["reason"] for event in await events(kernel, "trigger.skipped")] == ["cooldown"]


async def test_a_cooldown_equal_to_the_period_skips_no_tick(app, kernel):
    set_clock("2040-01-02T08:00:01+00:00")
    app.trigger("health", "schedule.5m", goal="Check", cooldown_ms=5 * MINUTE)

    async def is_ticking():
        return "schedule.5m" in [each.name for each in (await kernel.schedules.list(app="kernova")).items]

    await eventually(is_ticking)
    for count, time in enumerate(["08:05:40", "08:10:00", "08:15:10"], 1):
        set_clock(f"2040-01-02T{time}+00:00")
        history = await firings(kernel.triggers, "health", count)
    assert outcomes(history) == ["fired"] * 3
    await kernel.triggers.remove("health")
    await moment()
    assert not await is_ticking()


async def test_a_subscriber_is_enough_to_start_the_ticks(kernel):
    ticks = []
    await kernel.events.subscribe("schedule.1s", ticks.append)
    await eventually(lambda: ticks)


async def test_each_failure_gets_one_recovery_run_while_the_model_is_down(app, kernel, model):
    model.default = lambda _: web.json_response({"error": {"message": "no"}}, status=401)
    app.trigger("recover", "intent.failed", goal="Recover")
    for goal in ("One", "Two"):
        assert not (await app.ask(goal)).success
    await firings(kernel.triggers, "recover", 4)
    await moment()
    assert sorted(outcomes(await firings(kernel.triggers, "recover", 4))) == ["fired"] * 2 + ["own_event"] * 2
    assert len(model.requests) == 4


async def test_two_triggers_that_fire_each_other_stop(app, kernel, model):
    @app.tool
    async def publish(type: str):
        await kernel.events.publish(type)

    def reply(request):
        return then_report(call("publish", type="pong" if "Send pong" in str(request) else "ping"))(request)

    model.default = reply
    app.trigger("a", "ping", goal="Send pong").trigger("b", "pong", goal="Send ping")
    await kernel.events.publish("ping")
    assert outcomes(await firings(kernel.triggers, "a", 2)) == ["fired", "own_event"]
    assert outcomes(await firings(kernel.triggers, "b", 1)) == ["fired"]


async def test_triggers_on_every_event_fall_quiet(app, kernel):
    app.trigger("a", "*", goal="Go").trigger("b", "*", goal="Go")
    await kernel.events.publish("spark")

    async def is_quiet():
        head = await kernel.events.list(newest_first=True, limit=1)
        await moment()
        return head == await kernel.events.list(newest_first=True, limit=1)

    await eventually(is_quiet)


async def test_a_missing_agent_shows_in_the_history_and_stops_no_other_trigger(app, kernel):
    app.trigger("typo", "go", goal="Go", agent="nobody").trigger("sound", "go", goal="Go")
    await kernel.events.publish("go")
    assert (await firings(kernel.triggers, "typo", 1))[0].error.code == "not_found"
    assert (await firings(kernel.triggers, "sound", 1))[0].status == "completed"
    assert [event.data["name"] for event in await events(kernel, "trigger.fired")] == ["sound"]


@pytest.mark.parametrize(
    ("pattern", "options", "cause"),
    [
        ("go", {}, "`goal`"),
        ("schedule.5min", {"goal": "Go"}, "never happens"),
        ("go", {"goal": "Go", "deliver_to": "ops"}, "deliverTo"),
    ],
)
async def test_a_bad_trigger_is_refused(app, pattern, options, cause):
    with pytest.raises(InvalidParams, match=cause):
        await app.trigger("bad", pattern, **options).ready()


async def test_an_alert_that_a_trigger_and_a_handler_both_route_to_one_agent_is_one_run(daemon, app, kernel):
    await app.agent("devops").trigger("alert", "channel.message.received", goal="Look").ready()
    handling = Program("handling", str, str, lane=lambda _: "held", joins_triggers=True)
    (triggers,) = [
        each.__self__
        for each in daemon.features.services
        if isinstance(getattr(each, "__self__", None), Triggers)
    ]

    def receive(tx):
        seq = log.append(tx, "channel.message.alerts", {})
        triggers.fire_now(tx, seq)
        handler = runs.require(tx, start(tx, handling, "", RunOptions(app="test", caused_by=seq)))
        return start_ask(tx, Ask(goal="Disk full"), RunOptions(app="test", parent=handler))

    asked = await daemon.core.store.write(receive)
    await kernel.runs.wait(asked)
    assert [firing.run_id for firing in await firings(kernel.triggers, "alert", 1)] == [asked]
    assert (
        len((await kernel.runs.list(kind="ask")).items)
        == len(await events(kernel, "channel.message.received"))
        == 1
    )
