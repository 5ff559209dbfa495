"""Every method, called with a user's token. Ada has the token; Bob has the same kinds of data as she has."""

import hashlib
import json
from base64 import b64encode
from functools import partial
from types import SimpleNamespace

import pytest

from kernova_client import Forbidden, Kernova, Process
from kernova_client.protocol import method_table
from kernova_client.protocol.base import Starting, run_id_for
from kernova_client.protocol.daemon import Notice
from kernovad.engine import RunOptions
from kernovad.processes.applets import start_applet
from tests.support.gateway import gateway_url, new_token, raw_socket
from tests.support.model_server import call
from tests.support.raw import RawClient
from tests.support.waiting import eventually

METHODS = method_table()
USER_METHODS = [name for name, method in METHODS.items() if method.role == "user"]


def case(params=lambda data: {}, shows=None):
    """The parameters that aim a method at one owner's data, and what the reply must show of that data."""
    return SimpleNamespace(params=params, shows=shows)


def secret(data):
    return data.secret


def asking(data):
    return {"goal": "Repeat", "agent": "echo", "threadId": data.thread}


CASES = {
    "agent.run": case(
        lambda data: {
            "messages": [{"role": "user", "content": "Repeat"}],
            "agent": "echo",
            "threadId": data.thread,
        },
        secret,
    ),
    "applet.attach": case(lambda data: {"id": data.applet}, lambda data: data.owner),
    "applet.save": case(lambda data: {"id": data.applet, "snapshot": {"state": "changed"}}),
    "approval.list": case(lambda data: {"runId": data.waiting}, lambda data: "pending"),
    "attachment.get": case(
        lambda data: {"id": data.attachment}, lambda data: b64encode(data.secret.encode()).decode()
    ),
    "client.goodbye": case(),
    "client.hello": case(lambda data: {"instanceId": "any", "keepsResults": True}),
    "event.list": case(lambda data: {"runId": data.run}, secret),
    "event.subscribe": case(lambda data: {"after": 0}),
    "event.unsubscribe": case(lambda data: {"subscriptionId": f"of-{data.thread}"}),
    "intent.ask": case(asking, secret),
    "intent.plan": case(lambda data: {"goal": "Plan", "agent": "echo"}),
    "intent.result": case(lambda data: {"runId": data.run}, secret),
    "intent.stream": case(asking, secret),
    "intent.submit": case(asking),
    "journal.add": case(lambda data: {"content": "Noted", "sessionId": data.session}),
    "journal.endSession": case(lambda data: {"sessionId": data.session}, secret),
    "journal.list": case(lambda data: {"sessionId": data.session}, secret),
    "journal.reflect": case(lambda data: {"sessionId": data.session}, secret),
    "journal.search": case(lambda data: {"query": "password"}, secret),
    "journal.startSession": case(),
    "memory.cleanup": case(),
    "memory.consolidate": case(),
    "memory.context": case(shows=secret),
    "memory.decay": case(),
    "memory.forget": case(lambda data: {"id": data.memory}),
    "memory.get": case(lambda data: {"id": data.memory}, secret),
    "memory.list": case(shows=secret),
    "memory.pin": case(lambda data: {"id": data.memory}, secret),
    "memory.promote": case(lambda data: {"id": data.memory, "layer": "longterm"}, secret),
    "memory.recall": case(lambda data: {"query": "password"}, secret),
    "memory.remember": case(lambda data: {"content": "Noted", "threadId": data.thread}),
    "memory.restore": case(lambda data: {"id": data.memory}, secret),
    "memory.stats": case(),
    "ping": case(),
    "process.get": case(lambda data: {"id": data.process}, lambda data: "running"),
    "process.kill": case(lambda data: {"id": data.process}, lambda data: "cancelled"),
    "process.list": case(shows=lambda data: data.process),
    "process.resume": case(lambda data: {"id": data.process}, lambda data: "running"),
    "process.suspend": case(lambda data: {"id": data.process}, lambda data: "suspended"),
    "rag.ingest": case(lambda data: {"content": "Replaced", "source": data.source}),
    "rag.list": case(shows=lambda data: data.source),
    "rag.query": case(lambda data: {"query": "password", "source": data.source}, secret),
    "rag.remove": case(lambda data: {"source": data.source}),
    "rpc.discover": case(),
    "run.cancel": case(lambda data: {"runId": data.waiting}, lambda data: "cancelled"),
    "run.follow": case(lambda data: {"runId": data.run}, secret),
    "run.get": case(lambda data: {"runId": data.run}, secret),
    "owner.update": case(lambda data: {"timezone": "Europe/Oslo"}, lambda data: "Europe/Oslo"),
    "run.list": case(shows=secret),
    "run.retry": case(lambda data: {"runId": data.cancelled}, secret),
    "run.signal": case(lambda data: {"runId": data.listener, "name": "unawaited"}),
    "run.unfollow": case(lambda data: {"followId": "any", "cancelRunId": data.waiting}),
    "run.wait": case(lambda data: {"runId": data.run}, secret),
    "schedule.preview": case(lambda data: {"cron": "0 9 * * *"}),
    "spend.list": case(shows=lambda data: data.owner),
    "task.enqueue": case(lambda data: {"handler": "unserved"}),
    "task.list": case(shows=secret),
    "task.stats": case(shows=lambda data: '"pending": 1'),
    "thread.addMessage": case(lambda data: {"threadId": data.thread, "role": "user", "content": "Noted"}),
    "thread.follow": case(lambda data: {"threadId": data.thread, "timeoutMs": 0}, secret),
    "thread.getContext": case(lambda data: {"threadId": data.thread}, secret),
    "thread.list": case(shows=lambda data: data.thread),
    "thread.messages": case(lambda data: {"threadId": data.thread}, secret),
    "thread.remove": case(lambda data: {"threadId": data.thread}),
    "thread.send": case(lambda data: {"threadId": data.thread, "content": "Repeat", "agent": "echo"}),
    "workflow.get": case(lambda data: {"runId": data.workflow}, secret),
    "workflow.run": case(lambda data: {"id": "flow"}, lambda data: '"workflowStatus": "completed"'),
    "workflow.start": case(lambda data: {"id": "flow"}),
}


