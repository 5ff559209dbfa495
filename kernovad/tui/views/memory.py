"""One owner's memory."""

from collections.abc import Iterator
from typing import Any

from rich.text import Text
from textual.binding import Binding

from kernova_client.protocol.base import DEFAULT, Page
from kernova_client.protocol.events import Event
from kernova_client.protocol.memory import MemoryEntry, MemoryStats
from kernovad.tui import text
from kernovad.tui.dialogs import Prompt
from kernovad.tui.listing import Listing
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line

_COLOURS = {"shortterm": "yellow", "working": "cyan", "longterm": "green", "episodic": "magenta"}


class Memory(Listing[MemoryEntry]):
    TITLE = "Memory"
    ABOUT = "Search, add, promote and forget memories"
    EMPTY = ("Nothing is remembered for this owner.", "Press a to add a memory, or o for another owner's.")
    FACETS = (None, *_COLOURS)
    SEARCH = "Words or a question. The best matches come first"
    ROW_ACTIONS = ("promote", "forget")
    BINDINGS = [
        Binding("enter", "open", "open", show=False, tooltip="Open the selected row"),
        Binding("a", "add", "add", tooltip="Add a memory to the layer shown, or to longterm"),
        Binding("p", "promote", "promote", tooltip="Promote the memory to a more lasting layer"),
        Binding("d", "forget", "forget", tooltip="Forget the memory"),
        Binding("o", "owner", "owner", show=False, tooltip="Show another owner's memory"),
    ]

    def __init__(self, session: Session) -> None:
        columns = [
            Column[MemoryEntry]("Layer", lambda row: Text(row.layer, _COLOURS[row.layer]), 9),
            Column[MemoryEntry]("Content", lambda row: text.cell(row.content, MUTED * row.archived)),
            Column[MemoryEntry]("Tags", lambda row: ", ".join(row.tags), 16, style="blue", needs=100),
            Column[MemoryEntry]("Imp.", lambda row: f"{row.importance:.2f}", 4, right=True),
            Column[MemoryEntry]("Age", lambda row: text.age(row.created_at), 4, right=True, style=MUTED),
        ]
        super().__init__(session, columns)
        self._owner = DEFAULT
        self._stats: MemoryStats | None = None

    def event_received(self, event: Event) -> None:
        # A search may call the embedder, so events do not repeat it.
        if not self.words:
            self.mark_stale()

    async def fetch(self, cursor: str | None) -> Page[MemoryEntry]:
        memory, layer = self.kernel.memory, self._layer
        if cursor is None:
            self._stats = await memory.stats(owner=self._owner)
        if self.words:
            return Page(await memory.recall(self.words, layer, limit=50, owner=self._owner))
        return await memory.list(layer=layer, owner=self._owner, limit=PAGE, cursor=cursor)

    def key(self, row: MemoryEntry) -> str:
        return row.id

    def caption(self) -> str:
        return f"{self.TITLE} · owner {self._owner}"

    def summary(self) -> Text | str:
        if self._stats is None or not self._stats.entries:
            return ""
        layers = self._stats.layers.items()
        return text.joined(
            *(f"{text.count(stats.entries)} {name}" for name, stats in layers if stats.entries)
        )

    def describe(self, row: MemoryEntry) -> Iterator[Line]:
        yield Line(row.content)
        yield Line()
        flags = ("shared" * row.shared, "archived" * row.archived)
        yield from text.fields(
            {
                "Layer": text.joined(row.layer, text.counted(row.tokens, "token"), *flags),
                "Tags": ", ".join(row.tags),
                "Score": row.score and f"{row.score:.3f}",
                "Stored": text.joined(text.local(row.created_at), row.source and f"from {row.source}"),
                "Expires": row.expires_at and text.local(row.expires_at),
                "Thread": row.thread_id,
                "Metadata": row.metadata,
            }
        )

    def allows(self, action: str, row: MemoryEntry) -> bool:
        return action != "promote" or row.layer != "longterm"

    def action_add(self) -> None:
        def add(content: str) -> None:
            if content.strip():
                self.act(
                    lambda: self.kernel.memory.remember(content, self._layer, owner=self._owner),
                    lambda entry: f"Remembered in {entry.layer}.",
                )

        self.open_dialog(
            Prompt(f"Remember in {self.facet or 'longterm'}", "A fact for agents to recall"), add
        )

    def action_promote(self) -> None:
        row = self.row
        self.act(
            lambda: self.kernel.memory.promote(row.id, owner=self._owner),
            lambda entry: f"Promoted to {entry.layer}.",
        )

    def action_forget(self) -> None:
        row = self.row
        self.confirm(
            "Forget this for good?",
            row.content,
            lambda: self.kernel.memory.forget(row.id, owner=self._owner),
            "Forgotten.",
        )

    def action_owner(self) -> None:
        def switch(owner: str) -> None:
            self._owner, self._stats = owner.strip() or DEFAULT, None
            self.narrow(self.words, self.facet)

        self.open_dialog(Prompt("Whose memory?", DEFAULT, self._owner), switch)

    @property
    def _layer(self) -> Any:
        return self.facet
