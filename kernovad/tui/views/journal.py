"""One owner's journal."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.base import DEFAULT, Page
from kernova_client.protocol.events import Event
from kernova_client.protocol.journal import JournalEntry
from kernovad.tui import text
from kernovad.tui.dialogs import Prompt
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line
from kernovad.tui.view import Open

_COLOURS = {
    "thought": "magenta",
    "action": "blue",
    "observation": "cyan",
    "reflection": "magenta",
    "decision": "yellow",
    "error": "red",
    "milestone": "green",
}


class Journal(Listing[JournalEntry]):
    TITLE = "Journal"
    ABOUT = "What agents and people noted, among what runs and tools did"
    EMPTY = ("This owner's journal is empty.", "Press a to write an entry, or o for another owner's.")
    FACETS = (None, *_COLOURS)
    SEARCH = "Words or a question. The best matches come first"
    ROW_ACTIONS = ("run",)
    BINDINGS = [
        Binding("a", "add", "add", tooltip="Write an entry of the type shown, or a thought"),
        Binding("s", "run", "steps", tooltip="Show the steps of the entry's run"),
        Binding("o", "owner", "owner", show=False, tooltip="Show another owner's journal"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[JournalEntry]("Type", lambda row: Text(row.type, _COLOURS[row.type]), 11),
            Column[JournalEntry]("Entry", lambda row: row.content),
            Column[JournalEntry]("Age", lambda row: text.age(row.created_at), 4, right=True, style=MUTED),
        ]
        super().__init__(session, columns)
        self._owner = DEFAULT

    def event_received(self, event: Event) -> None:
        # A search may call the embedder, so events do not repeat it.
        if not self.words:
            self.mark_stale()

    async def fetch(self, cursor: str | None) -> Page[JournalEntry]:
        journal = self.kernel.journal
        type: Any = self.facet
        if self.words:
            return Page(await journal.search(self.words, 50, type, owner=self._owner))
        return await journal.list(type=type, owner=self._owner, limit=PAGE, cursor=cursor)

    def key(self, row: JournalEntry) -> int:
        return row.id

    def heading(self, row: JournalEntry) -> str:
        return f"{row.type} · {text.local(row.created_at)}"

    def caption(self) -> str:
        return f"{self.TITLE} · owner {self._owner}"

    def describe(self, row: JournalEntry) -> Iterator[Line]:
        yield Line(row.content)
        yield Line()
        yield from text.fields(
            {
                "Confidence": row.confidence,
                "Event": row.event,
                "Run": row.run_id,
                "Session": row.session_id,
                "Metadata": row.metadata,
            }
        )

    def allows(self, action: str, row: JournalEntry) -> bool:
        return action != "run" or row.run_id is not None

    def action_add(self) -> None:
        type: Any = self.facet or "thought"

        def add(content: str) -> None:
            if content.strip():
                self.act(
                    lambda: self.kernel.journal.add(content, type, owner=self._owner), lambda _: "Noted."
                )

        self.open_dialog(Prompt(f"New {type}", "Something worth keeping"), add)

    def action_run(self) -> None:
        self.post_message(Open("steps", str(self.row.run_id)))

    def action_owner(self) -> None:
        def switch(owner: str) -> None:
            self._owner = owner.strip() or DEFAULT
            self.narrow(self.words, self.facet)

        self.open_dialog(Prompt("Whose journal?", DEFAULT, self._owner), switch)
