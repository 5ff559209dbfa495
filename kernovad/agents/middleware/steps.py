"""The bodies of the steps that consult middleware, and take its word for a call's outcome."""

from collections.abc import Callable
from typing import Any, TypeVar

import msgspec
from msgspec import structs

from kernova_client._wire import exception_of
from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import MIDDLEWARE, Intercepted, Move, Returned
from kernova_client.protocol.base import Failure, new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.models import (
    OfferedTool,
    ProviderCall,
    ProviderReply,
    ProviderRequest,
    ProviderUsage,
)
from kernova_client.protocol.runs import Usage
from kernovad.agents.middleware.programs import (
    ADOPT_REPLY,
    ADOPT_RESULT,
    CONSULT,
    Ending,
    Interception,
    arguments_of,
)
from kernovad.agents.turn import Turn
from kernovad.engine import Effect, Engine, StepCall
from kernovad.handlers import Handler, Invocation, Invoker
from kernovad.models import ModelReply, ModelRequest, ToolSpec
from kernovad.store import dump
from kernovad.tools.programs import ToolResult

T = TypeVar("T")


class MiddlewareSteps:
    def __init__(
        self, invoker: Invoker, request_for: Callable[[StepCall, Turn], ModelRequest], timeout_ms: int
    ) -> None:
        self._invoker = invoker
        self._request_for = request_for
        self._timeout_ms = timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind(CONSULT, self._consult)
        engine.bind(ADOPT_REPLY, _adopt_reply)
        engine.bind(ADOPT_RESULT, _adopt_result)

    async def _consult(self, call: StepCall, interception: Interception) -> Effect[Move]:
        ask, use = interception.turn.ask, interception.use
        assert ask.middleware
        request: object
        if use:
            request = {"name": use.name, "arguments": arguments_of(use)}
        else:
            request = _shown(self._request_for(call, interception.turn))
        invocation = Invocation(
            handler=Handler(ask.middleware.app, MIDDLEWARE, ask.middleware.name),
            input=Intercepted(
                key=interception.key,
                kind="tool" if use else "model",
                agent=ask.agent,
                request=request,
                results=[_returned(call, each, is_tool=bool(use)) for each in interception.outcomes],
            ),
            idempotent=True,
            timeout_ms=self._timeout_ms,
            thread_id=ask.thread_id,
            metadata=ask.metadata,
        )
        move = _read(await self._invoker.invoke(call, invocation), Move)
        if move.request is not None:
            _read(move.request, dict[str, Any] if use else ProviderRequest)
        return lambda _tx: move


def amended(request: ModelRequest, changed: Any) -> ModelRequest:
    """A turn's request, as middleware has changed it."""
    wish = _read(changed, ProviderRequest)
    return structs.replace(
        request,
        model=wish.model,
        messages=wish.messages,
        tools=[ToolSpec(tool.name, tool.description, tool.parameters) for tool in wish.tools],
        temperature=wish.temperature,
        max_tokens=wish.max_tokens,
        response_schema=wish.response_schema,
        thinking_level=wish.thinking_level,
    )


def _shown(request: ModelRequest) -> ProviderRequest:
    return ProviderRequest(
        model=request.model,
        messages=request.messages,
        tools=[OfferedTool(tool.name, tool.description, tool.parameters) for tool in request.tools],
        temperature=request.temperature,
        max_tokens=request.max_tokens,
        response_schema=request.response_schema,
        thinking_level=request.thinking_level,
    )


def _returned(call: StepCall, outcome: str | Failure, *, is_tool: bool) -> Returned:
    if isinstance(outcome, Failure):
        return Returned(error=outcome)
    if is_tool:
        result = call.result(outcome, ToolResult)
        return Returned(result.output, result.error)
    reply = call.result(outcome, ModelReply)
    return Returned(
        ProviderReply(
            text=reply.message.content,
            tool_calls=[
                ProviderCall(each.name, each.arguments, each.id) for each in reply.message.tool_calls
            ],
            usage=ProviderUsage(reply.usage.input_tokens, reply.usage.output_tokens, reply.usage.cost_usd),
            finish_reason=reply.finish_reason,
            extra=reply.message.extra,
        )
    )


async def _adopt_reply(call: StepCall, ending: Ending) -> Effect[ModelReply]:
    if ending.move.error:
        raise exception_of(ending.move.error)
    given = _read(ending.move.value, ProviderReply)
    made = [call.result(key, ModelReply) for key in ending.interception.outcomes if isinstance(key, str)]
    # A provider's signatures must go back to it with the calls that they came with.
    extras = {each.id: each.extra for reply in made for each in reply.message.tool_calls}
    calls = [
        ToolCall(
            each.id or new_id("call"),
            each.name,
            each.arguments if isinstance(each.arguments, str) else dump(each.arguments),
            extras.get(each.id or "", {}),
        )
        for each in given.tool_calls
    ]
    reply = ModelReply(
        message=Message("assistant", given.text, calls, extra=given.extra),
        finish_reason=given.finish_reason,
        model=made[-1].model if made else ending.interception.turn.briefing.model,
        usage=Usage(),
    )
    return lambda _tx: reply


async def _adopt_result(_call: StepCall, move: Move) -> Effect[ToolResult]:
    return lambda _tx: ToolResult(move.value, move.error)


def _read(value: Any, type: type[T]) -> T:
    try:
        return msgspec.convert(value, type)
    except msgspec.ValidationError as error:
        raise HandlerFailed(f"The middleware gave a result of the wrong shape: {error}.") from None
