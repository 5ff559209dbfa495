"""Runs, and what the views of tasks, processes and steps share with them."""

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any, ClassVar

from textual.binding import Binding

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Page
from kernova_client.protocol.runs import Run
from kernovad.tui import text
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open, View

_SCAN_PAGE, _MAX_SCANS = 500, 20

STATUSES: tuple[str | None, ...] = (None, "running", "waiting", "pending", "failed", "completed", "cancelled")
RUN_KEYS = [
    Binding("c", "cancel", "cancel", tooltip="Cancel the run and its descendants"),
    Binding("r", "retry", "retry", tooltip="Retry the run from its recorded steps"),
]

STATUS = Column[Run]("Status", lambda run: text.status(run.status), 11)
AGE = Column[Run]("Age", lambda run: text.age(run.created_at), 4, right=True, style=MUTED)
TIME = Column[Run]("Time", lambda run: text.took(run.started_at, run.ended_at), 6, right=True)
OWNER = Column[Run]("Owner", lambda run: run.owner, 12, style=MUTED, needs=110)
COLUMNS = [
    STATUS,
    Column[Run]("Kind", lambda run: run.kind, 8, style=MUTED, needs=90),
    Column[Run]("Name", lambda run: run.name or run.kind, 12, style="blue"),
    Column[Run]("Input", lambda run: subject(run)),
    OWNER,
    TIME,
    Column[Run]("Tokens", lambda run: text.tokens(run.usage), 6, right=True),
    Column[Run]("Cost", lambda run: text.cost(run.usage), 7, right=True),
    AGE,
]


def subject(run: Run) -> object:
    """The part of a run's input that says what it is for."""
    if run.kind == "message" and isinstance(run.input, dict):
        return run.input["message"]["content"]
    if isinstance(run.input, dict):
        for field in ("goal", "payload", "arguments", "content", "text", "input", "command"):
            if field in run.input:
                return run.input[field]
    return run.input


def describe_run(run: Run) -> Iterator[Line]:
    output = run.output.get("answer", run.output) if isinstance(run.output, dict) else run.output
    error = run.error and run.status == "failed" and f"{run.error.message} ({run.error.code})"
    yield Line(text.joined(text.status(run.status), f"{run.kind} {run.name}", text.spent(run.usage)))
    for line in text.fields(
        {
            "Error": error or None,
            "Waits on": ", ".join(run.waiting_on),
            "Input": subject(run),
            "Output": output,
            "Created": text.joined(text.local(run.created_at), f"owner {run.owner}", f"app {run.app}"),
            "Parent": run.parent_id,
        }
    ):
        yield line._replace(style="red") if line.body == error else line


def run_allows(action: str, run: Run) -> bool:
    return {"cancel": run.ended_at is None, "retry": run.status in ("failed", "cancelled")}.get(action, True)


def cancel(view: View, run: Run) -> None:
    view.confirm("Cancel this run?", _named(run), lambda: view.kernel.runs.cancel(run.run_id), "Cancelled.")


def retry(view: View, run: Run) -> None:
    view.confirm("Retry this run?", _named(run), lambda: view.kernel.runs.retry(run.run_id), "Retrying.")


def _named(run: Run) -> str:
    return text.joined(f"{run.kind} {run.name}", text.cell(subject(run))).plain


class RunListing(Listing[Run]):
    FACETS: ClassVar[tuple[str | None, ...]] = STATUSES
    ROW_ACTIONS = ("cancel", "retry")
    BINDINGS = [Binding("enter", "open", "steps", tooltip="Show the run's tree of steps"), *RUN_KEYS]

    def key(self, row: Run) -> str:
        return row.run_id

    def describe(self, row: Run) -> Iterable[Line]:
        return describe_run(row)

    def allows(self, action: str, row: Run) -> bool:
        return run_allows(action, row)

    def tick(self) -> None:
        super().tick()
        window = self.table.window
        if self.facet or any(run.ended_at is None for run in self.table.rows[window.start : window.stop]):
            self.mark_stale()

    def action_open(self) -> None:
        self.post_message(Open("steps", self.row.run_id))

    def action_cancel(self) -> None:
        cancel(self, self.row)

    def action_retry(self) -> None:
        retry(self, self.row)


class Runs(RunListing):
    TITLE = "Runs"
    ABOUT = "Every piece of work, with its steps, time, tokens and cost"
    EMPTY = ("No runs yet.", "Every ask, task and firing is a run.", "Press 2 to ask an agent something.")
    SEARCH = "Words, or a run's id, or kind:ask, owner:ada, app:kernova, thread:main"

    def __init__(self, session: Session) -> None:
        super().__init__(session, COLUMNS)

    async def fetch(self, cursor: str | None) -> Page[Run]:
        filters: dict[str, Any] = {"status": self.facet}
        words = []
        for word in self.words.split():
            field, _, value = word.partition(":")
            if field in ("kind", "owner", "app", "thread") and value:
                filters["thread_id" if field == "thread" else field] = value
            else:
                words.append(word)
        if len(words) == 1 and cursor is None:
            with contextlib.suppress(NotFound):
                return Page([await self.kernel.runs.get(words[0])])

        def is_shown(run: Run) -> bool:
            if not words:
                return "kind" in filters or not _is_part_of_a_turn(run)
            searched = f"{run.status} {run.kind} {run.name} {run.owner} {subject(run)}".casefold()
            return all(word.casefold() in searched for word in words)

        for _ in range(_MAX_SCANS):
            page = await self.kernel.runs.list(limit=_SCAN_PAGE if words else PAGE, cursor=cursor, **filters)
            shown, cursor = list(filter(is_shown, page.items)), page.next_cursor
            if shown or cursor is None:
                return Page(shown, cursor)
        # Further back than that, only a whole name is looked for, which the daemon can do itself.
        return await self.kernel.runs.list(limit=PAGE, cursor=cursor, name=" ".join(words) or None, **filters)


def _is_part_of_a_turn(run: Run) -> bool:
    """A chat's message and its reply, where all went well. The agent's run stands for the three."""
    if run.status != "completed":
        return False
    if run.kind == "message":
        return bool(run.output.get("askId"))
    return run.kind == "send" and run.parent_id is not None and bool(run.input.get("inReplyTo"))
