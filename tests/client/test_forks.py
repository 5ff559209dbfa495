import json

import pytest
from aiohttp import web

from kernova_client import Conflict, Middleware, NotFound
from tests.support.daemons import cli
from tests.support.model_server import call, calls, then_report, tool_results
from tests.support.waiting import eventually


@pytest.fixture
async def paid(app, model):
    """An agent that looks an order up, refunds it, and then says with which model it answers."""
    paid = []

    def reply(request):
        steps = [call("lookup"), call("refund"), f"{request['model']} is done."]
        return steps[len(tool_results(request))]

    model.default = reply
    app.tool("lookup", execute=lambda: "An anvil.", idempotent=True)
    app.tool("refund", execute=lambda: paid.append(1) or "Paid.")
    app.agent("support", instructions="Be curt.", tools=["lookup", "refund"])
    return paid


async def pending(kernel):
    async def first():
        return next(iter((await kernel.approvals.list()).items), None)

    return await eventually(first)


@pytest.mark.parametrize("middleware", [[], [Middleware()]])
async def test_the_steps_before_the_fork_are_not_made_or_paid_for_again(app, kernel, model, paid, middleware):
    app.agent("support", instructions="Be curt.", tools=["lookup", "refund"], middleware=middleware)
    original = await app.ask("Refund.", owner="ann")
    forked = await kernel.runs.fork(
        original.run_id, at="model:2", model="openai/other", instructions="Be kind."
    )
    result = await app.get_run(forked.run_id).result()

    assert (result.answer, result.usage.model_calls, result.intent.owner, paid) == (
        "other is done.",
        1,
        "ann",
        [1],
    )
    before, after = model.requests[2]["messages"], model.requests[3]["messages"]
    assert (before[0]["content"], after[0]["content"], after[1:]) == ("Be curt.", "Be kind.", before[1:])
    assert (await kernel.runs.prompt(forked.run_id, "model:2")).messages[0].content == "Be kind."


@pytest.mark.parametrize("at", ["model:0", "tool:1:0"])
@pytest.mark.parametrize(("decision", "payments"), [("approve", 2), ("deny", 1)])
async def test_a_side_effect_is_repeated_only_if_that_is_approved(app, kernel, paid, at, decision, payments):
    forked = await kernel.runs.fork((await app.ask("Refund.")).run_id, at=at)
    approval = await pending(kernel)
    assert (approval.tool, approval.reason, paid) == ("refund", "forked", [1])
    await kernel.approvals.decide(approval.id, decision)
    assert ((await app.get_run(forked.run_id).result()).success, len(paid)) == (True, payments)


@pytest.mark.parametrize("settings", [{"built_in_tools": {"enabled": ["notify"]}}])
async def test_so_is_one_in_kernovas_own_database(app, kernel, model):
    model.default = then_report(call("notify", message="Refunded."))
    forked = await kernel.runs.fork((await app.ask("Tell them.")).run_id)
    await kernel.approvals.decide((await pending(kernel)).id, "deny")
    await kernel.runs.wait(forked.run_id)
    assert len((await kernel.events.list(pattern="notification")).items) == 1


async def test_a_dry_fork_asks_nobody(app, kernel, paid):
    forked = await kernel.runs.fork((await app.ask("Refund.")).run_id, dry_run=True)
    assert ((await app.get_run(forked.run_id).result()).success, paid) == (True, [1])


@pytest.mark.parametrize("is_code", [False, True])
async def test_nor_does_a_member_of_its_team_repeat_one(app, kernel, model, paid, is_code):
    member = model.default
    model.default = lambda request: (
        member(request)
        if "Lead." not in request["messages"][0]["content"]
        else "Done."
        if tool_results(request)
        else call("delegate_to_support", task="Refund.")
    )
    if is_code:
        app.agent("support", execute=lambda intent, ctx: ctx.step("pay", paid.append, 1))
    app.agent("lead", instructions="Lead.", tools=[], team=["support"])
    forked = await kernel.runs.fork((await app.ask("Go.", agent="lead")).run_id)
    await kernel.approvals.decide((await pending(kernel)).id, "deny")
    assert ((await app.get_run(forked.run_id).result()).answer, paid) == ("Done.", [1])


