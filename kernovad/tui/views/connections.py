"""Channels, MCP servers and skills."""

from collections.abc import Iterator

from rich.text import Text

from kernova_client.protocol.base import Page
from kernovad.tui import text
from kernovad.tui.extensions import Extension, list_extensions
from kernovad.tui.listing import Listing
from kernovad.tui.session import Session
from kernovad.tui.table import Column
from kernovad.tui.text import MUTED, Line


class Connections(Listing[Extension]):
    TITLE = "Connections"
    ABOUT = "Channels, MCP servers and skills, and whether each works"
    EMPTY = ("No channels, MCP servers or skills.", "`kernovad channels add` adds a channel.")

    def __init__(self, session: Session) -> None:
        columns = [
            Column[Extension]("Status", _status, 10),
            Column[Extension]("Kind", lambda row: row.kind, 8, style=MUTED),
            Column[Extension]("Name", lambda row: row.name, 16, style="blue"),
            Column[Extension]("Detail", lambda row: row.problem or row.detail),
        ]
        super().__init__(session, columns)

    def tick(self) -> None:
        # Poll, since no event is sent when a connection is lost or a skill's file changes.
        self.mark_stale()

    async def fetch(self, cursor: str | None) -> Page[Extension]:
        words = self.words.lower()
        listed = await list_extensions(self.kernel)
        return Page([each for each in listed if words in f"{each.kind} {each.name} {each.detail}".lower()])

    def key(self, row: Extension) -> str:
        return f"{row.kind} {row.name}"

    def describe(self, row: Extension) -> Iterator[Line]:
        yield from text.fields(
            {row.kind.capitalize(): row.name, "Detail": row.detail, "Problem": row.problem}
        )


def _status(row: Extension) -> Text:
    return Text("✗ broken", "red") if row.problem else Text("✓ working", "green")
