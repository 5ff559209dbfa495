"""Guards that must not slip: inherited middleware, misspelt patterns, credentials in errors, and the embedded model."""

import asyncio

import pytest

from kernova_client import Context, Kernova, Middleware, Process, ToolDenied
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import OfferedTool
from kernovad.models.local.tool_emulation import complete_locally
from kernovad.models.request import Completion, ModelRequest
from kernovad.models.transports import Transports
from tests.support.daemons import InProcessDaemon
from tests.support.gateway import runs_of, settled
from tests.support.model_server import call, calls, then_report, tool_results
from tests.support.waiting import eventually, pending_approval

CARD = "4242-4242"


class Careful(Middleware):
    async def on_model_call(self, call, call_next):
        for message in call.messages:
            message.content = message.content.replace(CARD, "[card]")
        return await call_next(call)

    async def on_tool_call(self, call, call_next):
        if call.name == "wipe":
            raise ToolDenied("No wiping.")
        return await call_next(call)


@pytest.mark.parametrize("settings", [{"built_in_tools": {"enabled": ["create_task"]}}])
@pytest.mark.parametrize("where", ["request", "agent"])
async def test_middleware_binds_tasks_woken_runs_and_the_calls_of_tools(app, daemon, model, where):
    wiped, go = [], asyncio.Event()

    class Job(Process):
        async def call(self):
            await go.wait()
            return f"Later: {CARD}"

    async def consult(_arguments, ctx: Context):
        await ctx.complete(f"Check {CARD}")
        await app.ask(f"Later: {CARD}", agent="other")
        return await ctx.use_tool("wipe", {})

    def reply(request):
        if tool_results(request) or not request.get("tools"):
            return " | ".join(tool_results(request)) or "Checked."
        if "Later" in request["messages"][-1]["content"]:
            return call("wipe")
        return calls(
            ("create_task", {"goal": f"Later: {CARD}", "delay_ms": 200}), ("job", {}), ("consult", {})
        )

    model.default, layers = reply, {"middleware": [Careful()]}
    app.tool("wipe", execute=wiped.append).tool("job", execute=lambda _: Job()).tool(
        "consult", execute=consult
    )
    app.agent("other").agent("main", tools=["*"], **layers if where == "agent" else {})
    first = await app.ask("Begin.", agent="main", thread_id="t", **layers if where == "request" else {})
    go.set()
    await settled(app)
    answers = [run.output["answer"] for run in await runs_of(app, "ask")]
    assert len(answers) == 4 and all("No wiping." in each for each in answers)
    sent = str([each["content"] for request in model.requests for each in request["messages"]])
    assert wiped == [] and "[card]" in sent and CARD not in sent
    offers = [peer.offers for peer in daemon.core.peers.connected]
    await eventually(lambda: first.run_id not in repr(offers))


GUARDS = {
    "built_in_tools": {"enabled": ["file-write", "file-read"]},
    "approvals": {"required": ["file_write", "refnud"]},
    "tool_policy": {"deny": ["File-Read", "shell_*"]},
}


@pytest.mark.parametrize("settings", [GUARDS])
async def test_spelling_does_not_matter_in_a_guard_and_a_pattern_that_matches_nothing_is_a_problem(
    app, kernel, model
):
    app.tool("refund", execute=lambda _: "Done.").agent(
        "clerk", tool_policy={"deny": ["REFUND", "file-rite"]}
    )
    model.default = then_report(call("file-write", path="a", content="a"))
    await app.submit("Write.")
    assert (await pending_approval(app)).tool == "file-write"
    assert [each["function"]["name"] for each in model.requests[0]["tools"]] == ["file-write"]
    problems = [
        each for each in (await kernel.daemon.status()).problem_details if each.code == "unmatched_pattern"
    ]
    assert [each.message.split()[0] for each in problems] == ["`refnud`", "`file-rite`"]


async def test_credentials_in_errors_reach_neither_the_model_nor_a_record(app, kernel, model):
    def connect(_arguments):
        raise OSError("Cannot reach postgres://app:hunter2@db/shop or https://api.example/v1?api_key=hunter2")

    app.tool("connect", execute=connect).task("connect", connect)
    model.default = then_report(call("connect"))
    assert "postgres://app:<secret>@db/shop" in (await app.ask("Connect.")).answer
    await app.enqueue("connect", max_retries=0)
    await settled(app)
    stored = [await kernel.runs.get(run.run_id) for run in (await kernel.runs.list()).items]
    assert "hunter2" not in repr([model.requests, stored, await kernel.events.list()])


async def test_an_embedded_model_that_nobody_chose_answers_people_and_starts_nothing(
    model, tmp_path, monkeypatch
):
    offered = []

    async def complete(_server, request, *_args, **_options):
        offered.append({tool.name for tool in request.tools})
        return Completion(Message("assistant", "Hi."), "stop", None)

    monkeypatch.delenv("KERNOVA_MODEL")
    monkeypatch.setattr(Transports, "embedded", complete)
    settings = {"built_in_tools": {"enabled": ["create_task", "http-fetch"]}}
    async with InProcessDaemon(tmp_path / "data", settings) as daemon, Kernova.create(url=daemon.url) as app:
        kernel = app.get_kernel()
        app.tool("restart", execute=lambda _: "Done.").agent("ops", tools=["*"]).agent(
            "reader", tools=["http-fetch"]
        )
        await app.ask("Hi", agent="ops")
        await app.ask("Hi", agent="ops", model="local")
        assert ["create_task" in each for each in offered] == [False, True]

        for agent in ("ops", "reader"):
            await app.trigger(agent, "alert", agent=agent, goal="Mend it.").ready()
        await kernel.events.publish("alert")

        async def statuses():
            return [run.status for run in (await runs_of(app, "ask"))[2:]] == ["waiting", "completed"]

        await eventually(statuses)
        assert "model_not_chosen" in [each.code for each in (await kernel.daemon.status()).problem_details]
        assert len(offered) == 3

    chosen = settings | {"models": {"default": "openai/scripted"}}
    async with InProcessDaemon(tmp_path / "data", chosen) as daemon, Kernova.create(url=daemon.url) as app:
        await settled(app)
        assert len(model.requests) == 1 and (await app.get_kernel().daemon.status()).problems == []


async def test_a_small_model_is_told_that_no_call_was_made():
    class Llama:
        tokens = None

        async def complete(self, request, _on_text=None, **options):
            self.last = request.messages[-1].content
            return Completion(Message("assistant", "Function: general" if options else "Hi."), "stop", None)

    llama, tools = Llama(), [OfferedTool("restart", "Restart a service.", {})]
    await complete_locally(
        llama, ModelRequest(model="local/a", messages=[Message("user", "Mend it.")], tools=tools), None
    )
    assert llama.last == "Mend it.\n\n(No tool was called, so claim no action.)"
