import asyncio

import pytest

from kernova_client.workflows import workflow
from kernovad import clock
from tests.support.model_server import call, then_report
from tests.support.steps import condition, echo, statuses, step
from tests.support.waiting import eventually, pending_approval


def goal(request):
    return request["messages"][-1]["content"]


async def test_the_sdks_typed_shape_runs_as_it_is_written(app, model):
    @app.tool("send-welcome-email")
    def welcome(email: str) -> str:
        return f"sent to {email}"

    @app.tool("create-workspace")
    def create(userId: str) -> dict:
        return {"workspace": f"ws-{userId}"}

    app.agent("other").agent("notifier", instructions="You notify.")
    onboarding = workflow(
        "User Onboarding",
        [
            {"id": "welcome", "name": "Welcome", "type": "tool", "config": {"toolId": "send-welcome-email"}},
            {"id": "setup", "type": "tool", "config": {"toolId": "create-workspace"}, "onFailure": "stop"},
            {
                "id": "notify",
                "type": "agent",
                "config": {"agentId": "notifier", "input": {"goal": "Tell them"}},
            },
        ],
    )
    assert app.workflow(onboarding) is app
    instance = await app.run_workflow(onboarding.id, {"userId": "u1", "email": "a@example.com"})

    assert (instance.workflow_status, instance.output, instance.usage.model_calls) == ("completed", "ok", 1)
    assert [each.output for each in instance.steps] == ["sent to a@example.com", {"workspace": "ws-u1"}, "ok"]
    assert "You notify." in model.requests[0]["messages"][0]["content"]
    assert goal(model.requests[0]).startswith("Tell them") and '{"workspace":"ws-u1"}' in goal(
        model.requests[0]
    )


async def test_actions_name_tools_or_task_handlers_and_follow_their_links(app, run):
    app.tool("double", execute=lambda params: {"n": params["n"] * 2})
    app.task("add-one", lambda payload: {"n": payload["n"] + 1})
    steps = [
        {"id": "first", "action": "double", "next": "second"},
        {"id": "last", "action": "double"},
        {"id": "second", "action": "add-one", "next": "last"},
    ]
    instance = await run(steps, {"n": 5})
    assert (instance.output, [each.attempts for each in instance.steps]) == ({"n": 22}, [1, 1, 1])


async def test_references_keep_their_type_alone_and_are_text_within_text(run, seen):
    steps = [
        echo("a", items="{{input.items}}", n="{{ input.items.1 }}"),
        echo("b", text="{{steps.a.output.items}} then {{previous.n}}{{input.none?}}", none="{{input.none?}}"),
        echo("c", literal=r"\{{input.items}}", nested=[{"status": "{{steps.a.status}}"}]),
    ]
    instance = await run(steps, {"items": ["x", 7]}, output={"n": "{{steps.a.output.n}}"})
    assert seen == [
        {"items": ["x", 7], "n": 7},
        {"text": '["x",7] then 7', "none": None},
        {"literal": "{{input.items}}", "nested": [{"status": "completed"}]},
    ]
    assert instance.output == {"n": 7}


async def test_text_from_an_input_or_an_output_is_never_expanded_again(run, define, seen, model):
    text = r"{{input.secret}} \{{ \1 {0} ${HOME}"
    inner = define([echo("inner", text="{{input.text}}")])
    steps = [
        echo("a", text="{{input.text}}"),
        {"id": "b", "action": "echo"},
        step("c", "workflow", workflow_id=inner),
        step("d", "agent", goal="Say: {{previous.text}}"),
    ]
    await run(steps, {"text": text, "secret": "s3"})
    assert (seen, goal(model.requests[0])) == ([{"text": text}] * 3, f"Say: {text}")


async def test_a_missing_value_fails_the_step_and_says_what_is_there(run, seen):
    instance = await run([echo("a", to="{{input.user.emial}}")], {"user": {"email": "e"}})
    assert (instance.error.code, instance.error.data["step"], seen) == ("bad_reference", "a", [])
    assert "`input.user` has email" in instance.error.message


