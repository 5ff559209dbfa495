"""The `events` table."""

import contextlib
import itertools
from collections.abc import Callable, Iterator

import apsw

from kernova_client.errors import CursorExpired, Forbidden
from kernova_client.protocol.base import Page
from kernova_client.protocol.events import Event, ListEvents
from kernovad import clock
from kernovad.events.catalog import is_reserved
from kernovad.store import Reader, Row, Topic, Tx, dump, load, page

APPENDED: Topic[int] = Topic("event appended")

_SELECT = "SELECT seq, type, time, data, run_id, owner, caused_by FROM events"
_MATCHES = "type GLOB :glob AND (:owner IS NULL OR owner = :owner)"
_MAX_BATCH_CHARS = 2**18


def append(
    tx: Tx,
    type: str,
    data: object,
    *,
    owner: str | None = None,
    run_id: str | None = None,
    caused_by: int | None = None,
) -> int:
    tx.execute(
        "INSERT INTO events (type, time, data, run_id, owner, caused_by) VALUES (?, ?, ?, ?, ?, ?)",
        (type, tx.now, dump(data), run_id, owner, caused_by),
    )
    seq = tx.connection.last_insert_rowid()
    tx.notify(APPENDED, seq)
    return seq


def check_publishable(type: str) -> None:
    if is_reserved(type):
        raise Forbidden(f"`{type}` is reserved for the daemon. Choose another type, such as `app.{type}`.")


def head(db: Reader) -> int:
    return int(db.value("SELECT seq FROM sqlite_sequence WHERE name = 'events'") or 0)


def check_cursor(db: Reader, after: int) -> None:
    horizon = db.value("SELECT seq FROM event_horizon")
    if after < horizon:
        raise CursorExpired(f"Events up to {horizon} have been pruned. Start after it.", horizon=horizon)
    if after > head(db):
        raise CursorExpired(f"This log has no event {after}. Start again with no cursor.", horizon=horizon)


def batch_end(db: Reader, after: int, newest: int, size: int) -> int:
    """How far to read from `after` for at most `size` events. A restore leaves a wide gap in their numbers."""
    if newest - after <= size:
        return newest
    first = db.value("SELECT min(seq) FROM events WHERE seq > ?", (after,)) or newest
    return min(newest, int(first) + size - 1)


def between(db: Reader, after: int, through: int, pattern: str, owner: str | None) -> list[Event]:
    return [_event(row) for row in _rows(db, after, through, pattern, owner)]


def of_types(db: Reader, after: int, through: int, is_wanted: Callable[[str], bool]) -> Iterator[Event]:
    """The events of some types. The data of the others is not read."""
    for seq, type in db.all("SELECT seq, type FROM events WHERE seq > ? AND seq <= ?", (after, through)):
        if is_wanted(type):
            yield from map(_event, db.all(f"{_SELECT} WHERE seq = ?", (seq,)))


def some_between(
    db: Reader, after: int, through: int, pattern: str, owner: str | None
) -> tuple[list[Event], int]:
    """As `between`, but it stops early among large events. It also returns how far it read."""
    found, chars = [], 0
    with contextlib.closing(_rows(db, after, through, pattern, owner)) as rows:
        for row in rows:
            found.append(_event(row))
            chars += len(row[3])
            if chars > _MAX_BATCH_CHARS:
                return found, found[-1].seq
    return found, through


def _rows(db: Reader, after: int, through: int, pattern: str, owner: str | None) -> apsw.Cursor:
    return db.connection.execute(
        f"{_SELECT} WHERE seq > :after AND seq <= :through AND {_MATCHES} ORDER BY seq",
        {"after": after, "through": through, "glob": _glob(pattern), "owner": owner},
    )


def search(db: Reader, query: ListEvents, owner: str | None) -> Page[Event]:
    after, before = query.after, 2**62
    if query.cursor and query.newest_first:
        before = int(query.cursor)
    elif query.cursor:
        after = int(query.cursor)
    # A restore puts the horizon above the events that it keeps, and those can still be paged through.
    is_kept = query.cursor and db.value("SELECT 1 FROM events WHERE seq = ?", (after,))
    if after is not None and not is_kept:
        check_cursor(db, after)
    rows = db.all(
        f"""{_SELECT} WHERE seq > :after AND seq < :before AND {_MATCHES} AND (:run IS NULL OR run_id = :run)
        ORDER BY seq {"DESC" if query.newest_first else "ASC"} LIMIT :limit + 1""",
        {
            "after": after or 0,
            "before": before,
            "glob": _glob(query.pattern),
            "owner": owner,
            "run": query.run_id,
            "limit": query.limit,
        },
    )
    return page(rows, query.limit, _event)


def prune(tx: Tx, before: int, through: int, limit: int) -> bool:
    """Remove some of the oldest events, up to a time and a number, and say whether there may be more."""
    rows = tx.all("SELECT seq, time FROM events WHERE seq <= ? ORDER BY seq LIMIT ?", (through, limit))
    old = list(itertools.takewhile(lambda row: row[1] < before, rows))
    if old:
        tx.execute("DELETE FROM events WHERE seq <= ?", (old[-1][0],))
        tx.execute("UPDATE event_horizon SET seq = max(seq, ?)", (old[-1][0],))
    return len(old) == limit


def canonical(pattern: str) -> str:
    """Only `*` is special in a pattern, and the name that stands for a message on any channel."""
    return "channel.message.*" if pattern == "channel.message.received" else pattern


def matches(pattern: str, type: str) -> bool:
    """Whether a canonical pattern matches a type."""
    if "*" not in pattern:
        return pattern == type
    first, *middle, last = pattern.split("*")
    if not (type.startswith(first) and type[len(first) :].endswith(last)):
        return False
    rest = type[len(first) : len(type) - len(last)]
    for part in filter(None, middle):
        _, found, rest = rest.partition(part)
        if not found:
            return False
    return True


def _glob(pattern: str) -> str:
    return canonical(pattern).replace("[", "[[]").replace("?", "[?]")


def _event(row: Row) -> Event:
    seq, type, time, data, run_id, owner, caused_by = row
    return Event(seq, type, clock.moment(time), load(data), run_id, owner, caused_by)
