"""A model call and a tool call, by way of the run's middleware if it has any.

The middleware is asked for a move: make the call, or end with this outcome. After each call it is asked again.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

import msgspec
from msgspec import Struct, structs

from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import Move
from kernova_client.protocol.base import Failure
from kernovad.agents.loop_state import CALL_MODEL, LoopState
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds.ask import MiddlewareRef
from kernovad.models import ModelReply
from kernovad.tools.programs import ToolResult, ToolUse, use_tool

_MAX_CALLS = 10


class Interception(Struct, frozen=True):
    handler: MiddlewareRef
    key: str
    state: LoopState
    use: ToolUse | None
    """None for a model call."""
    outcomes: list[str | Failure]
    """For each call so far, the key of its result, or how it failed."""


class FinalMove(Struct, frozen=True):
    interception: Interception
    move: Move


RUN_MIDDLEWARE = Step("middleware.consult", Interception, Move)
ADOPT_REPLY = Step("middleware.reply", FinalMove, ModelReply)
ADOPT_RESULT = Step("tool.adopt", FinalMove, ToolResult)


async def call_model(
    ctx: Context, key: str, state: LoopState, middleware: Sequence[MiddlewareRef]
) -> ModelReply:
    if not middleware:
        return await ctx.step(key, CALL_MODEL, state)

    failures: list[StepFailed] = []

    async def call(inner: str, request: Any) -> str | Failure:
        try:
            await call_model(
                ctx,
                inner,
                state if request is None else structs.replace(state, request=request),
                middleware[1:],
            )
        except StepFailed as failed:
            failures.append(failed)
            return failed.failure
        return inner

    interception = Interception(middleware[0], key, state, None, [])
    move = await _through_middleware(ctx, interception, call)
    # A failure that the middleware only passed on stays its own step's, so that a retry makes that call again.
    if failures and move.error == failures[-1].failure:
        raise failures[-1]
    return await ctx.step(key, ADOPT_REPLY, FinalMove(interception, move))


async def call_tool(
    ctx: Context, key: str, state: LoopState, use: ToolUse, middleware: Sequence[MiddlewareRef]
) -> str:
    """Take a tool call to its end, and return the key of its result."""
    if not middleware or arguments_of(use) is None:
        return await use_tool(ctx, key, use)

    async def call(inner: str, request: Any) -> str:
        changed = use
        if request is not None:
            arguments = msgspec.json.encode(request.get("arguments", {})).decode()
            changed = structs.replace(use, name=str(request.get("name")), arguments=arguments)
        return await call_tool(ctx, inner, state, changed, middleware[1:])

    interception = Interception(middleware[0], key, state, use, [])
    await ctx.step(
        key, ADOPT_RESULT, FinalMove(interception, await _through_middleware(ctx, interception, call))
    )
    return key


def arguments_of(use: ToolUse) -> dict[str, Any] | None:
    """None if they are no JSON object. Such a call never runs, so middleware need not see it."""
    try:
        return msgspec.json.decode(use.arguments.strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


async def _through_middleware(
    ctx: Context, interception: Interception, call: Callable[[str, Any], Awaitable[str | Failure]]
) -> Move:
    key, outcomes = interception.key, interception.outcomes
    while True:
        # A retried run may find that a call now succeeds, and must not then reuse the move made on its failure.
        failed = ":failed" if outcomes and isinstance(outcomes[-1], Failure) else ""
        move = await ctx.step(f"middleware:{key}:{len(outcomes)}{failed}", RUN_MIDDLEWARE, interception)
        if not move.proceed:
            return move
        if len(outcomes) == _MAX_CALLS:
            raise HandlerFailed(f"The middleware made one call {_MAX_CALLS} times, and asked for it again.")
        outcomes.append(await call(f"{key}:pass{len(outcomes)}", move.request))
