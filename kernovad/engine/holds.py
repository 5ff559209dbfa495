"""The `held_runs` table. A held run is moved to a lane that has no slots, so it is never claimed."""

from collections.abc import Iterator

from kernova_client.protocol.base import Listing
from kernova_client.protocol.daemon import Problem
from kernovad.engine import runs
from kernovad.engine.lifecycle import emit_event
from kernovad.engine.runs import Run
from kernovad.store import Reader, Row, Tx

HELD = "held"
CHAIN_LIMIT = "chain_limit"

_WHY = {"restore": "since a restore", CHAIN_LIMIT: "because a trigger or a watcher seems to be in a loop"}


def hold_unfinished(tx: Tx, taken_at: int) -> int:
    """A held run's time limit stands still. Runs that the backup already held keep their rows."""
    tx.execute(
        "INSERT OR IGNORE INTO held_runs SELECT id, lane, deadline - ?, 'restore' FROM runs WHERE ended_at IS NULL",
        (taken_at,),
    )
    tx.execute(
        """UPDATE runs SET lane = ?, deadline = NULL, status = iif(status = 'running', 'pending', status)
        WHERE ended_at IS NULL""",
        (HELD,),
    )
    return count(tx)


def hold_at_chain_limit(tx: Tx, run_id: str) -> None:
    """Hold a run that this transaction has started. If it is released, it begins a new chain."""
    tx.execute(
        "INSERT INTO held_runs SELECT id, lane, deadline - ?, ? FROM runs WHERE id = ?",
        (tx.now, CHAIN_LIMIT, run_id),
    )
    tx.execute(
        "UPDATE runs SET lane = ?, deadline = NULL, chain_id = id, depth = 0 WHERE id = ?", (HELD, run_id)
    )


def count(db: Reader) -> int:
    return int(db.value("SELECT count(*) FROM held_runs"))


def problems(db: Reader) -> Iterator[Problem]:
    for reason, held in db.all("SELECT reason, count(*) FROM held_runs GROUP BY reason"):
        runs_are = "1 run is" if held == 1 else f"{held} runs are"
        yield Problem("runs_held", f"{runs_are} held {_WHY[reason]}.", "See `kernovad release`.")


def listed(db: Reader, query: Listing) -> list[Row]:
    """A cursor and an id for each, oldest first."""
    return db.all(
        """SELECT seq, id FROM held_runs CROSS JOIN runs ON id = run_id
        WHERE seq > ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY seq LIMIT ?3 + 1""",
        (int(query.cursor or 0), query.owner, query.limit),
    )


def release(tx: Tx, root_id: str | None, owner: str | None, limit: int = -1) -> int:
    """Release the runs of one tree, or of any. A parent and its children are released together."""
    rows = tx.all(
        """SELECT id FROM held_runs CROSS JOIN runs ON id = run_id
        WHERE (?1 IS NULL OR root_id = ?1) AND (?2 IS NULL OR owner = ?2) LIMIT ?3""",
        (root_id, owner, limit),
    )
    for (run_id,) in rows:
        run = runs.require(tx, run_id)
        lane, deadline = _restore_lane(tx, run)
        emit_event(tx, run, "run.released", {"kind": run.kind, "name": run.name})
        tx.notify(runs.READY, lane)
        if deadline is not None:
            tx.notify(runs.DUE, deadline)
    return len(rows)


def run_ended(tx: Tx, run: Run) -> None:
    """A held run that is cancelled is held no more, so a retry runs it."""
    if run.lane == HELD:
        _restore_lane(tx, run)


def _restore_lane(tx: Tx, run: Run) -> tuple[str, int | None]:
    ((lane, time_ms),) = tx.all("DELETE FROM held_runs WHERE run_id = ? RETURNING lane, time_ms", (run.id,))
    deadline = None if time_ms is None or run.ended_at else tx.now + time_ms
    tx.execute("UPDATE runs SET lane = ?, deadline = ? WHERE seq = ?", (lane, deadline, run.seq))
    return lane, deadline
