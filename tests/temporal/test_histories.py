"""What Temporal is shown of a run."""

import asyncio

import pytest

from kernovad import clock
from kernovad.engine import runs
from tests.support.model_server import call, then_report
from tests.support.steps import step
from tests.support.temporal import needs_temporal
from tests.support.waiting import eventually, pending_approval

pytestmark = needs_temporal


def handle_of(daemon, run_id):
    engine = daemon.core.engine
    ref = engine.ref(runs.require(daemon.core.store.reader, run_id))
    return engine._client.get_workflow_handle(ref.workflow_id)


async def closed(handle):
    async def status():
        return (await handle.describe()).status.name.replace("RUNNING", "")

    return await eventually(status)


def attributes(history, kind):
    return [getattr(event, kind) for event in history.events if event.HasField(kind)]


def activities(history):
    return [
        each.activity_type.name for each in attributes(history, "activity_task_scheduled_event_attributes")
    ]


async def test_steps_are_activities_waits_are_signals_and_children_are_child_workflows(daemon, app, kernel):
    app.agent("writer", tools=[])
    steps = [step("sign-off", "approval"), step("write", "agent", goal="Write it", agent_id="writer")]
    app.workflow({"id": "publish", "steps": steps})
    running = asyncio.create_task(app.run_workflow("publish"))
    approval = await pending_approval(app)
    parent = handle_of(daemon, approval.run_id)

    async def signals():
        return len(attributes(await parent.fetch_history(), "workflow_execution_signaled_event_attributes"))

    await eventually(lambda: runs.require(daemon.core.store.reader, approval.run_id).status == "waiting")
    await eventually(lambda: not daemon.core.engine.tickets)
    before = await signals()
    await kernel.approvals.decide(approval.id, "approve")
    await running

    [ask] = (await kernel.runs.list(parent_id=approval.run_id)).items
    child = handle_of(daemon, ask.run_id)
    assert [await closed(parent), await closed(child)] == ["COMPLETED", "COMPLETED"]
    assert await signals() > before
    assert (await child.describe()).parent_id == parent.id
    assert activities(await child.fetch_history()) == ["agent.brief", "model.call", "model.request"]


async def test_nothing_that_a_user_or_a_model_wrote_enters_a_history(daemon, app, model):
    def lookup(account: str) -> str:
        if account == "hush-missing":
            raise ValueError("hush-error")
        return "hush-result " * 300_000

    app.agent("hush-agent", instructions="hush-instructions", tools=[lookup])
    model.script(call("lookup", account="hush-missing"), call("lookup", account="hush-1"), "hush-answer")
    result = await app.ask("hush-goal", run_id="hush-id", owner="hush-owner", thread_id="hush-thread")
    assert result.answer == "hush-answer"

    handle = handle_of(daemon, "hush-id")
    await closed(handle)
    history = await handle.fetch_history()
    stored = b"".join(event.SerializeToString() for event in history.events) + handle.id.encode()
    assert activities(history).count("tool.call") == 2
    assert b"hush" not in stored
    assert len(stored) < 50_000


async def test_a_long_run_goes_on_in_a_new_history(daemon, app, model, monkeypatch):
    monkeypatch.setattr("kernovad.temporal.workflow._LONG_HISTORY", 40)
    made = []
    app.tool("count", execute=lambda: made.append(1))
    model.script(*(call("count") for _ in range(6)), "done")
    result = await app.ask("go")
    assert (result.answer, len(made), len(model.requests)) == ("done", 6, 7)

    handle = handle_of(daemon, result.run_id)
    await closed(handle)
    events = (await handle.fetch_history()).events
    assert events[0].workflow_execution_started_event_attributes.continued_execution_run_id
    assert len(events) < 80


@pytest.mark.parametrize("ending", ["cancelled", "failed"])
async def test_a_workflow_fails_with_its_run_and_a_retry_starts_another(daemon, app, kernel, model, ending):
    app.tool("pay", execute=lambda: "paid", requires_approval=True)
    model.default = then_report(call("pay"))
    asking = asyncio.create_task(app.ask("go", run_id="r", timeout_ms=60_000))
    await pending_approval(app)
    if ending == "cancelled":
        await kernel.runs.cancel("r")
    else:
        clock.jump(60_000)
    await asyncio.wait([asking])
    assert await closed(handle_of(daemon, "r")) == "FAILED"

    await kernel.runs.retry("r")
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert (await kernel.runs.wait("r")).output == {"answer": "paid"}
    assert await closed(handle_of(daemon, "r")) == "COMPLETED"


async def test_a_workflow_that_is_terminated_is_started_again_and_repeats_nothing(
    daemon, app, model, monkeypatch
):
    monkeypatch.setattr("kernovad.temporal.signaller._SILENCE_S", 0.1)
    paid, release = [], asyncio.Event()

    @app.tool
    async def pay() -> str:
        paid.append(1)
        await release.wait()
        return "paid"

    model.default = then_report(call("pay"))
    asking = asyncio.create_task(app.ask("go", run_id="r"))
    await eventually(lambda: paid)
    await handle_of(daemon, "r").terminate()
    release.set()
    assert ((await asking).answer, paid) == ("paid", [1])
