"""Prepares a restored database. It lacks whatever happened after the backup, so none of that is repeated unasked."""

from pathlib import Path

from kernovad import clock, events
from kernovad.automation import Registry, rules
from kernovad.automation.misfires import adopt_known_files, skip_missed
from kernovad.engine import backend, holds
from kernovad.events.log import head
from kernovad.store import Store, Tx

# More than any daemon can append.
_ROWS_PER_MS = 100
_CLOCK_ERROR_MS = 10_000


def begin(tx: Tx, taken_at: int) -> int:
    """Prepare a restored database, before any daemon opens it. Return how many runs are held."""
    horizon = _skip_numbers(tx, taken_at)
    tx.execute("UPDATE event_horizon SET seq = ?", (horizon,))
    rules.advance_cursors(tx, horizon)
    backend.note_restored(tx)
    holds.hold_unfinished(tx, taken_at)
    return _record_restore(tx, taken_at, is_complete=False)


def carry_on(tx: Tx, taken_at: int) -> int:
    """As `begin`, for a database that has all that was acknowledged or begun. It goes on as after a crash."""
    _skip_numbers(tx, taken_at)
    return _record_restore(tx, taken_at, is_complete=True)


async def settle(store: Store, registry: Registry, data_dir: Path) -> None:
    """At the first start, since the original daemon may have gone on working until then."""
    is_complete = store.reader.value("SELECT min(is_complete) FROM unsettled_restore")
    if is_complete is None:
        return
    if is_complete:
        await adopt_known_files(store, registry, data_dir)
    else:
        await skip_missed(store, registry, data_dir)
        await store.write(backend.note_restored)
    await store.write(lambda tx: tx.execute("DELETE FROM unsettled_restore"))


def _skip_numbers(tx: Tx, taken_at: int) -> int:
    """Go on above any number that clients saw of what is now lost, or of an earlier restore of this copy."""
    gap = (abs(tx.now - taken_at) + _CLOCK_ERROR_MS) * _ROWS_PER_MS
    for table in ("events", "thread_log"):
        last = tx.value("DELETE FROM sqlite_sequence WHERE name = ? RETURNING seq", (table,)) or 0
        tx.execute("INSERT INTO sqlite_sequence VALUES (?, ?)", (table, last + gap))
    return head(tx)


def _record_restore(tx: Tx, taken_at: int, *, is_complete: bool) -> int:
    held = holds.count(tx)
    tx.execute("INSERT INTO unsettled_restore VALUES (?, ?)", (tx.now, is_complete))
    events.append(tx, "daemon.restored", {"takenAt": clock.moment(taken_at), "heldRuns": held})
    return held