async def seed(user, owner, number):
    """Give an owner one of everything. Only `secret` and `owner` say whose it is, since ids are sent back."""
    data = SimpleNamespace(
        owner=owner, secret=f"password {owner}-only", thread=f"thread-{number}", source=f"notes-{number}"
    )

    do = user.call

    async def parked(method, **params):
        run_id = (await do(method, **params))["runId"]

        async def is_parked():
            return (await do("run.get", runId=run_id))["status"] == "waiting"

        await eventually(is_parked)
        return run_id

    data.session = (await do("journal.startSession", goal=data.secret))["id"]
    await do("journal.add", content=data.secret, sessionId=data.session)
    data.run = (await do("intent.ask", goal=data.secret, agent="echo", threadId=data.thread, key="k"))[
        "runId"
    ]
    file = {"name": "note.txt", "data": b64encode(data.secret.encode()).decode()}
    await do("thread.addMessage", threadId=data.thread, role="user", content="See this.", attachments=[file])
    data.attachment = hashlib.sha256(data.secret.encode()).hexdigest()
    sent = await do("thread.send", threadId=data.thread, content=data.secret, agent="echo")
    await do("run.wait", runId=sent["runId"])
    await do("workflow.run", id="opener", input={"note": data.secret})
    data.process = (await do("process.list"))["items"][0]["id"]

    async def is_held():
        return (await do("process.get", id=data.process))["status"] == "running"

    await eventually(is_held)
    held = partial(parked, "intent.submit", goal=f"Wipe {data.secret}", agent="wiper")
    data.waiting, data.cancelled = await held(), await held()
    data.listener = await parked("workflow.start", id="listener")
    await do("run.cancel", runId=data.cancelled)
    data.memory = (await do("memory.remember", content=data.secret, layer="working"))["id"]
    await do("memory.remember", content="Expired", ttlMs=1)
    await do("memory.remember", content="Faded", layer="shortterm", createdAt="2020-01-01T00:00:00Z")
    await do("rag.ingest", content=data.secret, source=data.source)
    await do("task.enqueue", handler="unserved", payload=data.secret)
    data.workflow = (await do("workflow.run", id="flow", input={"note": data.secret}))["id"]
    await do("journal.search", query="password")
    return data


