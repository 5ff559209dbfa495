"""What a user's token reaches within its own owner: its app's agents, what is public, and its own answers."""

import json

import pytest

from kernova_client import Kernova, define_trigger, workflow
from kernovad import clock
from tests.support.gateway import bearer, fetch, gateway_url, new_token, post, raw_socket, runs_of, settled
from tests.support.model_server import call
from tests.support.waiting import eventually


@pytest.fixture
async def user(app):
    app.tool("look_up", execute=lambda _: "margin: 61%")
    await app.agent("helper", tools=["look_up"]).ready()
    async with raw_socket(app, await new_token(app, "user", owner="ada", app="test")) as socket:
        yield socket


async def test_an_apps_user_never_reaches_the_built_in_assistant(app, user, model):
    for method, params in {
        "intent.ask": {"goal": "Hi"},
        "intent.plan": {"goal": "Hi"},
        "thread.send": {"threadId": "t", "content": "Hi"},
    }.items():
        assert await user.refusal(method, agent="assistant", **params) == "not_found"
    async with raw_socket(app, await new_token(app, "user", owner="ada", app="empty")) as other:
        assert await other.refusal("intent.ask", goal="Hi") == "not_found"
    headers = bearer(await new_token(app, "user", owner="ada", app="test"))
    _, listed = await fetch("GET", await gateway_url(app) + "/v1/models", headers=headers)
    assert [each["id"] for each in listed["data"]] == ["helper"]
    assert model.requests == []


async def test_a_user_of_no_app_gets_the_assistant_with_harmless_tools_only(app, user, model):
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as anyone:
        await anyone.call("intent.ask", goal="Hi", agent="assistant", app="test")
    offered = {each["function"]["name"] for each in model.requests[0]["tools"]}
    assert offered == {"date-time", "json-parse", "math-eval", "regex-match"}


async def test_a_user_starts_only_what_is_public(app, daemon, user):
    steps = [{"id": "one", "action": "look_up", "input": {}}]
    app.workflow(workflow("private", steps)).workflow(workflow("open", steps, public=True, output="Done."))
    await app.task("survey", lambda _: "Thanks.", public=True).ready()
    async with Kernova.create(url=daemon.url, name="billing") as billing:
        await billing.task("pay_back", lambda _: "Paid.").ready()
        for handler in ("pay_back", "undefined"):
            assert await user.refusal("task.enqueue", handler=handler) == "forbidden"
        for id in ("private", "undefined"):
            assert await user.refusal("workflow.start", id=id) == "forbidden"
        task = await user.call("task.enqueue", handler="survey")
        assert (await user.call("run.wait", **task))["output"] == "Thanks."
        ran = await user.call("workflow.run", id="open")
        seen = [ran, await user.call("run.get", runId=ran["id"]), await user.call("event.list")]
        assert ran["output"] == "Done." and "margin" not in json.dumps(seen)

        await billing.task("survey", lambda _: "Not for users.").ready()
        assert await user.refusal("task.enqueue", handler="survey") == "forbidden"


async def test_a_user_neither_reads_nor_cancels_the_operators_run_for_its_owner(app, kernel, user, model):
    app.tool("freeze", execute=lambda _: "Frozen.", requires_approval=True).agent("fraud", tools=["freeze"])
    await app.add(define_trigger("check", "order.placed", agent="fraud", goal="Suspect fraud")).ready()
    model.default = call("freeze")
    await kernel.events.publish("order.placed", owner="ada")

    async def approvals():
        return (await kernel.approvals.list()).items

    await eventually(approvals)
    (run,) = await runs_of(app, "ask")
    assert run.owner == "ada"
    for method in ("run.get", "run.wait", "run.cancel", "run.retry", "run.follow", "intent.result"):
        assert await user.refusal(method, runId=run.run_id) == "not_found"
    lists = [await user.call(each) for each in ("run.list", "approval.list", "journal.list")]
    assert [each["items"] for each in lists] == [[], [], []]
    assert await user.call("journal.search", query="fraud") == []
    assert [each["type"] for each in (await user.call("event.list"))["items"]] == ["order.placed"]


async def test_a_user_sees_the_answer_of_its_run_and_no_tools_arguments_or_results(app, user, model):
    model.default = lambda request: (
        "It is $10." if request["messages"][-1]["role"] == "tool" else call("look_up", sku="internal-7")
    )
    await user.call("event.subscribe", after=0)
    run = {"runId": (await user.call("intent.submit", goal="Price?", threadId="t"))["runId"]}
    await settled(app)
    seen = {name: await user.call(name, **run) for name in ("run.follow", "run.get", "intent.result")}
    for name in ("thread.messages", "thread.getContext", "thread.follow"):
        seen[name] = await user.call(name, threadId="t")
    seen["event.list"] = await user.call("event.list")
    assert all("It is $10." in json.dumps(each) for each in seen.values())
    everything = json.dumps([seen, user.inbox, await user.call("journal.list")])
    assert "look_up" in everything and "margin" not in everything and "internal-7" not in everything


async def test_a_new_token_reads_its_predecessors_runs_but_another_apps_does_not(app, user):
    run_id = (await user.call("intent.ask", goal="Hi"))["runId"]
    for name, refusal in (("test", None), ("other", "not_found")):
        async with raw_socket(app, await new_token(app, "user", owner="ada", app=name)) as next:
            assert await next.refusal("run.get", runId=run_id) == refusal
            assert len((await next.call("run.list"))["items"]) == (refusal is None)


async def test_a_token_expires_and_its_connections_close(app):
    token = await new_token(app, "user", owner="ada", ttl_ms=60_000)
    async with raw_socket(app, token) as user:
        await user.call("ping")
        clock.jump(60_000)
        await user.socket.wait_closed()
    status, body = await fetch("GET", await gateway_url(app) + "/v1/models", headers=bearer(token))
    assert status == 401 and "expired" in body["error"]["message"]


async def test_an_admins_token_on_v1_has_an_owner_of_its_own(app, kernel, model):
    await kernel.memory.remember(content="The safe's code is 4711")
    created = await kernel.gateway.create_token(role="admin")
    chat = {"model": "assistant", "messages": [{"role": "user", "content": "What is the safe's code?"}]}
    await post(await gateway_url(app) + "/v1/chat/completions", json=chat, headers=bearer(created.token))
    assert "4711" not in json.dumps(model.requests[0])
    assert [run.owner for run in await runs_of(app, "ask")] == [f"token:{created.id}"]