async def test_an_approved_call_is_replayed_and_a_waiting_one_is_asked_anew(app, kernel, model):
    ran = []
    app.tool("pay", execute=lambda params: ran.append(params["n"]), requires_approval=lambda n: n < 2)
    model.script(calls(*(("pay", {"n": n}) for n in range(3))))
    original = await app.submit("Pay.")

    async def approvals(count):
        return len(items := (await kernel.approvals.list()).items) == count and items

    first = min(await eventually(lambda: approvals(2)), key=lambda each: each.arguments["n"])
    await kernel.approvals.decide(first.id, "approve")
    await eventually(lambda: len(ran) == 2)
    await eventually(lambda: not app._handlers._calls)
    forked = await kernel.runs.fork(original.run_id, at="tool:0:2")
    asked = [
        each.arguments["n"] for each in await eventually(lambda: approvals(3)) if each.run_id == forked.run_id
    ]
    assert (sorted(asked), sorted(ran)) == ([1, 2], [0, 2])


@pytest.mark.parametrize("entry", ["ask", "send"])
async def test_it_sees_the_thread_as_the_original_did_and_leaves_it_alone(app, kernel, model, entry):
    thread = app.thread("t")
    await thread.ask("First.")
    original = await getattr(thread, entry)("Second.")
    await kernel.runs.wait(original.run_id)
    await thread.ask("Third.")
    history = await thread.messages()

    forked = await kernel.runs.fork(original.run_id)
    again = await kernel.runs.fork((await kernel.runs.wait(forked.run_id)).run_id)
    await kernel.runs.wait(again.run_id)
    assert [each["messages"] for each in model.requests[3:]] == [model.requests[1]["messages"]] * 2
    assert await thread.messages() == history


async def test_a_failed_run_is_forked_onto_a_model_that_works(app, kernel, model):
    model.script(web.json_response({"error": {"message": "Out of order."}}, status=400))
    failed = await app.ask("Hi.")
    forked = await kernel.runs.fork(failed.run_id, model="openai/other")
    assert (failed.success, (await app.get_run(forked.run_id).result()).answer) == (False, "ok")


async def test_what_cannot_be_forked_is_named(app, kernel, paid):
    with pytest.raises(NotFound, match=r"no step `model:7`.*model:0, tool:0:0"):
        await kernel.runs.fork((await app.ask("Refund.")).run_id, at="model:7")
    with pytest.raises(Conflict, match="own middleware"):
        await kernel.runs.fork((await app.ask("Refund.", middleware=[Middleware()])).run_id)
    with pytest.raises(Conflict, match="is a task"):
        await kernel.runs.fork(await app.enqueue("job"))


async def test_runs_are_listed_by_thread_and_by_metadata(app, kernel):
    tagged = {"ticket": 7, "a.b": "x'y", "urgent": True, "tags": ["a"]}
    one = await app.ask("One.", thread_id="t", metadata=tagged)
    two = await app.ask("Two.", thread_id="t", metadata={"ticket": "7", "urgent": 1})
    await app.ask("Three.", thread_id="u")

    async def found(**filters):
        return [run.run_id for run in (await kernel.runs.list(**filters)).items]

    assert await found(thread_id="t") == [two.run_id, one.run_id]
    for name, value in tagged.items():
        assert await found(metadata={name: value}) == [one.run_id]
    assert await found(metadata={"ticket": 7, "urgent": False}) == []


async def test_the_command_line_finds_a_run_and_forks_it(app, daemon, paid):
    original = await app.ask("Refund.", thread_id="t", metadata={"ticket": 7})
    _, listed, _ = await cli(
        "runs", "list", "--thread", "t", "--metadata", '{"ticket": 7}', "--json", "--url", daemon.url
    )
    assert [run["runId"] for run in json.loads(listed)["items"]] == [original.run_id]
    code, out, _ = await cli(
        "runs", "fork", original.run_id, "--at", "model:2", "--model", "openai/other", "--url", daemon.url
    )
    assert (code, "other is done." in out) == (0, True)


async def test_removing_a_thread_erases_its_forks_too(app, kernel):
    forked = await kernel.runs.fork((await app.thread("t").ask("My secret.")).run_id)
    assert (await kernel.runs.wait(forked.run_id)).input["goal"] == "My secret."
    await kernel.threads.remove("t")
    assert "My secret." not in repr(await kernel.runs.get(forked.run_id))
