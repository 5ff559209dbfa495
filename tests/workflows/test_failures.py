import asyncio

import pytest
from aiohttp import web

from tests.support.model_server import call, tool_results
from tests.support.steps import condition, echo, statuses, step
from tests.support.waiting import pending_approval


def flaky(app, name, failures):
    calls = []

    def execute(_params):
        calls.append(name)
        if len(calls) <= failures:
            raise RuntimeError(f"failure {len(calls)}")
        return f"{name} done"

    app.tool(name, execute=execute)
    return calls


async def test_a_failure_stops_the_run_and_names_the_step(run, seen):
    instance = await run([echo("a"), {"id": "b", "action": "fail"}, echo("c")])
    assert (instance.workflow_status, seen) == ("failed", [{}, "fail"])
    assert statuses(instance) == {"a": "completed", "b": "failed", "c": "skipped"}
    assert instance.error.message.startswith("Step `b`: ") and "it broke" in instance.error.message


async def test_continue_goes_on_and_later_steps_can_see_the_error(run, seen):
    recover = echo("recover", code="{{steps.a.error.code}}", had="{{previous}}")
    steps = [
        {"id": "a", "action": "fail", "on_failure": "continue"},
        condition("check", "{{steps.a.status}}", [recover], equals="failed"),
    ]
    instance = await run(steps, {"n": 1})
    assert (instance.workflow_status, instance.output) == (
        "completed",
        {"code": "handler_failed", "had": {"n": 1}},
    )


@pytest.mark.parametrize(("failures", "status"), [(2, "completed"), (3, "failed")])
async def test_retry_is_bounded(app, run, failures, status):
    calls = flaky(app, "a", failures)
    instance = await run(
        [{"id": "a", "action": "a", "on_failure": "retry", "max_retries": 2, "retry_delay_ms": 1}]
    )
    assert (instance.workflow_status, len(calls), instance.steps[0].attempts) == (status, 3, 3)


async def test_retry_never_asks_again_after_a_denial(app, run):
    asked = []
    app.on_approval(lambda approval: asked.append(approval) or "deny")
    instance = await run([step("ask", "approval", on_failure="retry") | {"retry_delay_ms": 0}])
    assert (instance.error.code, len(asked)) == ("approval_denied", 1)


async def test_retry_never_repeats_a_call_whose_outcome_is_unknown(app, run):
    calls = []

    @app.tool(timeout_ms=200)
    async def charge() -> None:
        calls.append(1)
        await asyncio.Event().wait()

    app.on_approval(lambda _approval: "deny")
    instance = await run([{"id": "a", "action": "charge", "on_failure": "retry", "retry_delay_ms": 0}])
    assert (instance.error.code, calls) == ("outcome_unknown", [1])


async def test_run_retry_resumes_at_the_step_that_failed(app, run, end, kernel, seen):
    instance = await run([echo("a", n=1), {"id": "b", "action": "missing"}, echo("c", n=2)])
    assert "no tool or task handler named `missing`" in instance.error.message
    calls = flaky(app, "missing", 1)
    await kernel.runs.retry(instance.id)
    assert "failure 1" in (await end(instance.id)).steps[1].error.message
    await kernel.runs.retry(instance.id)
    assert set(statuses(await end(instance.id)).values()) == {"completed"}
    assert (seen, len(calls)) == ([{"n": 1}, {"n": 2}], 2)


async def test_run_retry_resumes_every_failed_branch_and_no_other_step(app, run, define, end, kernel):
    calls = {
        name: flaky(app, name, failures) for name, failures in zip("abcde", [9, 1, 0, 0, 1], strict=True)
    }
    a, b, c, d, e = ({"id": name, "action": name} for name in calls)
    inner = step("inner", "workflow", workflow_id=define([d, e]))
    steps = [
        step("optional", "parallel", "continue", branches=[a]),
        step("all", "parallel", branches=[b, c, inner]),
    ]
    instance = await run(steps)
    assert instance.error.data["step"] == "b"
    await kernel.runs.retry(instance.id)
    instance = await end(instance.id)
    assert (instance.error, instance.output) == (None, {"b": "b done", "c": "c done", "inner": "e done"})
    assert [len(made) for made in calls.values()] == [1, 2, 1, 1, 2]


async def test_run_retry_resumes_an_agent_without_repeating_its_tools(run, end, kernel, seen, model):
    model.script(call("echo", n=1), web.json_response({"error": {"message": "no"}}, status=400))
    model.default = lambda request: tool_results(request)[0]
    instance = await run([step("ask", "agent", goal="go")])
    assert instance.workflow_status == "failed"
    await kernel.runs.retry(instance.id)
    assert ((await end(instance.id)).output, seen) == ('{"n":1}', [{"n": 1}])


async def test_run_retry_puts_a_denied_approval_again(app, begin, end, kernel):
    run_id = await begin([step("ask", "approval")])
    await kernel.approvals.decide((await pending_approval(app)).id, "deny", reason="not today")
    assert "not today" in (await end(run_id)).error.message
    await kernel.runs.retry(run_id)
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert (await end(run_id)).workflow_status == "completed"


async def test_a_cancel_reaches_every_branch_and_can_be_undone(app, begin, end, kernel):
    branches = [step("ask", "approval"), step("work", "task", handler="later")]
    run_id = await begin([step("both", "parallel", branches=branches)])
    await kernel.runs.cancel(run_id)
    instance = await end(run_id)
    assert set(statuses(instance).values()) == {"cancelled"}
    assert (await kernel.runs.get(instance.steps[2].run_id)).status == "cancelled"
    assert (await kernel.approvals.list()).items == []

    app.task("later", lambda: "worked").on_approval(lambda _approval: "approve")
    await kernel.runs.retry(run_id)
    assert (await end(run_id)).output == {"ask": {}, "work": "worked"}
