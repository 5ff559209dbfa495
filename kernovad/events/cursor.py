"""The `event_cursors` table: how far each of the daemon's own readers has read the event log."""

from dataclasses import dataclass

from kernovad.events import log
from kernovad.store import Reader, Store, Tx


@dataclass(frozen=True)
class Cursor:
    name: str

    def position(self, db: Reader) -> int | None:
        seq: int | None = db.value("SELECT seq FROM event_cursors WHERE name = ?", (self.name,))
        return seq

    def save(self, tx: Tx, seq: int) -> None:
        tx.execute("INSERT OR REPLACE INTO event_cursors VALUES (?, ?)", (self.name, seq))

    async def open(self, store: Store) -> int:
        """Where the reader left off. One that is new, or was turned off, starts at the end of the log."""
        if (seq := self.position(store.reader)) is None:
            seq = log.head(store.reader)
            await store.write(lambda tx: self.save(tx, seq))
        return seq

    async def drop(self, store: Store) -> None:
        """Turn the reader off, so that it never gets the events that come meanwhile."""
        if self.position(store.reader) is not None:
            await store.write(lambda tx: tx.execute("DELETE FROM event_cursors WHERE name = ?", (self.name,)))
