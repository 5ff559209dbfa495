import asyncio
import itertools

import pytest

from kernova_client import Kernova, agent, mock_model
from tests.support.daemons import ROOT, DaemonProcess
from tests.support.model_server import call, calls, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status


def by_instructions(**replies):
    return lambda request: replies[request["messages"][0]["content"]](request)


def delegating(*members):
    return then_report(calls(*((f"delegate_to_{member}", {"task": "Your part"}) for member in members)))


def define_team(app, left, right, **options):
    members = [
        agent(name, instructions=name, description=f"Does the {name}.", tools=[name])
        for name in ("left", "right")
    ]
    app.tool("left", execute=left, **options).tool("right", execute=right)
    app.agent("lead", instructions="lead", tools=[], team=members)


@pytest.fixture(autouse=True)
def script(model):
    model.default = by_instructions(
        lead=delegating("left", "right"), left=then_report(call("left")), right=then_report(call("right"))
    )


async def test_members_work_in_parallel_as_children_and_their_cost_is_the_leads(app, kernel, model):
    both, events = asyncio.Barrier(2), []

    async def meet():
        await both.wait()
        return "met"

    define_team(app, meet, meet)
    result = await app.run("Go", agent="lead", on_event=events.append)
    assert (result.output, result.usage.model_calls) == ("met | met", 6)
    assert "Does the left." in model.requests[0]["tools"][0]["function"]["description"]
    children = {(run.name, run.run_id) for run in (await kernel.runs.list(parent_id=result.run_id)).items}
    assert {(event.member, event.child_run_id) for event in events if event.type == "delegation"} == children
    assert {event.agent for event in events if event.type == "llm_call"} == {"lead", "left", "right"}


async def test_a_members_approval_interrupts_the_lead(app):
    define_team(app, lambda: "L", lambda: "R", requires_approval=True)
    result = await app.run("Go", agent="lead")
    assert (result.status, result.approval.tool) == ("interrupted", "left")
    assert (await result.resume("approve")).output == "L | R"


async def test_cancelling_and_retrying_the_lead_reach_its_members(app, kernel):
    define_team(app, lambda: "L", lambda: "R", requires_approval=True)
    run = await app.submit("Go", agent="lead")
    approval = await pending_approval(app)
    await run.cancel()
    await run_in_status(app, approval.run_id, "cancelled")
    await kernel.runs.retry(run.run_id)
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert (await run.result()).answer == "L | R"


async def test_the_leads_policy_binds_members_and_their_failures_are_results(app):
    ran = []
    define_team(app, ran.append, ran.append)
    app.agent("right", model=mock_model(handlers={"^never$": "no"}))
    app.agent("lead", instructions="lead", team=["left", "right"], tool_policy={"deny": ["left"]})
    left, right = (await app.ask("Go", agent="lead")).answer.split(" | ")
    assert (ran, "no tool named `left`" in left, right.startswith("Error: No handler")) == ([], True, True)


async def test_an_unknown_member_is_named(app):
    app.agent("lead", team=["ghost"])
    assert "names `ghost`" in (await app.ask("Go")).error.message


@pytest.mark.parametrize(("width", "most_runs"), [(1, 9), (3, 101)])
async def test_a_team_that_delegates_in_a_circle_stops(app, kernel, model, width, most_runs):
    app.agent("a", instructions="a", team=["b"]).agent("b", instructions="b", team=["a"])
    model.default = by_instructions(
        a=lambda _: calls(*[("delegate_to_b", {"task": "You do it"})] * width),
        b=lambda _: calls(*[("delegate_to_a", {"task": "No, you"})] * width),
    )
    result = await app.ask("Go", agent="a")
    assert (result.error.code, "cannot delegate" in result.answer) == ("chain_limit", True)
    runs = (await kernel.runs.list(kind="ask", limit=1000)).items
    assert [run.status for run in runs] == ["failed"] * most_runs
    assert len(model.requests) == most_runs


async def test_a_team_completes_with_the_daemon_killed_after_each_commit_in_turn(tmp_path):
    for nth in itertools.count(1):
        daemon = DaemonProcess(tmp_path / f"data{nth}")
        try:
            await daemon.start(program=(ROOT / "tests/support/crashing.py", "after", str(nth)))
            if not await survives_one_kill(daemon):
                break
        finally:
            await daemon.kill()
        assert "Traceback" not in daemon.log
    assert nth > 12


async def survives_one_kill(daemon):
    """Check one run, and say whether the daemon was killed during it."""
    effects = []
    async with Kernova.create(url=daemon.url) as app:
        define_team(app, lambda: effects.append("left") or "L", lambda: effects.append("right") or "R")
        running = asyncio.create_task(app.run("Go", agent="lead"))
        await eventually(lambda: running.done() or daemon.process.returncode is not None)
        if was_killed := not running.done():
            await daemon.start()
        result = await running
    assert (result.output, sorted(effects), result.usage.model_calls) == ("L | R", ["left", "right"], 6)
    return was_killed
