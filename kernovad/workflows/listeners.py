"""The `listeners` table, and the reader that delivers events to the workflow steps that wait for them.

In one transaction, a step searches the log up to its end and stores its listener. The reader continues from exactly
there, so no event is missed.
"""

import functools
from collections.abc import Collection, Iterator
from typing import Any

from msgspec import Struct

from kernova_client.protocol.events import Event
from kernovad.engine import Effect, Run, signal
from kernovad.events import EventFeed, filters, log
from kernovad.events.cursor import Cursor
from kernovad.store import Reader, Store, Tx, dump, load

_BATCH_SIZE = 256
# When no event matches, the cursor is saved only once a restart would have `_UNSAVED_EVENTS` to read again.
_CURSOR = Cursor("listeners")
_UNSAVED_EVENTS = 10_000


class EventFilter(Struct, frozen=True):
    pattern: str
    filter: dict[str, Any]
    after: int | None
    """None means from now."""
    taken: Collection[int]
    """The events that the run's earlier waits were given."""


def wait_key(listener: int) -> str:
    return f"event {listener}"


def remove(tx: Tx, listener: int) -> None:
    tx.execute("DELETE FROM listeners WHERE id = ?", (listener,))


class Listeners:
    def __init__(self, store: Store, feed: EventFeed) -> None:
        self._store = store
        self._feed = feed
        self._shapes = _shapes(store.reader)
        self._position = self._saved = _unread_after(store.reader, feed.head)

    async def listen(self, run: Run, wanted: EventFilter) -> Effect[int]:
        """The body of the step that starts to listen. Pass its result to `wait_key` for the key to wait on."""
        searched = self._feed.head
        after = searched if wanted.after is None else wanted.after
        early = await self._store.read(lambda db: _first_match(db, run.owner, wanted, after, searched))

        def listen(tx: Tx) -> int:
            head, (path, value) = log.head(tx), _index_entry(wanted.filter)
            listener: int = tx.value(
                "INSERT INTO listeners VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                (run.id, run.owner, wanted.pattern, dump(wanted.filter), path, value, head),
            )
            if event := early or _first_match(tx, run.owner, wanted, searched, head):
                _signal_listener(tx, listener, run.id, event)
            else:
                tx.after_commit(lambda: self._shapes.add((wanted.pattern, path)))
            return listener

        return listen

    async def catch_up(self) -> None:
        """Deliver the stored events. This comes before runs resume, so an event from before a crash beats a timeout."""
        while self._position < self._feed.head:
            await self._read_batch()

    async def serve(self) -> None:
        while True:
            await self._feed.beyond(self._position)
            await self._read_batch()

    async def _read_batch(self) -> None:
        db, head = self._store.reader, self._feed.head
        through = log.batch_end(db, self._position, head, _BATCH_SIZE) if self._shapes else head
        is_overdue = self._shapes and through - self._saved > _UNSAVED_EVENTS
        if is_overdue or any(self._matches(db, through)):
            await self._store.write_with_retry(functools.partial(self._deliver, through=through))
            self._saved = through
        self._position = through

    def _deliver(self, tx: Tx, through: int) -> None:
        for listener, run_id, event in sorted(self._matches(tx, through), key=lambda match: match[2].seq):
            _signal_listener(tx, listener, run_id, event)
        _CURSOR.save(tx, through)
        sql = "SELECT 1 FROM listeners WHERE pattern = ? AND path = ? LIMIT 1"
        gone = {shape for shape in self._shapes if not tx.one(sql, shape)}
        tx.after_commit(lambda: self._shapes.difference_update(gone))

    def _matches(self, db: Reader, through: int) -> Iterator[tuple[int, str, Event]]:
        for pattern, path in self._shapes:
            for event in log.between(db, self._position, through, pattern, None):
                value = _indexed(filters.field(event.data, path)) if path else ""
                rows = db.all(
                    """SELECT id, run_id, filter FROM listeners WHERE pattern = ? AND path = ? AND value = ?
                    AND after < ? AND owner = coalesce(?, owner)""",
                    (pattern, path, value, event.seq, event.owner),
                )
                for listener, run_id, filter in rows:
                    if filters.passes(event.data, load(filter)):
                        yield listener, run_id, event


def _signal_listener(tx: Tx, listener: int, run_id: str, event: Event) -> None:
    signal(tx, run_id, wait_key(listener), event)
    remove(tx, listener)


def _first_match(db: Reader, owner: str, wanted: EventFilter, after: int, through: int) -> Event | None:
    while after < through:
        start, after = after, log.batch_end(db, after, through, _BATCH_SIZE)
        for event in log.between(db, start, after, wanted.pattern, None):
            is_open = event.owner in (None, owner) and event.seq not in wanted.taken
            if is_open and filters.passes(event.data, wanted.filter):
                return event
    return None


def _index_entry(filter: dict[str, Any]) -> tuple[str, str]:
    """The filter's first entry with a plain value. Listeners are indexed by it, so an event reads few of them."""
    entries = ((path, _indexed(value)) for path, value in filter.items())
    return next(((path, value) for path, value in entries if path and value), ("", ""))


def _indexed(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return dump(value) if isinstance(value, str | int | float) else ""


def _shapes(db: Reader) -> set[tuple[str, str]]:
    return {(pattern, path) for pattern, path in db.all("SELECT DISTINCT pattern, path FROM listeners")}


def _unread_after(db: Reader, head: int) -> int:
    earliest = db.value("SELECT coalesce(min(after), ?) FROM listeners", (head,))
    return max(_CURSOR.position(db) or 0, int(earliest))