@pytest.mark.parametrize(
    ("value", "tests", "holds"),
    [
        ("yes", {}, True),
        ([], {}, False),
        (1, {"equals": True}, False),
        (None, {"equals": None}, True),
        ("a", {"not_equals": "b"}, True),
        (5, {"greater_than": 1, "less_than": 5}, False),
        (5, {"at_least": 5, "at_most": 5.0}, True),
        ("the word", {"contains": "word"}, True),
        (2, {"one_of": [1, 3]}, False),
    ],
)
async def test_a_condition_takes_one_way(run, seen, value, tests, holds):
    check = condition("check", "{{input.v}}", [echo("yes", way=True)], [echo("no", way=False)], **tests)
    instance = await run([check, {"id": "after", "action": "echo"}], {"v": value})
    assert seen == [{"way": holds}] * 2
    assert statuses(instance)["no" if holds else "yes"] == "skipped"


async def test_a_condition_does_not_guess_at_a_number_in_text(run, seen):
    instance = await run([condition("check", "{{input.v}}", [echo("yes")], greater_than=9)], {"v": "1,000"})
    assert instance.error.message == 'Step `check`: `greater_than` cannot compare "1,000" with 9.'


async def test_a_condition_can_loop_back_until_it_holds(app, run):
    app.tool("count", execute=lambda params: {"n": params["n"] + 1})
    steps = [
        {"id": "count", "action": "count"},
        condition("enough", "{{previous.n}}", "end", "count", at_least=4),
    ]
    instance = await run(steps, {"n": 0})
    assert (instance.output, instance.steps[0].attempts) == ({"n": 4}, 4)


async def test_a_loop_that_never_ends_is_stopped(run, monkeypatch):
    monkeypatch.setattr("kernovad.workflows.programs._MAX_VISITS", 5)
    instance = await run([condition("again", True, "again")])
    assert (instance.error.code, instance.steps[0].attempts) == ("chain_limit", 5)


async def test_branches_run_together_and_see_nothing_of_each_other(app, run, seen):
    both = asyncio.Barrier(2)

    @app.tool
    async def meet(name: str) -> str:
        await both.wait()
        return name

    left = [
        {"id": "l1", "action": "meet", "input": {"name": "L"}},
        step("rest", "delay", delay_ms=50),
        echo("l2", other="{{steps.r.output?}}"),
    ]
    right = {"id": "r", "action": "meet", "input": {"name": "R"}}
    instance = await run(
        [step("both", "parallel", branches=[left, right]), echo("z", l1="{{steps.l1.output}}")]
    )
    assert (instance.steps[0].output, instance.output) == ({"l2": {"other": None}, "r": "R"}, {"l1": "L"})


async def test_a_delay_lasts_its_time(begin, end, kernel, seen):
    steps = [step("rest", "delay", delay_ms="{{input.ms}}"), {"id": "after", "action": "echo"}]
    run_id = await begin(steps, {"ms": 3_600_000})
    clock.jump(3_500_000)
    assert statuses(await kernel.workflows.get(run_id)) == {"rest": "running", "after": "pending"}
    clock.jump(100_000)
    assert (await end(run_id)).output == {"ms": 3_600_000}


async def test_an_approver_is_shown_the_input_and_can_change_it(app, begin, end, kernel, seen):
    steps = [step("sign-off", "approval", message="Pay {{input.sum}}?"), {"id": "pay", "action": "echo"}]
    run_id = await begin(steps, {"sum": 90})
    approval = await pending_approval(app)
    assert (approval.message, approval.tool, approval.arguments, seen) == (
        "Pay 90?",
        "sign-off",
        {"sum": 90},
        [],
    )
    await kernel.approvals.decide(approval.id, "approve", arguments={"sum": 80})
    assert (await end(run_id)).output == {"sum": 80}


async def test_an_approval_that_expires_fails_its_step(begin, end, seen):
    run_id = await begin([step("sign-off", "approval", timeout_ms=60_000), echo("pay")])
    clock.jump(60_000)
    error = (await end(run_id)).error
    assert (error.code, error.data["status"], seen) == ("approval_denied", "expired", [])


