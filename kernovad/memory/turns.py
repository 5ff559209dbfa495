"""The `turns` table: agent runs on one thread take turns, in the order in which they were asked."""

import itertools

from kernova_client.errors import ThreadDeadlock
from kernovad.engine import Run, runs, signal
from kernovad.store import Reader, Tx

KEY = "turn"
"""The signal that tells a run that its turn has come."""


def join(tx: Tx, thread: int, run: Run) -> bool:
    """Queue a run on a thread, and say whether it has the turn."""
    if enter(tx, thread, run.id):
        return True
    holder = _holder(tx, thread)
    if run.parent_id and any(holder == ancestor.id for ancestor in runs.lineage(tx, run)):
        raise ThreadDeadlock(
            "This ask was made from inside a run on the same thread, and would wait for it for ever. "
            "Use another thread, or none."
        )
    return False


def enter(tx: Tx, thread: int, run_id: str) -> bool:
    """The same, for a run that nobody waits for."""
    tx.execute("INSERT OR IGNORE INTO turns (thread, run_id) VALUES (?, ?)", (thread, run_id))
    return _holder(tx, thread) == run_id


def behind(db: Reader, run_id: str, limit: int) -> list[str]:
    """The next runs in the queue, if this one has the turn."""
    sql = """SELECT run_id FROM turns WHERE thread = (SELECT thread FROM turns WHERE run_id = ?)
        ORDER BY id LIMIT ? + 1"""
    queue = [queued for (queued,) in db.all(sql, (run_id, limit))]
    return queue[1:] if queue[:1] == [run_id] else []


def is_queued(db: Reader, run_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM turns WHERE run_id = ?", (run_id,)))


def leave(tx: Tx, run_id: str) -> None:
    """Give up the turn, or a place in the queue, and pass the turn on."""
    thread = tx.value("SELECT thread FROM turns WHERE run_id = ?", (run_id,))
    if thread is None:
        return
    had_turn = _holder(tx, thread) == run_id
    tx.execute("DELETE FROM turns WHERE run_id = ?", (run_id,))
    if had_turn and (successor := _holder(tx, thread)):
        signal(tx, successor, KEY, True)


def stand_aside(tx: Tx, run: Run) -> None:
    """A run is about to wait for a person. It gives up its turn, as do those that wait for it in their turn."""
    line = runs.lineage(tx, run)
    leave(tx, run.id)
    for child, parent in itertools.pairwise(line):
        if child.parent_key is None and child.depth != parent.depth:
            return
        leave(tx, parent.id)


def is_busy(db: Reader, thread: int) -> bool:
    return _holder(db, thread) is not None


def _holder(db: Reader, thread: int) -> str | None:
    holder: str | None = db.value("SELECT run_id FROM turns WHERE thread = ? ORDER BY id LIMIT 1", (thread,))
    return holder
