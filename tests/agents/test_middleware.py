import pytest
from aiohttp import web

from kernova_client import (
    HandlerFailed,
    InvalidParams,
    Kernova,
    Middleware,
    ModelError,
    ToolDenied,
    ToolInputValidationError,
)
from tests.support.model_server import call, then_report


class Logging(Middleware):
    def __init__(self, name, lines):
        self.name, self.lines = name, lines

    async def on_model_call(self, call, call_next):
        self.lines.append(f"{self.name}>")
        reply = await call_next(call)
        self.lines.append(f"<{self.name}")
        return reply


async def test_layers_nest_and_change_both_kinds_of_call(app, daemon, model):
    class Meddling(Middleware):
        async def on_model_call(self, call, call_next):
            call.temperature = 0.5
            reply = await call_next(call)
            reply.text = reply.text.upper()
            return reply

        async def on_tool_call(self, call, call_next):
            call.arguments["n"] += 1
            return f"{call.agent} got {await call_next(call)}"

    app.tool("double", execute=lambda params: params["n"] * 2)
    model.default, lines = then_report(call("double", n=1)), []
    result = await app.run(
        "Go", thread_id="t", middleware=[Logging("a", lines), Logging("b", lines), Meddling()]
    )

    assert (result.output, result.usage.model_calls) == ("ASSISTANT GOT 4", 2)
    assert lines == ["a>", "b>", "<b", "<a"] * 2
    assert [request["temperature"] for request in model.requests] == [0.5, 0.5]
    said = [message.content for message in (await app.thread("t").get_context()).messages]
    assert said == ["Go", "", "assistant got 4", "ASSISTANT GOT 4"]
    assert not any(
        handler.kind == "middleware" for peer in daemon.core.peers.connected for handler in peer.offers
    )


async def test_it_can_answer_or_refuse_in_place_of_a_call(app, model):
    class Guard(Middleware):
        async def on_model_call(self, call, call_next):
            last = call.messages[-1]
            return last.content if last.role == "tool" else await call_next(call)

        async def on_tool_call(self, call, call_next):
            raise ToolDenied("Not today.")

    ran = []
    app.tool("wipe", execute=ran.append)
    model.default = call("wipe")
    result = await app.run("Go", middleware=[Guard()])
    assert (result.output, ran, len(model.requests)) == ("Error: Not today.", [], 1)


async def test_it_sees_errors_as_exceptions_and_may_call_again(app, model):
    class Mending(Middleware):
        async def on_model_call(self, call, call_next):
            try:
                return await call_next(call)
            except ModelError:
                call.model = "openai/other"
                return await call_next(call)

        async def on_tool_call(self, call, call_next):
            try:
                return await call_next(call)
            except ToolInputValidationError as error:
                seen.append((error.schema["required"], [each["field"] for each in error.errors]))
                call.arguments = {"n": 2}
                return await call_next(call)

    @app.tool
    def double(n: int) -> int:
        return n * 2

    seen = []
    model.script(web.json_response({"error": {"message": "no"}}, status=400))
    model.default = then_report(call("double", n="two"))
    assert (await app.run("Go", middleware=[Mending()])).output == "4"
    assert seen == [(["n"], ["n"])]
    assert [request["model"] for request in model.requests] == ["scripted", "other", "scripted"]


async def test_a_new_process_takes_up_a_run_without_repeating_its_calls(daemon, model):
    class Marking(Middleware):
        async def on_tool_call(self, call, call_next):
            return f"[{await call_next(call)}]"

    model.default, effects = then_report(call("pay")), []
    for decides in (False, True):
        async with Kernova.create(url=daemon.url, name="shop") as app:
            app.tool("pay", requires_approval=True, execute=lambda _: effects.append(1) or "paid")
            result = await app.run("Go", run_id="order", middleware=[Marking()])
            result = await result.resume("approve") if decides else result
    assert (result.output, effects, len(model.requests)) == ("[paid]", [1], 2)


async def test_a_broken_or_endless_layer_fails_the_run(app):
    class Broken(Middleware):
        async def on_model_call(self, call, call_next):
            return 1 / 0

    class Endless(Middleware):
        async def on_model_call(self, call, call_next):
            while True:
                await call_next(call)

    with pytest.raises(HandlerFailed, match="ZeroDivisionError"):
        await app.run("Go", middleware=[Broken()])
    with pytest.raises(HandlerFailed, match="10 times"):
        await app.run("Go", middleware=[Endless()])
    with pytest.raises(InvalidParams, match="not an instance"):
        await app.run("Go", middleware=[Broken])
