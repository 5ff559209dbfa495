"""One use of a tool, from any program: the call, and the approvals before and after it."""

import itertools
from typing import Any, Literal, cast

from msgspec import Struct, json, structs

from kernova_client.errors import OutcomeUnknown
from kernova_client.protocol.base import Failure, Value
from kernovad.approvals.programs import Decision, await_decision
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds.tool import ToolInput, ToolOutput


class ToolUse(Struct, frozen=True, kw_only=True):
    name: str
    arguments: str
    """JSON text, as a model wrote it."""
    toolset: str
    """The content hash of the tools on offer."""
    cut_off: bool = False
    """The model ran out of tokens in this reply, so even arguments that parse may be incomplete."""
    dry_run: bool = False
    whole: bool = False
    """The result is for code, so it is not cut to what a model is shown."""
    approved: bool = False
    thread_id: str | None = None
    metadata: dict[str, Any] = {}


class ToolResult(Value, tag="result", omit_defaults=True):
    """What the model is told. A tool's error is a result like any other."""

    output: Any = None
    error: Failure | None = None

    @property
    def text(self) -> str:
        if self.error:
            return f"Error: {self.error.message}"
        return self.output if isinstance(self.output, str) else json.encode(self.output).decode()


class Held(Value, tag="held"):
    approval_id: str
    about: Literal["permission", "doubt"]


class Doubt(Struct, frozen=True):
    use: ToolUse
    key: str
    cause: str


class Verdict(Struct, frozen=True):
    use: ToolUse
    key: str
    held: Held
    decision: Decision


Attempt = ToolResult | Held

CALL: Step[ToolUse, Attempt] = Step("tool.call", ToolUse, cast(Any, Attempt))
QUESTION: Step[Doubt, Attempt] = Step("tool.question", Doubt, cast(Any, Attempt))
SETTLE = Step("tool.settle", Verdict, ToolResult)
OFFER = Step("tool.offer", str, str)


async def invoke_tool(ctx: Context, input: ToolInput) -> ToolOutput:
    """One call, with no model. A tool's error is this run's output, as it would be a model's."""
    use = ToolUse(
        name=input.name,
        arguments=json.encode(input.arguments).decode(),
        toolset=await ctx.step("offer", OFFER, input.name),
        dry_run=input.dry_run,
        whole=True,
    )
    _, result = await _see_through(ctx, "tool", use)
    return ToolOutput(result.output, result.error)


async def use_tool(ctx: Context, key: str, use: ToolUse) -> str:
    """Take a call to its end, and return the key under which its `ToolResult` is recorded."""
    result_key, _ = await _see_through(ctx, key, use)
    return result_key


async def _see_through(ctx: Context, key: str, use: ToolUse) -> tuple[str, ToolResult]:
    for round in itertools.count():
        call_key = result_key = f"{key}:{round}" if round else key
        try:
            attempt = await ctx.step(call_key, CALL, use)
        except StepFailed as failed:
            if failed.failure.code != OutcomeUnknown.code:
                raise
            result_key = f"{call_key}:unknown"
            attempt = await ctx.step(result_key, QUESTION, Doubt(use, call_key, failed.failure.message))
        if isinstance(attempt, ToolResult):
            result = attempt
            break

        decision = await await_decision(ctx, attempt.approval_id)
        if decision.status != "approved":
            result_key = f"{call_key}:settle"
            result = await ctx.step(result_key, SETTLE, Verdict(use, call_key, attempt, decision))
            break
        arguments = use.arguments if decision.arguments is None else json.encode(decision.arguments).decode()
        use = structs.replace(use, approved=True, arguments=arguments)
    return result_key, result