async def test_a_tool_step_needs_the_approval_that_its_tool_does(app, begin, end, kernel):
    app.tool("wipe", execute=lambda _params: "wiped", requires_approval=True)
    run_id = await begin([step("wipe", "tool", tool_id="wipe")])
    await kernel.approvals.decide((await pending_approval(app)).id, "approve")
    assert (await end(run_id)).output == "wiped"


@pytest.mark.parametrize("settings", [{"tool_policy": {"deny": ["echo"]}}])
async def test_a_tool_step_obeys_the_policy(run, seen):
    assert ((await run([echo("a")])).error.code, seen) == ("tool_denied", [])


async def test_a_task_step_waits_for_its_handler(app, begin, end):
    run_id = await begin([step("later", "task", handler="later", input=["{{input.n}}"])], {"n": 1})
    app.task("later", lambda payload: [*payload, 2])
    assert (await end(run_id)).output == [1, 2]


async def test_another_apps_agent_keeps_its_own_tools(daemon, app, run, model):
    model.default = then_report(call("whose"))
    app.tool("whose", execute=lambda _params: "mine")
    async with type(app).create(url=daemon.url, name="other") as other:
        await other.tool("whose", execute=lambda _params: "theirs").agent("expert").ready()
        assert (await run([step("ask", "agent", agent_id="expert", goal="go")])).output == "theirs"


async def test_a_step_has_a_time_limit(begin, end):
    run_id = await begin([step("never", "task", handler="nobody", timeout_ms=60_000)])
    clock.jump(60_000)
    assert (await end(run_id)).error.code == "timeout"


async def test_a_workflow_that_runs_itself_stops_at_the_depth_limit(app):
    app.add(workflow("again", [step("inner", "workflow", workflow_id="again")]))
    assert (await app.run_workflow("again")).error.code == "chain_limit"


async def test_a_run_keeps_the_definition_that_it_started_with(app, begin, end, kernel, seen):
    run_id = await begin([step("rest", "delay", delay_ms=60_000), echo("say", version=1)])
    await app.workflow({"id": "flow0", "steps": [echo("other", version=2)]}).ready()
    await kernel.workflows.remove("flow0")
    clock.jump(60_000)
    assert (await end(run_id)).output == {"version": 1}


async def test_every_change_is_an_event(run, kernel, seen):
    instance = await run([{"id": "a", "action": "fail", "on_failure": "continue"}, echo("b")])
    events = (await kernel.events.list(run_id=instance.id)).items
    assert [(event.type.removeprefix("workflow."), event.data.get("step")) for event in events] == [
        ("started", None),
        ("step.started", "a"),
        ("step.failed", "a"),
        ("step.started", "b"),
        ("step.completed", "b"),
        ("completed", None),
    ]


async def test_a_schedule_and_a_trigger_start_workflows(app, define, kernel, seen):
    app.schedule("soon", 60_000, workflow=define([echo("a", by="schedule")]))
    on_order = define([{"id": "a", "action": "echo"}, echo("b", type="{{event.type}}")])
    app.trigger("orders", "order.*", workflow=on_order)
    await kernel.events.publish("order.placed", {"order": 7})
    await eventually(lambda: len(seen) == 2)
    clock.jump(60_000)
    await eventually(lambda: len(seen) == 3)
    assert seen == [{"order": 7}, {"type": "order.placed"}, {"by": "schedule"}]


@pytest.mark.parametrize(
    ("value", "tests", "holds"),
    [
        ("false", {}, False),
        ("0", {}, False),
        ("True", {"equals": True}, True),
        ("250", {"greater_than": 100}, True),
        ("90", {"less_than": "100"}, True),
        ("2", {"one_of": [1, 2]}, True),
        ("007", {"equals": "7"}, False),
    ],
)
async def test_a_condition_reads_the_text_of_a_form_as_it_is_meant(run, value, tests, holds):
    test = condition("test", "{{input.value}}", [step("wait", "delay", delay_ms=0)], **tests)
    assert (await run([test], {"value": value})).steps[0].output is holds
