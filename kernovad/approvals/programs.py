"""Waiting for a decision, from any program."""

from typing import Any

from kernova_client.protocol.approvals import ApprovalStatus
from kernova_client.protocol.base import Value
from kernovad.engine import Context, Step


class Decision(Value, omit_defaults=True):
    status: ApprovalStatus
    arguments: dict[str, Any] | None = None
    """Set if the approver changed them."""
    reason: str | None = None


EXPIRE = Step("approval.expire", str, Decision)


def wait_key(approval_id: str) -> str:
    return f"approval:{approval_id}"


async def await_decision(ctx: Context, approval_id: str) -> Decision:
    key = wait_key(approval_id)
    return await ctx.wait(key, Decision) or await ctx.step(f"{key}:expire", EXPIRE, approval_id)
