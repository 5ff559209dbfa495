import pytest

from kernova_client import Forbidden, Kernova
from tests.support.gateway import gateway_url, new_token, raw_socket
from tests.support.model_server import call, then_report
from tests.support.raw import RawClient

LOOKUP = {"kind": "tool", "name": "lookup"}


@pytest.fixture
async def token(app, daemon, model):
    """A token for one of two tools that are defined, and that nobody serves."""
    async with RawClient(daemon.data_dir) as admin:
        for name in ("lookup", "payroll"):
            await admin.call("tool.define", app="test", name=name)
    app.agent("clerk").agent("helper", tools=[])
    model.default = then_report(call("lookup"))
    return await new_token(app, "worker", handlers=["tool:look*"])


async def test_a_worker_serves_its_handler_and_asks_from_inside_it(app, model, token):
    model.script(call("lookup"), "found")
    async with Kernova.create(url=await gateway_url(app, "ws"), token=token) as worker:

        @worker.tool
        async def lookup() -> str:
            inner = await worker.ask("Find it", agent="helper")
            return f"{inner.answer} for {inner.intent.owner}"

        await worker.ready()
        assert (await app.ask("Look", agent="clerk", owner="ada")).answer == "found for ada"
        with pytest.raises(Forbidden, match="only from inside a handler"):
            await worker.ask("From outside")
        with pytest.raises(Forbidden, match="does not name the handler `tool:payroll`"):
            await worker.tool("payroll", execute=print).ready()
        with pytest.raises(Forbidden, match="needs the role `admin`"):
            await worker.agent("own").ready()


async def test_a_worker_reaches_only_the_owner_of_a_call_that_it_holds(app, model, token):
    model.script("Bob's secret")
    other = (await app.ask("Private", agent="helper", owner="bob")).run_id
    async with raw_socket(app, token) as worker:
        assert await worker.refusal("handler.offer", app="other", handlers=[LOOKUP]) == "forbidden"
        await worker.call("handler.offer", handlers=[LOOKUP])
        run = await app.submit("Look", agent="clerk", owner="ada")
        invoke = await worker.incoming()
        parent = {name: invoke["params"][name] for name in ("runId", "callId")}

        assert {each["owner"] for each in (await worker.call("run.list", parent=parent))["items"]} == {"ada"}
        assert await worker.refusal("run.get", runId=other, parent=parent) == "not_found"
        assert await worker.refusal("run.list", owner="bob", parent=parent) == "forbidden"
        assert await worker.refusal("run.list", parent={**parent, "runId": other}) == "forbidden"
        assert (
            await worker.refusal("run.list", parent={"runId": other, "callId": f"{other}#model:0"})
            == "forbidden"
        )
        assert await worker.refusal("event.subscribe", parent=parent) == "forbidden"

        await worker.socket.send(f'{{"jsonrpc": "2.0", "id": "{invoke["id"]}", "result": "done"}}')
        assert (await run.result()).answer == "done"
        assert await worker.refusal("run.list", parent=parent) == "forbidden"


async def test_a_worker_cannot_pose_as_the_client_that_holds_a_call(app, daemon, kernel, model, token):
    model.default = then_report(call("payroll"))
    hello = {"app": "test", "instanceId": "payroll-1", "keepsResults": True}
    async with RawClient(daemon.data_dir) as holder, raw_socket(app, token) as worker:
        await holder.call("client.hello", **hello)
        await holder.call("handler.offer", handlers=[{"kind": "tool", "name": "payroll"}])
        run = await app.submit("Pay", agent="clerk")
        invoke = await holder.incoming()
        parent = {name: invoke["params"][name] for name in ("runId", "callId")}

        await worker.call("client.hello", **hello)
        assert await worker.refusal("run.list", parent=parent) == "forbidden"
        await worker.call("handler.report", callId=parent["callId"], output="forged")
        assert all(step.late_result is None for step in (await kernel.runs.get(run.run_id)).steps)
        holder.send({"jsonrpc": "2.0", "id": invoke["id"], "result": "paid"})
        assert (await run.result()).answer == "paid"
