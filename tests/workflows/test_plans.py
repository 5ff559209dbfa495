import asyncio
import json

import pytest
from aiohttp import web

from kernova_client import InvalidParams
from kernova_client.mock import mock_model
from tests.support.model_server import call
from tests.support.waiting import eventually, pending_approval, run_in_status


def plan(*descriptions):
    return json.dumps({"steps": [{"description": each} for each in descriptions]})


def refusal(_request):
    return web.json_response({"error": {"message": "not that"}}, status=400)


def goal(request):
    return request["messages"][-1]["content"]


async def test_steps_run_in_order_and_each_sees_the_earlier_results(app, kernel, model):
    model.script(
        plan("Back up", "Migrate {{input.x}}", "Verify"), "saved b.sql", "{{steps.1.output}}", "fine"
    )
    result = await app.plan("Move the database")

    assert (result.success, result.summary) == (True, "Plan completed: 3/3 steps executed")
    assert [(step.description, step.status, step.result) for step in result.data.steps] == [
        ("Back up", "completed", "saved b.sql"),
        ("Migrate {{input.x}}", "completed", "{{steps.1.output}}"),
        ("Verify", "completed", "fine"),
    ]
    assert (result.usage.model_calls, len(result.evidence.sources), result.evidence.confidence) == (4, 3, 1)
    assert "at most 10 steps" in model.requests[0]["messages"][0]["content"]
    last = goal(model.requests[3])
    assert all(
        text in last for text in ("Move the database", "saved b.sql", "{{input.x}}", "{{steps.1.output}}")
    )
    assert last.endswith("Verify")
    completed = await kernel.events.list(pattern="intent.plan.step.completed")
    assert [event.data["step"] for event in completed.items] == ["1", "2", "3"]


async def test_a_plan_that_is_too_long_is_written_again_and_never_cut(app, model):
    model.script(plan("a", "b", "c"), f"Here it is:\n```json\n{plan('a', 'b and c')}\n```")
    result = await app.plan("go", max_steps=2)
    assert [step.description for step in result.data.steps] == ["a", "b and c"]
    assert "has 3 steps" in goal(model.requests[1])


async def test_a_bare_list_of_steps_is_a_plan(app, model):
    model.script('["a", {"description": "b", "why": "because"}]')
    assert [step.description for step in (await app.plan("go")).data.steps] == ["a", "b"]


async def test_a_model_that_cannot_plan_fails_after_a_few_attempts(app, model):
    model.script("No.", '{"steps": []}', '{"steps": [{"description": "a')
    result = await app.plan("go")
    assert (result.success, result.error.code, result.data.steps) == (False, "invalid_plan", [])
    assert len(model.requests) == 3


async def test_a_failed_step_stops_the_plan_which_can_be_resumed(app, kernel, model):
    model.script(plan("a", "b", "c"), "did a", refusal)
    result = await app.plan("go", run_id="p")
    assert [step.status for step in result.data.steps] == ["completed", "failed", "skipped"]
    assert not result.success and result.summary.startswith("Plan failed: 1/3 steps executed. Step `2`")

    await kernel.runs.retry("p")
    assert ((await app.plan("go", run_id="p")).success, len(model.requests)) == (True, 5)


@pytest.mark.parametrize(
    "settings", [{"planning": {"max_steps": 2, "model": "openai/planner", "on_failure": "continue"}}]
)
async def test_the_planning_setting(app, model):
    model.script(plan("a", "b"), refusal)
    result = await app.plan("go")
    assert (result.success, [step.status for step in result.data.steps]) == (False, ["failed", "completed"])
    assert [request["model"] for request in model.requests] == ["planner", "scripted", "scripted"]
    assert "at most 2 steps" in model.requests[0]["messages"][0]["content"]
    assert "not that" in goal(model.requests[2])


async def test_the_planner_shares_the_steps_among_the_apps_agents(app, model):
    app.agent("writer", instructions="You write.").agent(
        "editor", instructions="You edit.", tools=["date-time"]
    )
    steps = [{"description": "a", "agent": "editor"}, {"description": "b", "agent": "nobody"}]
    model.script(json.dumps({"steps": steps}))
    assert [step.agent for step in (await app.plan("go")).data.steps] == ["editor", "writer"]
    assert "`editor`: You edit.\nIts tools: date-time." in model.requests[0]["messages"][0]["content"]
    assert "You edit." in model.requests[1]["messages"][0]["content"]


async def test_a_plan_takes_a_mock_model(app):
    mock = mock_model(response=plan("a"), handlers={"Now do step 1": "done"})
    assert (await app.plan("go", model=mock)).data.steps[0].result == "done"


async def test_a_plan_carries_on_after_a_restart(daemon, app, kernel, model):
    effects = []
    app.tool("wipe", execute=lambda _params: effects.append("wiped"), requires_approval=True)
    model.script(plan("a", "b"), "did a", call("wipe"), "did b")
    planning = asyncio.create_task(app.plan("go"))
    approval = await pending_approval(app)
    await daemon.restart()
    await kernel.approvals.decide(approval.id, "approve")
    assert ((await planning).success, effects, len(model.requests)) == (True, ["wiped"], 4)


async def test_cancelling_the_call_cancels_the_plan(app, model):
    model.script(plan("a"), lambda _request: asyncio.Event().wait())
    planning = asyncio.create_task(app.plan("go", run_id="p"))
    await eventually(lambda: len(model.requests) == 2)
    planning.cancel()
    assert (await run_in_status(app, "p", "cancelled")).kind == "plan"


async def test_bad_input_is_refused_before_any_model_call(app, model):
    for text, options in (" ", {}), ("go", {"max_steps": 0}), ("go", {"steps": 3}):
        with pytest.raises(InvalidParams):
            await app.plan(text, **options)
    assert model.requests == []
