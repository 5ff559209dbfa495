import asyncio
import threading

import pytest

from kernova_client import Context, NotFound
from kernovad import clock
from tests.support.model_server import call, calls, then_report
from tests.support.waiting import eventually, run_in_status


async def test_an_ask_sends_instructions_and_settings_and_reports_usage(app, model, kernel):
    app.agent("poet", instructions="Rhyme.", temperature=0.5, max_tokens=30)
    model.script("Roses.")
    result = await app.ask("A poem", type="action", priority="high", metadata={"a": 1})

    (request,) = model.requests
    assert request["messages"][0]["role"] == "system"
    assert "Rhyme." in request["messages"][0]["content"]
    assert request["messages"][-1] == {"role": "user", "content": "A poem"}
    assert (request["model"], request["temperature"], request["max_tokens"]) == ("scripted", 0.5, 30)
    assert (result.success, result.answer, result.usage.total_tokens) == (True, "Roses.", 15)
    assert (result.intent.agent, result.intent.priority, result.intent.metadata) == ("poet", 10, {"a": 1})
    logged = await kernel.events.list(run_id=result.run_id)
    assert [event.type for event in logged.items] == ["intent.created", "intent.completed"]


async def test_tool_calls_run_together_and_their_results_keep_their_order(app, model):
    all_started = threading.Barrier(10, timeout=30)

    @app.tool
    def square(n: int) -> int:
        all_started.wait()
        return n * n

    model.default = then_report(calls(*[("square", {"n": n}) for n in range(10)]))
    result = await app.ask("go")
    assert result.answer == " | ".join(str(n * n) for n in range(10))
    assert result.usage.model_calls == 2


@pytest.mark.parametrize(
    ("reply", "told"),
    [
        (call("add", a="one", b=2), 'a: "one" is not of type "integer"'),
        (call("add", a=1), '"b" is a required property'),
        (calls(("add", '{"a": 1, "b": "unterminated')), "not a valid JSON object"),
        (call("add", a=1, b=2) | {"finish_reason": "length"}, "cut off"),
        (call("subtract", a=1, b=2), "no tool named `subtract`"),
    ],
)
async def test_a_bad_call_is_explained_to_the_model_and_runs_nothing(app, model, reply, told):
    ran = []

    @app.tool
    def add(a: int, b: int) -> None:
        ran.append((a, b))

    model.default = then_report(reply)
    assert told in (await app.ask("go")).answer
    assert ran == []


@pytest.mark.parametrize(
    ("make", "told"),
    [
        (lambda: "x" * 20_000_000, "[Cut: this is the first 50000 of 20000000 characters.]"),
        (lambda: "x" * 40_000_000, "its result cannot be sent"),
        (lambda: b"\xff\xfe", "<2 bytes of binary data>"),
        (lambda: [float("nan")], '["NaN"]'),
        (object, "<object object at"),
        (lambda: "half \ud800", "half ?"),
        (lambda: 1 / 0, "ZeroDivisionError: division by zero"),
        (lambda: exit(3), "sys.exit(3)"),
    ],
)
async def test_whatever_a_tool_returns_or_raises_the_model_is_told(app, model, make, told):
    app.tool("odd", execute=lambda _params: make())
    model.default = then_report(call("odd"))
    result = await app.ask("go")
    assert result.success
    assert told in result.answer[-500:]


@pytest.mark.parametrize("settings", [{"limits": {"model_calls": 3}}])
async def test_a_model_that_calls_tools_for_ever_is_stopped(app, model):
    app.tool("noop", execute=lambda: "done")
    model.default = lambda _request: call("noop")
    result = await app.ask("go")
    assert (result.success, result.error.code, len(model.requests)) == (False, "model_call_limit", 3)


async def test_cancelling_an_ask_cancels_its_run_and_its_tool(app, model):
    started, stopped = asyncio.Event(), asyncio.Event()

    @app.tool
    async def slow() -> None:
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.set()

    model.script(call("slow"))
    asking = asyncio.create_task(app.ask("go", run_id="r"))
    await started.wait()
    asking.cancel()
    await stopped.wait()
    assert (await run_in_status(app, "r", "cancelled")).error.code == "cancelled"


async def test_an_ask_times_out(app, model):
    model.default = lambda _request: asyncio.Event().wait()
    handle = await app.submit("go", timeout_ms=60_000)
    clock.jump(60_000)
    assert (await handle.result()).error.code == "timeout"


async def test_a_run_keeps_the_definition_that_it_started_with(app, model):
    async def redefine(_params):
        await app.agent("a", instructions="New words.").ready()

    app.agent("a", instructions="Old words.").tool("redefine", execute=redefine)
    model.script(call("redefine"))
    await app.ask("go")
    await app.ask("again")
    assert ["Old words." in request["messages"][0]["content"] for request in model.requests] == [
        True,
        True,
        False,
    ]


async def test_policy_hides_a_tool_and_is_checked_again_at_the_call(app, model):
    async def forbid_then_call(_request):
        await app.agent("a", tools=["read", "write"], tool_policy={"deny": ["*"]}).ready()
        return call("read")

    app.tool("read", execute=lambda: "ran").tool("write", execute=lambda: "ran")
    app.agent("a", tools=["read", "write"], tool_policy={"deny": ["wri*"]})
    model.default = then_report(None)
    model.script(forbid_then_call)
    assert "policy does not allow `read`" in (await app.ask("go")).answer
    assert [tool["function"]["name"] for tool in model.requests[0]["tools"]] == ["read"]


async def test_an_ask_from_inside_a_tool_is_a_child_that_inherits_its_owner(app, model, kernel):
    @app.tool
    async def consult(ctx: Context) -> list:
        return [(await app.ask("inner")).answer, ctx.owner, ctx.metadata]

    model.default = then_report(None)
    model.script(call("consult"), "wisdom")
    result = await app.ask("outer", owner="o", metadata={"m": 1})
    (child,) = (await kernel.runs.list(parent_id=result.run_id)).items
    assert (result.answer, child.owner, result.usage.model_calls) == ('["wisdom","o",{"m":1}]', "o", 3)


async def test_an_unknown_agent_is_refused_and_an_unknown_tool_fails_the_run(app):
    with pytest.raises(NotFound, match="no agent named `nobody`"):
        await app.ask("go", agent="nobody")
    result = await app.agent("a", tools=["missing"]).ask("go")
    assert (result.success, result.error.code) == (False, "not_found")
    assert "`missing`" in result.answer


async def test_another_owners_run_reads_as_not_found(app, kernel):
    result = await app.ask("go", owner="a")
    await eventually(lambda: kernel.runs.get(result.run_id, owner="a"))
    for method in (kernel.runs.get, kernel.runs.wait, kernel.runs.cancel, kernel.runs.retry):
        with pytest.raises(NotFound):
            await method(result.run_id, owner="b")
    assert (await kernel.runs.list(owner="b")).items == []
