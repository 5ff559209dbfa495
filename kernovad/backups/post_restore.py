"""Prepares a restored database. It lacks whatever happened after the backup, so none of that is repeated unasked."""

from pathlib import Path

from kernovad import clock, events
from kernovad.automation import Registry, rules
from kernovad.automation.misfires import skip_missed
from kernovad.engine import backend, holds
from kernovad.events.log import head
from kernovad.store import Store, Tx

# More than any daemon can append.
_EVENTS_PER_MS = 100


def begin(tx: Tx, taken_at: int) -> int:
    """Prepare a restored database, before any daemon opens it. Return how many runs are held."""
    # Clients may have seen events that are now lost. The log goes on above any number that those could have
    # had, and above those of an earlier restore of this backup, so every old cursor is below the horizon.
    horizon = head(tx) + (abs(tx.now - taken_at) + 1) * _EVENTS_PER_MS
    tx.execute("DELETE FROM sqlite_sequence WHERE name = 'events'")
    tx.execute("INSERT INTO sqlite_sequence VALUES ('events', ?)", (horizon,))
    tx.execute("UPDATE event_horizon SET seq = ?", (horizon,))
    rules.advance_cursors(tx, horizon)
    backend.note_restored(tx)
    held = holds.hold_unfinished(tx, taken_at)
    tx.execute("INSERT INTO unsettled_restore VALUES (?)", (tx.now,))
    events.append(tx, "daemon.restored", {"takenAt": clock.moment(taken_at), "heldRuns": held})
    return held


async def settle(store: Store, registry: Registry, data_dir: Path) -> None:
    """At the first start, since the original daemon may have gone on working until then."""
    if store.reader.value("SELECT count(*) FROM unsettled_restore"):
        await skip_missed(store, registry, data_dir)
        await store.write(_mark_settled)


def _mark_settled(tx: Tx) -> None:
    tx.execute("DELETE FROM unsettled_restore")
    backend.note_restored(tx)
