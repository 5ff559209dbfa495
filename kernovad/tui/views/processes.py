"""Background processes."""

from collections.abc import Iterator

from textual.binding import Binding

from kernova_client.protocol.base import Page
from kernova_client.protocol.processes import ProcessInfo
from kernovad.tui import text
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open

_STATUSES_FOR = {
    "suspend": ("running", "waiting"),
    "resume": ("suspended",),
    "kill": ("running", "waiting", "suspended"),
    "retry": ("failed", "cancelled"),
}


class Processes(Listing[ProcessInfo]):
    TITLE = "Processes"
    ABOUT = "What tools have left running, with its state"
    EMPTY = (
        "No processes.",
        "A tool that returns a Process leaves it running while its agent talks on.",
    )
    FACETS = (None, "live", "ended")
    SEARCH = "A thread's id"
    ROW_ACTIONS = (*_STATUSES_FOR, "steps")
    BINDINGS = [
        Binding("enter", "open", "open", show=False, tooltip="Open the selected row"),
        Binding("p", "suspend", "suspend", tooltip="Suspend the process"),
        Binding("u", "resume", "resume", tooltip="Resume the process"),
        Binding("c", "kill", "kill", tooltip="Kill the process"),
        Binding("r", "retry", "retry", tooltip="Restore the process from its last snapshot"),
        Binding("s", "steps", "steps", tooltip="Show the steps of the process's run"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[ProcessInfo]("Status", lambda process: text.status(process.status), 11),
            Column[ProcessInfo]("Type", lambda process: process.type.rpartition(".")[2], 14, style="blue"),
            Column[ProcessInfo]("Description", lambda process: process.description),
            Column[ProcessInfo]("Thread", lambda process: process.thread_id, 10, style=MUTED),
            Column[ProcessInfo](
                "Age", lambda process: text.age(process.created_at), 4, right=True, style=MUTED
            ),
        ]
        super().__init__(session, columns)

    def tick(self) -> None:
        # Poll, since no event is sent for a snapshot or for the loss of a client.
        self.mark_stale()

    async def fetch(self, cursor: str | None) -> Page[ProcessInfo]:
        ended = None if self.facet is None else self.facet == "ended"
        return await self.kernel.processes.list(
            thread_id=self.words or None, ended=ended, limit=PAGE, cursor=cursor
        )

    def key(self, row: ProcessInfo) -> str:
        return row.id

    def describe(self, row: ProcessInfo) -> Iterator[Line]:
        if row.status == "waiting":
            yield Line(f"No client holds it. It waits for one that serves `{row.tool}`.", "yellow")
        if row.error and row.status == "failed":
            yield Line(row.error.message, "red")
        yield from text.fields(
            {
                "About": row.description,
                "Result": row.output,
                "State": row.state,
                "Saved": f"{text.age(row.saved_at)} ago",
                "Tools": text.joined(*row.tools),
                "From": text.joined(row.tool, text.cell(row.arguments)),
                "For": text.joined(row.owner, row.thread_id and f"thread {row.thread_id}", f"app {row.app}"),
            }
        )

    def allows(self, action: str, row: ProcessInfo) -> bool:
        return action not in _STATUSES_FOR or row.status in _STATUSES_FOR[action]

    def action_suspend(self) -> None:
        id = self.row.id
        self.act(lambda: self.kernel.processes.suspend(id), lambda _: "Suspended.")

    def action_resume(self) -> None:
        id = self.row.id
        self.act(lambda: self.kernel.processes.resume(id), lambda _: "Resumed.")

    def action_kill(self) -> None:
        row = self.row
        self.confirm(
            "Kill this process?", _subject(row), lambda: self.kernel.processes.kill(row.id), "Killed."
        )

    def action_retry(self) -> None:
        row = self.row
        self.confirm(
            "Restore this process?", _subject(row), lambda: self.kernel.runs.retry(row.id), "Restored."
        )

    def action_steps(self) -> None:
        self.post_message(Open("steps", self.row.id))


def _subject(process: ProcessInfo) -> str:
    return f"{process.type}: {process.description}"
