"""The event log, newest first."""

from collections.abc import Iterator

from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.base import Page
from kernova_client.protocol.events import Event
from kernovad.tui import text
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open

_COLOURS = {"failed": "red", "exceeded": "red", "completed": "green", "requested": "yellow"}
_HIDDEN_FIELDS = ("id", "runId", "callId", "usage", "kind")


class Events(Listing[Event]):
    TITLE = "Events"
    ABOUT = "The event log, as it is written"
    EMPTY = ("No events yet.", "Every change in the daemon appears here as it happens.")
    SEARCH = "Part of a type, or a pattern such as tool.* or *.failed"
    ROW_ACTIONS = ("run",)
    BINDINGS = [Binding("s", "run", "steps", tooltip="Show the steps of the event's run")]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[Event]("Seq", lambda row: row.seq, 8, right=True, style=MUTED, needs=110),
            Column[Event]("Time", lambda row: text.local(row.timestamp, "%H:%M:%S"), 8, style=MUTED),
            Column[Event]("Type", _type, 22),
            Column[Event]("Data", _summary),
        ]
        super().__init__(session, columns)

    async def fetch(self, cursor: str | None) -> Page[Event]:
        pattern = self.words if "*" in self.words else f"*{self.words}*"
        return await self.kernel.events.list(pattern=pattern, newest_first=True, limit=PAGE, cursor=cursor)

    def key(self, row: Event) -> int:
        return row.seq

    def heading(self, row: Event) -> str:
        return f"{row.type} · {row.seq}"

    def summary(self) -> Text:
        return Text("g follows again", "yellow") if self.table.cursor else Text("following", "green")

    def describe(self, row: Event) -> Iterator[Line]:
        yield from text.outline(row.data)
        yield Line()
        yield from text.fields(
            {"Time": text.local(row.timestamp), "Run": row.run_id, "Owner": row.owner, "Cause": row.caused_by}
        )

    def allows(self, action: str, row: Event) -> bool:
        return action != "run" or row.run_id is not None

    def action_run(self) -> None:
        self.post_message(Open("steps", str(self.row.run_id)))


def _type(event: Event) -> Text:
    return text.cell(event.type, _COLOURS.get(event.type.rpartition(".")[2], "blue"))


def _summary(event: Event) -> object:
    if event.run_id and isinstance(event.data, dict):
        return {key: value for key, value in event.data.items() if key not in _HIDDEN_FIELDS}
    return event.data
