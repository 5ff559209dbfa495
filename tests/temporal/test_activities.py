"""What Temporal is shown, and what it is not."""

import asyncio

import pytest
from temporalio.api.workflowservice.v1 import DescribeActivityExecutionRequest

from kernova_client.errors import ConfigError
from kernovad.engine import backend
from tests.support.model_server import call, then_report
from tests.support.samples import pdf
from tests.support.temporal import dispatcher_of, listed, needs_temporal
from tests.support.waiting import eventually, pending_approval

pytestmark = needs_temporal

only_on_workers = pytest.mark.parametrize("engine", [{"model_slots": 0}])


async def test_work_that_stays_at_home_starts_no_activity(daemon, app, kernel, model, monkeypatch):
    started = []
    monkeypatch.setattr(dispatcher_of(daemon).client, "start_activity", lambda *job, **_: started.append(job))
    app.tool("pay", execute=lambda: "paid")
    model.default = then_report(call("pay"))
    # There are more of them than the daemon has slots.
    results = await asyncio.gather(*(app.ask("go") for _ in range(70)))
    await kernel.rag.ingest(data=pdf("Welcome aboard"), source="ship.pdf")
    assert ({result.answer for result in results}, started) == ({"paid"}, [])


@only_on_workers
async def test_nothing_that_a_user_or_a_model_wrote_reaches_temporal(daemon, app, kernel, model, workers):
    def lookup(account: str) -> str:
        return "hush-result " * 300_000

    async def stored(activity):
        question = DescribeActivityExecutionRequest(
            namespace="default", activity_id=activity.activity_id, include_input=True, include_outcome=True
        )
        answer = await dispatcher_of(daemon).client.workflow_service.describe_activity_execution(question)
        return answer.SerializeToString()

    await (await workers(app)).start()
    app.agent("hush-agent", instructions="hush-instructions", tools=[lookup])
    model.script(call("lookup", account="hush-1"), "hush-answer")
    result = await app.ask("hush-goal", run_id="hush-id", owner="hush-owner", thread_id="hush-thread")
    assert result.answer == "hush-answer"
    unnamed = await app.ask("hush-goal")
    await kernel.rag.ingest(data=pdf(*["hush-page " * 9] * 25), source="hush.pdf")

    moved = await listed(daemon, len(model.requests), "Completed")
    moved += await listed(daemon, 2, "Completed", "compute")
    assert {each.activity_type for each in moved} == {"model.request", "document.read", "memory.embed"}
    everything = b"".join([await stored(each) for each in moved])
    assert b"hush" not in everything
    assert unnamed.run_id.encode() in everything
    assert len(everything) < 10_000


@only_on_workers
async def test_an_activity_ends_with_its_job_and_is_started_again_if_it_ends_first(
    daemon, app, kernel, monkeypatch
):
    monkeypatch.setattr("kernovad.temporal.dispatcher._REPUBLISH_S", 0.1)
    run = await app.submit("go")
    [activity] = await listed(daemon, 1, "Running")
    await dispatcher_of(daemon).client.get_activity_handle(activity.activity_id).terminate()
    await listed(daemon, 1, "Terminated")
    await listed(daemon, 1, "Running")

    await kernel.runs.cancel(run.run_id)
    await listed(daemon, 2, "Terminated")


@only_on_workers
async def test_a_worker_that_does_not_poll_is_reported_but_not_while_it_may_be_starting(daemon, app):
    dispatcher = dispatcher_of(daemon)
    with dispatcher.counting_worker(4):
        await app.submit("go")
        await eventually(lambda: dispatcher.models.jobs)
        assert await dispatcher._diagnose() is None
        (job,) = dispatcher.models.jobs.values()
        job.opened_at -= 60
        dispatcher._able_to_poll_since -= 60
        assert "engine.address" in await dispatcher._diagnose()
        dispatcher._set_reachable(False)
        assert await dispatcher._diagnose() is None
        dispatcher._able_to_poll_since -= 60
    with dispatcher.counting_worker(4):
        assert await dispatcher._diagnose() is None


async def test_the_workflows_of_release_0_1_0_are_ended_and_their_runs_finish(
    daemon, app, model, monkeypatch
):
    monkeypatch.setattr("kernovad.temporal.old_workflows._LAG_S", 1)
    app.tool("pay", execute=lambda: "paid", requires_approval=True)
    model.default = then_report(call("pay"))
    run, approval = await app.submit("go"), await pending_approval(app)
    client, queue = dispatcher_of(daemon).client, dispatcher_of(daemon).prefix
    ours, anothers = [
        await client.start_workflow("kernova.run", id=f"{name}/{run.run_id}", task_queue=name)
        for name in (queue, "kernova-another")
    ]
    await daemon.core.store.write(lambda tx: tx.execute("UPDATE engine SET backend = 'temporal'"))

    daemon.settings["engine"]["backend"] = "sqlite"
    with pytest.raises(ConfigError, match=r"--set engine\.backend=temporal"):
        await daemon.restart()
    daemon.settings["engine"]["backend"] = "temporal"
    await daemon.start()
    await eventually(lambda: not backend.may_have_workflows(daemon.core.store.reader))
    assert [(await each.describe()).status.name for each in (ours, anothers)] == ["TERMINATED", "RUNNING"]
    await app.get_kernel().approvals.decide(approval.id, "approve")
    assert (await run.result()).answer == "paid"
