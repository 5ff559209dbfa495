"""Approvals. Each is shown in full, and one key decides it."""

import time
from collections.abc import Iterator
from typing import Any, Literal

import msgspec
from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import Page
from kernovad.tui import text
from kernovad.tui.dialogs import Prompt
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open
from kernovad.tui.views.runs import subject

# A key is ignored for this long after the selection moves by itself, since it was meant for the previous row.
_READING_S = 0.6


class Approvals(Listing[Approval]):
    TITLE = "Approvals"
    ABOUT = "Tool calls that wait for your decision"
    EMPTY = (
        "Nothing waits for your approval.",
        "A call waits here if its tool has requires_approval,",
        "or if nobody knows whether it took effect. Press f for past decisions.",
    )
    FACETS = (None, "approved", "denied", "expired", "all")
    ROW_ACTIONS = ("approve", "deny", "explain", "edit", "run")
    BINDINGS = [
        Binding("y", "approve", "approve", tooltip="Approve the call"),
        Binding("n", "deny", "deny", tooltip="Deny the call"),
        Binding("N", "explain", "explain", show=False, tooltip="Deny the call, and tell the model why"),
        Binding("e", "edit", "edit", tooltip="Change the arguments, then approve"),
        Binding("s", "run", "steps", show=False, tooltip="Show the steps of the run that asks"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[Approval]("Status", _status, 11),
            Column[Approval]("Tool", lambda row: row.tool, 16, style="blue"),
            Column[Approval]("Arguments", lambda row: row.arguments),
            Column[Approval]("Owner", lambda row: row.owner, 9, style=MUTED),
            Column[Approval]("Age", lambda row: text.age(row.created_at), 4, right=True, style=MUTED),
        ]
        super().__init__(session, columns)
        self._readable_at = 0.0
        self._wanted: str | None = None

    def enter(self, item: str | None) -> None:
        super().enter(item)
        if item:
            self._wanted = item
            self.narrow("", None)

    async def load(self) -> None:
        wanted, self._wanted = self._wanted, None
        await super().load()
        if wanted:
            self.select(wanted)

    async def fetch(self, cursor: str | None) -> Page[Approval]:
        status: Any = self.facet or "pending"
        return await self.kernel.approvals.list(status=status, limit=PAGE, cursor=cursor)

    def key(self, row: Approval) -> str:
        return row.id

    def heading(self, row: Approval) -> str:
        return f"{row.tool} · {row.id}"

    def describe(self, row: Approval, asker: Text | None = None) -> Iterator[Line]:
        yield Line(row.message, "yellow" if row.reason == "requires_approval" else "bold red")
        yield Line()
        yield from text.outline(row.arguments) if row.arguments else [Line("No arguments.", MUTED)]
        yield Line()
        decided = row.decided_at and text.joined(row.status, text.local(row.decided_at), row.decision_reason)
        yield from text.fields(
            {
                "Asked by": asker,
                "Run": text.joined(row.run_id, f"owner {row.owner}", f"app {row.app}"),
                "Decided": decided,
                "Expires": None if decided else text.local(row.expires_at),
            }
        )

    async def describe_fully(self, row: Approval) -> Iterator[Line]:
        run = await self.kernel.runs.get(row.run_id)
        return self.describe(row, text.joined(run.name, text.cell(subject(run))))

    def allows(self, action: str, row: Approval) -> bool:
        return row.status == "pending" or action not in ("approve", "deny", "explain", "edit")

    def selection_changed(self, *, by_user: bool) -> None:
        self._readable_at = 0 if by_user else time.monotonic() + _READING_S

    def action_approve(self) -> None:
        if self._was_read():
            self._decide(self.row, "approve")

    def action_deny(self) -> None:
        if self._was_read():
            self._decide(self.row, "deny")

    def action_explain(self) -> None:
        row = self.row
        prompt = Prompt(f"Deny {row.tool}", "The reason, which the model will read")
        self.open_dialog(prompt, lambda reason: self._decide(row, "deny", reason=reason.strip() or None))

    def action_edit(self) -> None:
        self._edit(self.row, text.editable(self.row.arguments))

    def action_run(self) -> None:
        self.post_message(Open("steps", self.row.run_id))

    def _edit(self, row: Approval, draft: str) -> None:
        def edited(answer: str) -> None:
            try:
                arguments = msgspec.json.decode(answer, type=dict[str, Any])
            except (msgspec.DecodeError, RecursionError) as error:
                self._edit(row, answer)
                self.show_toast(f"The arguments must be a JSON object. {error}", failed=True)
            else:
                self._decide(row, "approve", arguments=arguments)

        self.open_dialog(Prompt(f"Approve {row.tool} with these arguments", text=draft), edited)

    def _was_read(self) -> bool:
        if time.monotonic() < self._readable_at:
            self.show_toast(
                "This call has only just appeared. Read it, then press the key again.", failed=True
            )
            return False
        return True

    def _decide(self, row: Approval, decision: Literal["approve", "deny"], **more: Any) -> None:
        self.act(
            lambda: self.kernel.approvals.decide(row.id, decision, **more),
            lambda decided: f"{decided.status.capitalize()} {row.tool}.",
        )


def _status(row: Approval) -> Text:
    if row.status != "pending":
        return text.status(row.status)
    return (
        Text("◆ pending", "yellow")
        if row.reason in ("requires_approval", "forked")
        else Text("? in doubt", "red")
    )
