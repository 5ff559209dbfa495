"""Every entry point takes the same options, with the same meaning."""

import asyncio
from dataclasses import dataclass

import pytest

from kernova_client import ChannelAdapter, InvalidParams, Kernova, Middleware, ToolDenied, agent
from kernova_client.options import AskOptions
from kernova_client.protocol.models import GenerationOptions, ModelSettings
from kernova_client.protocol.requests import Request
from kernovad.agents.model_request import generation_options
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually


async def ask(app, goal, **options):
    return (await app.ask(goal, **options)).output


async def submit(app, goal, **options):
    return (await (await app.submit(goal, **options)).result()).output


async def stream(app, goal, **options):
    "".join([text async for text in app.stream(goal, run_id="streamed", **options)])
    return (await app.get_run("streamed", output=options.get("output")).result()).output


async def run(app, goal, **options):
    return (await app.run(goal, **options)).output


async def send(app, goal, **options):
    accepted = await app.thread("t").send(goal, **options)
    return (await app.get_run(accepted.run_id, output=options.get("output")).result()).output


@pytest.fixture(params=[ask, submit, stream, run, send])
def start(request):
    return request.param


@dataclass
class Quote:
    cents: int


class Tag(Middleware):
    def __init__(self, tag):
        self.tag = tag

    async def on_model_call(self, call, call_next):
        call.messages[-1].content += f" {self.tag}"
        return f"{(await call_next(call)).text} {self.tag}"


class NoPaying(Middleware):
    async def on_tool_call(self, call, call_next):
        if call.name == "pay":
            raise ToolDenied("No paying.")
        return await call_next(call)


async def test_options_reach_the_model(app, model, start):
    app.agent("a", instructions="Be brief.", temperature=1, thinking_level="high")
    options = {"instructions": "In French.", "temperature": 0, "max_tokens": 7, "timeout_ms": 60_000}
    assert await start(app, "go", **options) == "ok"
    (request,) = model.requests
    system, turn = (message["content"] for message in request["messages"])
    assert system == "Be brief." and "In French." in turn
    assert (request["temperature"], request["max_tokens"], request["reasoning_effort"]) == (0, 7, "high")


async def test_model_settings_and_allow_partial_are_taken(app, model, start):
    model.script({"content": "Cut of", "finish_reason": "length"})
    assert await start(app, "go", model_settings={"top_p": 0.5}, allow_partial=True) == "Cut of"
    assert model.requests[0]["top_p"] == 0.5


async def test_output_is_typed(app, model, start):
    model.script('{"cents": 5}')
    assert await start(app, "go", output=Quote, max_output_tokens=9) == Quote(5)
    assert model.requests[0]["max_tokens"] == 9


async def test_middleware_and_on_event_serve_until_the_run_ends(app, model, start):
    seen = []
    assert (
        await start(app, "go", middleware=[Tag("x")], on_event=lambda event: seen.append(event.type))
        == "ok x"
    )
    assert model.requests[0]["messages"][-1]["content"] == "go x"
    await eventually(lambda: not app._handlers.by_name)
    assert seen == ["lifecycle", "config", "transcript_init", "llm_call", "lifecycle"]


async def test_an_unknown_option_is_named_and_starts_no_run(app, kernel, start):
    with pytest.raises(InvalidParams, match=r"'temprature'.*`temperature`"):
        await start(app, "go", temprature=0)
    assert (await kernel.runs.list()).items == []


async def test_a_signal_cancels_a_submitted_run(app, model):
    model.script(lambda _: asyncio.Event().wait())
    signal = asyncio.Event()
    handle = await app.submit("go", signal=signal)
    signal.set()
    assert (await handle.result()).error.code == "cancelled"


def test_the_client_has_a_keyword_for_each_option_on_the_wire():
    set_by_the_client = {"parent", "trace"}
    assert set(Request.__struct_fields__) - set_by_the_client == AskOptions.__annotations__.keys() - {
        "on_event",
        "signal",
    }


async def test_a_requests_middleware_wraps_its_agents(app, model):
    app.agent("a", middleware=[Tag("agent")])
    assert await ask(app, "go", middleware=[Tag("request")]) == "ok agent request"
    assert model.requests[0]["messages"][-1]["content"] == "go request agent"


async def test_text_that_middleware_changes_is_never_streamed(app):
    class Redact(Middleware):
        async def on_model_call(self, call, call_next):
            await call_next(call)
            return "[redacted]"

    app.agent("a", middleware=[Redact()])
    assert [text async for text in app.stream("go")] == ["[redacted]"]


async def test_an_agents_middleware_is_served_by_any_of_its_workers(daemon, app, model):
    def define(worker):
        worker.tool("pay", execute=lambda: "paid").agent("a", middleware=[NoPaying()])

    async with Kernova.create(url=daemon.url, name="test") as first:
        define(first)
        await first.ready()
    model.default = then_report(call("pay"))
    handle = await app.submit("go", agent="a")
    async with Kernova.create(url=daemon.url, name="test") as second:
        define(second)
        assert (await handle.result()).answer == "Error: No paying."


async def test_an_agents_middleware_covers_its_team_and_a_workflows_step(app, model):
    app.tool("pay", execute=lambda: "paid")
    app.agent("lead", middleware=[NoPaying()], tools=[], team=[agent("member", tools=["pay"])])
    app.workflow(
        {"id": "flow", "steps": [{"id": "s", "type": "agent", "config": {"agentId": "lead", "goal": "go"}}]}
    )
    model.script(call("delegate_to_member", task="pay"), call("pay"))
    model.default = then_report(None)
    assert (await app.run_workflow("flow")).output == "Error: No paying."


class Line(ChannelAdapter):
    def __init__(self):
        self.sent = asyncio.Queue()

    async def send(self, message):
        self.sent.put_nowait(message)


async def test_a_channel_and_its_handler_give_options(app, model):
    line = Line()
    app.agent("a", instructions="Be brief.").channel("line", line, instructions="In French.", temperature=1)
    assert app.on_message(lambda message: {"agent": "a", "max_tokens": 7, "temperature": 0}) is app
    await line.receive("go", sender="ann")
    assert (await line.sent.get()).content == "ok"
    (request,) = model.requests
    assert "In French." in request["messages"][1]["content"]
    assert (request["messages"][0]["content"], request["max_tokens"], request["temperature"]) == (
        "Be brief.",
        7,
        0,
    )


async def test_handlers_chain_and_decorate(app):
    def handler(_):
        return None

    assert app.on_approval(handler).on_message(handler) is app
    assert app.on_approval()(handler) is app.on_message()(handler) is handler


def test_model_settings_are_merged_one_by_one_and_the_first_source_wins():
    request = GenerationOptions(
        temperature=0, model_settings=ModelSettings(top_p=0.5, parallel_tool_calls=False)
    )
    agent = GenerationOptions(
        temperature=1, max_tokens=9, model_settings=ModelSettings(top_p=1, seed=7, parallel_tool_calls=True)
    )
    assert GenerationOptions(**generation_options(request, None, agent)) == GenerationOptions(
        temperature=0,
        max_tokens=9,
        model_settings=ModelSettings(top_p=0.5, seed=7, parallel_tool_calls=False),
    )
