"""One call to a tool, made by code and not by a model. It passes through the middleware of the agents above it."""

from typing import Any, cast

from msgspec import json, structs

from kernova_client.protocol.base import Value
from kernovad.agents.catalog import ancestor_asks
from kernovad.agents.loop_state import LoopState, RunSnapshot
from kernovad.agents.middleware.inheritance import middleware_above
from kernovad.agents.middleware.programs import call_tool
from kernovad.approvals.at_most_once import at_most_once, attempt_keys
from kernovad.definitions import pin
from kernovad.engine import Context, Effect, Engine, Step, StepCall
from kernovad.kinds.ask import AskInput, MiddlewareRef
from kernovad.kinds.tool import TOOL, ToolInput, ToolOutput
from kernovad.store import Tx
from kernovad.tools import Toolbox
from kernovad.tools.programs import TOOL_CALL, ToolResult, ToolUse
from kernovad.tools.source import Scope


class WrappedOffer(Value):
    toolset: str
    middleware: list[MiddlewareRef]
    ask: AskInput
    """The nearest above the call, less its messages. Middleware is told its agent, thread and metadata."""


OFFER: Step[str, str | WrappedOffer] = Step("tool.offer", str, cast(Any, str | WrappedOffer))
READ_RESULT = Step("tool.result", str, ToolResult)


async def invoke_tool(ctx: Context, input: ToolInput) -> ToolOutput:
    """A tool's error is this run's output, as it would be a model's."""
    offer = await ctx.step("offer", OFFER, input.name)
    use = ToolUse(
        name=input.name,
        arguments=json.encode(input.arguments).decode(),
        toolset=offer if isinstance(offer, str) else offer.toolset,
        dry_run=input.dry_run,
        whole=True,
    )
    if isinstance(offer, str):
        _, result = await at_most_once(ctx, TOOL_CALL, use, attempt_keys("tool"))
    else:
        state = LoopState(offer.ask, RunSnapshot(model="", toolset=offer.toolset, max_model_calls=0), [])
        result = await ctx.step(
            "result", READ_RESULT, await call_tool(ctx, "tool", state, use, offer.middleware)
        )
    return ToolOutput(result.output, result.error, result.attachments)


class InvokedTools:
    def __init__(self, toolbox: Toolbox) -> None:
        self._toolbox = toolbox

    def bind(self, engine: Engine) -> None:
        engine.bind_program(TOOL, invoke_tool)
        engine.bind(OFFER, self._offer)
        engine.bind(READ_RESULT, _read_result)

    async def _offer(self, step: StepCall, name: str) -> Effect[str | WrappedOffer]:
        run = step.run
        await self._toolbox.ready([name])

        def offer(tx: Tx) -> str | WrappedOffer:
            # The tool itself is there even if a policy forbids it, so that the call can say so.
            tool = self._toolbox.require(tx, Scope.of(run), name)
            others = [other for other in self._toolbox.offer(tx, run, ["*"]) if other.name != name]
            toolset = pin(tx, [tool, *others])
            if not (run.parent_id and (middleware := middleware_above(tx, run))):
                return toolset
            ask, _ = next(ancestor_asks(tx, run))
            return WrappedOffer(
                toolset, middleware, structs.replace(ask, goal="", messages=[], attachments=[])
            )

        return offer


async def _read_result(step: StepCall, key: str) -> Effect[ToolResult]:
    result = step.result(key, ToolResult)
    return lambda _tx: result
