"""The steps that call middleware in a client, and record what it returns as the call's result."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import msgspec
from msgspec import structs

from kernova_client._wire import exception_of
from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import MIDDLEWARE, Intercepted, Move, Returned
from kernova_client.protocol.base import Failure, fields_of, new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.models import (
    ProviderCall,
    ProviderReply,
    ProviderRequest,
    ProviderUsage,
)
from kernova_client.protocol.runs import Usage
from kernovad.agents.loop_state import LoopState
from kernovad.agents.middleware.programs import (
    ADOPT_REPLY,
    ADOPT_RESULT,
    RUN_MIDDLEWARE,
    FinalMove,
    Interception,
    arguments_of,
)
from kernovad.agents.model_streamer import ModelStreamer
from kernovad.engine import Effect, Engine, StepCall
from kernovad.handlers import Handler, Invocation, Invoker
from kernovad.models import ModelReply, ModelRequest
from kernovad.models.request import provider_request
from kernovad.store import Tx, dump
from kernovad.tools.programs import ToolResult

T = TypeVar("T")


class MiddlewareSteps:
    def __init__(
        self,
        invoker: Invoker,
        streamer: ModelStreamer,
        request_for: Callable[[StepCall, LoopState], Awaitable[ModelRequest]],
        timeout_ms: int,
    ) -> None:
        self._streamer = streamer
        self._invoker = invoker
        self._request_for = request_for
        self._timeout_ms = timeout_ms

    def bind(self, engine: Engine) -> None:
        engine.bind(RUN_MIDDLEWARE, self._run_middleware)
        engine.bind(ADOPT_REPLY, self._adopt_reply)
        engine.bind(ADOPT_RESULT, _adopt_result)

    async def _run_middleware(self, call: StepCall, interception: Interception) -> Effect[Move]:
        ask, use = interception.state.ask, interception.use
        request: object
        if use:
            request = {"name": use.name, "arguments": arguments_of(use)}
        else:
            own = await self._request_for(call, interception.state)
            request = provider_request(own, model=own.model)
        invocation = Invocation(
            handler=Handler(interception.handler.app, MIDDLEWARE, interception.handler.name),
            input=Intercepted(
                key=interception.key,
                kind="tool" if use else "model",
                agent=ask.agent,
                purpose=ask.purpose,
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

    async def _adopt_reply(self, call: StepCall, final: FinalMove) -> Effect[ModelReply]:
        reply = _final_reply(call, final)

        def record(tx: Tx) -> ModelReply:
            self._streamer.publish(tx, call, final.interception.state, reply)
            return reply

        return record


def amended(request: ModelRequest, changed: Any) -> ModelRequest:
    """The loop's request, as middleware has changed it."""
    fields = fields_of(_read(changed, ProviderRequest), ProviderRequest)
    del fields["stream"]
    return structs.replace(request, **fields)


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


def _final_reply(call: StepCall, final: FinalMove) -> ModelReply:
    if final.move.error:
        raise exception_of(final.move.error)
    given = _read(final.move.value, ProviderReply)
    made = [call.result(key, ModelReply) for key in final.interception.outcomes if isinstance(key, str)]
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
    author = made[-1].message.model if made else None
    return ModelReply(
        message=Message("assistant", given.text, calls, extra=given.extra, model=author),
        finish_reason=given.finish_reason,
        model=made[-1].model if made else final.interception.state.snapshot.model,
        usage=Usage(),
    )


async def _adopt_result(call: StepCall, final: FinalMove) -> Effect[ToolResult]:
    """A tool's file goes on to the model only if the result still names it, so middleware can withhold one."""
    move, made = final.move, final.interception.outcomes
    returned = call.result(made[-1], ToolResult) if made and isinstance(made[-1], str) else ToolResult()
    text = dump(move.value)
    files = [
        each for each in returned.attachments if move.value == returned.output or dump(each.name) in text
    ]
    return lambda _tx: ToolResult(move.value, move.error, [] if move.error else files, returned.edit)


def _read(value: Any, type: type[T]) -> T:
    try:
        return msgspec.convert(value, type)
    except msgspec.ValidationError as error:
        raise HandlerFailed(f"The middleware gave a result of the wrong shape: {error}.") from None
