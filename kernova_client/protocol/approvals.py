"""Approvals: questions that a run has put to a person."""

from datetime import datetime
from typing import Any, Literal

from kernova_client.protocol.base import Done, Keyed, Listing, Method, Name, Owned, Page, Value

ApprovalStatus = Literal["pending", "approved", "denied", "expired", "resolved", "cancelled"]
"""`resolved`: a late result answered the question. `cancelled`: its run ended first."""


class Approval(Value, kw_only=True):
    id: str
    run_id: str
    owner: str
    app: str
    tool: str
    arguments: dict[str, Any]
    """As the approver edited them, or else as they were asked for."""
    requested_arguments: dict[str, Any] = {}
    """As they were asked for."""
    reason: str
    """`requires_approval`, `outcome_unknown`, `repeats_unknown` (such a call again), `replay_mismatch` or `forked`."""
    message: str
    status: ApprovalStatus
    decision_reason: str | None
    created_at: datetime
    expires_at: datetime
    decided_at: datetime | None
    decided_by: str | None = None


class ListApprovals(Listing, kw_only=True):
    status: ApprovalStatus | Literal["all"] = "pending"
    run_id: str | None = None


class Decide(Keyed):
    id: Name
    decision: Literal["approve", "deny"]
    arguments: dict[str, Any] | None = None
    """In place of those that were asked for. If the tool would refuse them, the approval stays pending."""
    reason: str | None = None
    always: bool = False
    """With `approve`, also make a standing grant. An unknown outcome gets none."""
    by: Name | None = None
    """Who decided. By default, the caller's token, or `admin`."""


class DecideUnknown(Keyed):
    handler: Name
    """The name of a tool, task, schedule, step or channel, as in an approval's `tool`."""
    decision: Literal["approve", "deny"]
    reason: str | None = None
    by: Name | None = None


class Claim(Owned):
    id: Name
    finished: bool = False
    """Say that the handler which was called has returned."""


class Claimed(Value):
    granted: bool


class Grant(Value, kw_only=True):
    """What an owner's runs may do unasked: any request to `host`; or call `tool`, with `arguments` if they are set."""

    id: str
    owner: str
    host: str | None
    tool: str | None
    app: str | None
    arguments: dict[str, Any] | None
    granted_by: str | None
    created_at: datetime


class RevokeGrant(Keyed):
    id: Name


class Decided(Value):
    count: int


LIST = Method(
    "approval.list", ListApprovals, Page[Approval], "user", "List approvals, by default the pending."
)
DECIDE = Method("approval.decide", Decide, Approval, "admin", "Approve or deny. The first decision wins.")
DECIDE_UNKNOWN = Method(
    "approval.decideUnknown",
    DecideUnknown,
    Decided,
    "admin",
    "Approve or deny all the pending unknown outcomes of one handler.",
)
CLAIM = Method(
    "approval.claim",
    Claim,
    Claimed,
    "admin",
    "Become the one process that decides an approval in code. It waits while another is doing so.",
)
RESPOND = Method("shell.confirm.respond", Decide, Approval, "admin", "Another name for `approval.decide`.")
LIST_GRANTS = Method("grant.list", Listing, Page[Grant], "admin", "List standing grants, oldest first.")
REVOKE_GRANT = Method("grant.revoke", RevokeGrant, Done, "admin", "Remove a standing grant.")
