"""A model call and a tool call, by way of the run's middleware if it has any.

The middleware is asked for a move: make the call, or end with this outcome. After each call it is asked again.
"""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Struct, structs

from kernova_client.errors import HandlerFailed
from kernova_client.protocol.agent_runs import Move
from kernova_client.protocol.base import Failure
from kernovad.agents.turn import THINK, Turn
from kernovad.engine import Context, Step, StepFailed
from kernovad.models import ModelReply
from kernovad.tools.programs import ToolResult, ToolUse, use_tool

_MOST_CALLS = 10


class Interception(Struct, frozen=True):
    key: str
    turn: Turn
    use: ToolUse | None
    """None for a model call."""
    outcomes: list[str | Failure]
    """For each call so far, the key of its result, or how it failed."""


class Ending(Struct, frozen=True):
    interception: Interception
    move: Move


CONSULT = Step("middleware.consult", Interception, Move)
ADOPT_REPLY = Step("middleware.reply", Ending, ModelReply)
ADOPT_RESULT = Step("tool.adopt", Move, ToolResult)


async def think(ctx: Context, key: str, turn: Turn) -> ModelReply:
    if turn.ask.middleware is None:
        return await ctx.step(key, THINK, turn)
    failures: list[StepFailed] = []

    async def call(inner: str, request: Any) -> str | Failure:
        try:
            await ctx.step(inner, THINK, structs.replace(turn, request=request))
        except StepFailed as failed:
            failures.append(failed)
            return failed.failure
        return inner

    interception = Interception(key, turn, None, [])
    move = await _negotiate(ctx, interception, call)
    # A failure that the middleware only passed on stays its own step's, so that a retry makes that call again.
    if failures and move.error == failures[-1].failure:
        raise failures[-1]
    return await ctx.step(key, ADOPT_REPLY, Ending(interception, move))


async def act(ctx: Context, key: str, turn: Turn, use: ToolUse) -> str:
    """Take a tool call to its end, and return the key of its result."""
    if turn.ask.middleware is None or arguments_of(use) is None:
        return await use_tool(ctx, key, use)

    async def call(inner: str, request: Any) -> str:
        if request is None:
            return await use_tool(ctx, inner, use)
        arguments = msgspec.json.encode(request.get("arguments", {})).decode()
        return await use_tool(
            ctx, inner, structs.replace(use, name=str(request.get("name")), arguments=arguments)
        )

    move = await _negotiate(ctx, Interception(key, turn, use, []), call)
    await ctx.step(key, ADOPT_RESULT, move)
    return key


def arguments_of(use: ToolUse) -> dict[str, Any] | None:
    """None if they are no JSON object. Such a call never runs, so middleware need not see it."""
    try:
        return msgspec.json.decode(use.arguments.strip() or "{}", type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return None


async def _negotiate(
    ctx: Context, interception: Interception, call: Callable[[str, Any], Awaitable[str | Failure]]
) -> Move:
    key, outcomes = interception.key, interception.outcomes
    while True:
        # A retried run may find that a call now succeeds, and must not then reuse the move made on its failure.
        failed = ":failed" if outcomes and isinstance(outcomes[-1], Failure) else ""
        move = await ctx.step(f"middleware:{key}:{len(outcomes)}{failed}", CONSULT, interception)
        if not move.proceed:
            return move
        if len(outcomes) == _MOST_CALLS:
            raise HandlerFailed(f"The middleware made one call {_MOST_CALLS} times, and asked for it again.")
        outcomes.append(await call(f"{key}:pass{len(outcomes)}", move.request))
