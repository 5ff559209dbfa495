"""One use of a tool, from any program: the call, and the approvals before and after it."""

from typing import Any, cast

from msgspec import Struct, json, structs

from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.messages import Attachment
from kernovad.approvals.at_most_once import PendingApproval, SideEffect, at_most_once, attempt_keys
from kernovad.approvals.programs import Decision
from kernovad.engine import Context, Step


class Edit(Value, omit_defaults=True):
    """The arguments with which a call was made, where an approver changed them."""

    arguments: dict[str, Any]
    reason: str | None = None


class ToolUse(Struct, frozen=True, kw_only=True):
    name: str
    arguments: str
    """JSON text, as a model wrote it."""
    toolset: str
    """The content hash of the tools on offer."""
    cut_off: bool = False
    """The model ran out of tokens in this reply, so even arguments that parse may be incomplete."""
    dry_run: bool = False
    in_fork: bool = False
    whole: bool = False
    """The result is for code, so it is not cut to what a model is shown."""
    approved: bool = False
    edit: Edit | None = None
    thread_id: str | None = None
    metadata: dict[str, Any] = {}


class ToolResult(Value, tag="result", omit_defaults=True):
    """What the model is told. A tool's error is a result like any other."""

    output: Any = None
    error: Failure | None = None
    attachments: list[Attachment] = []
    edit: Edit | None = None

    @property
    def text(self) -> str:
        if self.edit is None:
            return self._outcome
        comment = f" They said: {self.edit.reason}" if self.edit.reason else ""
        arguments = json.encode(self.edit.arguments).decode()
        return f"[The approver changed the arguments, so the call was made with {arguments}.{comment}]\n{self._outcome}"

    @property
    def _outcome(self) -> str:
        if self.error:
            return f"Error: {self.error.message}"
        return self.output if isinstance(self.output, str) else json.encode(self.output).decode()


def _approved(use: ToolUse, decision: Decision) -> ToolUse:
    if decision.arguments is None:
        return structs.replace(use, approved=True)
    edit = Edit(decision.arguments, decision.reason)
    return structs.replace(use, approved=True, arguments=json.encode(decision.arguments).decode(), edit=edit)


Attempt = ToolResult | PendingApproval

CALL: Step[ToolUse, Attempt] = Step("tool.call", ToolUse, cast(Any, Attempt))
TOOL_CALL: SideEffect[ToolUse, ToolResult] = SideEffect.declare(CALL, ToolResult, _approved)


async def use_tool(ctx: Context, key: str, use: ToolUse) -> str:
    """Take a call to its end, and return the key under which its `ToolResult` is recorded."""
    result_key, _ = await at_most_once(ctx, TOOL_CALL, use, attempt_keys(key))
    return result_key