@pytest.fixture
async def owners(app, daemon, model):
    def reply(request):
        goal = request["messages"][-1]["content"]
        return call("wipe", goal=goal) if goal.startswith("Wipe") else json.dumps(request["messages"])

    @app.workflow(public=True)
    async def listener(input, ctx):
        await ctx.receive("go")

    model.default = reply
    app.tool("wipe", execute=lambda _: "Wiped.", requires_approval=True)
    app.tool("open", execute=lambda arguments: Process(**arguments))
    app.tool("note", execute=lambda _: "Noted.")
    app.workflow({"id": "flow", "public": True, "steps": [{"id": "one", "action": "note", "input": {}}]})
    opening = {"id": "one", "action": "open", "input": {"note": "$input.note"}}
    app.workflow({"id": "opener", "public": True, "steps": [opening]})
    await app.agent("wiper", tools=["wipe"]).agent("echo", tools=[]).ready()
    async with RawClient(daemon.data_dir) as admin:
        await admin.call("task.define", name="unserved", public=True)
    seeded = []
    for number, owner in enumerate(("ada", "bob"), 1):
        async with raw_socket(app, await new_token(app, "user", owner=owner)) as user:
            seeded.append(await seed(user, owner, number))
        options = RunOptions(owner=owner, guest=owner)
        opening = partial(start_applet, url=f"http://127.0.0.1/{owner}", thread_id="applets", options=options)
        seeded[-1].applet = await daemon.core.store.write(opening)
    return seeded


def not_adas(daemon):
    """Every row that is Bob's or the daemon's."""
    db = daemon.core.store.reader
    owned = db.all(
        """SELECT t.name FROM pragma_table_list AS t, pragma_table_info(t.name) AS c
        WHERE t.type = 'table' AND c.name = 'owner'"""
    )
    queries = [f"SELECT * FROM {name} WHERE owner IS NOT 'ada'" for (name,) in owned]
    queries += [
        "SELECT * FROM definitions",
        "SELECT * FROM steps WHERE run_id IN (SELECT id FROM runs WHERE owner != 'ada')",
        "SELECT * FROM processes WHERE run_id IN (SELECT id FROM runs WHERE owner != 'ada')",
        "SELECT * FROM thread_log WHERE thread IN (SELECT id FROM threads WHERE owner != 'ada')",
        "SELECT * FROM messages WHERE thread IN (SELECT id FROM threads WHERE owner != 'ada')",
    ]
    return {query: db.all(query) for query in queries}


def test_every_method_that_a_user_may_call_has_a_case():
    assert sorted(CASES) == USER_METHODS


async def test_every_other_method_is_forbidden(app):
    others = [name for name in METHODS if name not in CASES]
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        refusals = {name: await user.refusal(name) for name in others}
    assert refusals == dict.fromkeys(others, "forbidden")


@pytest.mark.parametrize("name", USER_METHODS)
async def test_a_method_works_on_a_users_own_data_and_on_no_other(app, daemon, owners, name):
    (ada, bob), aim = owners, CASES[name]
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        await user.call("event.subscribe", subscriptionId=f"of-{ada.thread}", after=0)
        before, params = not_adas(daemon), aim.params(bob)
        fields = METHODS[name].params.__struct_fields__

        own = await user.call(name, **aim.params(ada))
        assert aim.shows is None or aim.shows(ada) in json.dumps(own)
        parent = {"runId": bob.waiting, "callId": f"{bob.waiting}#tool:0:0"}
        assert await user.refusal(name, **params, parent=parent) == "forbidden"
        if "owner" in fields:
            assert await user.refusal(name, **params, owner="bob") == "forbidden"
        if "shared" in fields and "key" in fields:
            assert await user.refusal(name, **aim.params(ada), shared=True) == "forbidden"
        variants = [{}, {"app": "test"}]
        if "key" in fields:
            variants.append({"key": "k"})
        if issubclass(METHODS[name].params, Starting):
            variants.append({"runId": bob.run})
        replies = [await user.request(name, **params, **variant) for variant in variants]
        await user.call("ping")

        assert "internal_error" not in json.dumps(replies)
        assert "bob" not in json.dumps([own, replies, user.inbox])
        assert not_adas(daemon) == before


async def test_a_subscription_gives_a_user_only_its_own_events_and_no_notices(app, daemon, kernel):
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        assert (await user.call("client.hello"))["pid"] == 0
        await user.call("event.subscribe", after=0)
        daemon.core.peers.broadcast(Notice("model", "Downloading to /home/operator"))
        await app.agent("private").ready()
        for owner in ("bob", "ada"):
            await kernel.events.publish("deploy.done", {}, owner=owner)
        first = await user.incoming()
    assert (first["method"], first["params"]["type"], first["params"]["owner"]) == (
        "event",
        "deploy.done",
        "ada",
    )


async def test_a_user_can_neither_probe_nor_take_another_owners_run_ids(app):
    taken = (await app.ask("Mine", owner="bob")).run_id
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        for run_id in (taken, run_id_for("bob", "nightly")):
            started = await user.call("intent.ask", goal="Hers", runId=run_id)
            assert started["runId"] != run_id and started["intent"]["owner"] == "ada"
            assert (await user.call("run.get", runId=run_id))["runId"] == started["runId"]
    assert (await app.ask("Mine too", owner="bob", key="nightly")).intent.owner == "bob"


async def test_two_users_of_the_python_client_can_choose_the_same_id(app, model):
    model.default = "a streamed answer"
    for owner in ("ada", "bob"):
        token = await new_token(app, "user", owner=owner)
        async with Kernova.create(url=await gateway_url(app, "ws"), token=token) as user:
            assert len([piece async for piece in user.stream("Hello", run_id="first")]) > 1
            assert (await (await user.submit("Again", key="second")).result()).intent.owner == owner
    assert len(model.requests) == 4


async def test_a_token_for_one_app_reaches_no_other_apps_agents_and_chooses_no_model(app, daemon):
    async with Kernova.create(url=daemon.url, name="payroll") as other:
        await other.agent("payer").ready()
    token = await new_token(app.agent("helper"), "user", owner="ada", app="test")
    async with raw_socket(app, token) as user:
        assert (await user.call("intent.ask", goal="Hi"))["intent"]["agent"] == "helper"
        assert await user.refusal("intent.ask", goal="Hi", agent="payer") == "not_found"
        assert await user.refusal("intent.ask", goal="Hi", agent="payer", app="payroll") == "forbidden"
        assert await user.refusal("intent.ask", goal="Hi", model="openai/other") == "forbidden"
    with pytest.raises(Forbidden, match="Only an admin"):
        await Kernova.create(url=await gateway_url(app, "ws"), token=token, debug=True)


async def test_removing_an_owner_closes_its_connections(app, kernel):
    async with raw_socket(app, await new_token(app, "user", owner="ada")) as user:
        await kernel.owners.remove(owner="ada")
        await user.socket.wait_closed()
    assert (await kernel.gateway.list_tokens()).items == []
