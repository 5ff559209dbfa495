"""The `held_runs` table. The engine knows nothing of it: it never claims from a lane that has no slots."""

from kernova_client.protocol.base import Listing
from kernovad.engine import Run, announce, runs
from kernovad.store import Reader, Row, Tx

HELD = "held"


def hold_unfinished(tx: Tx, taken_at: int) -> int:
    """A held run's time limit stands still. Runs that the backup already held keep their rows."""
    tx.execute(
        "INSERT OR IGNORE INTO held_runs SELECT id, lane, deadline - ? FROM runs WHERE ended_at IS NULL",
        (taken_at,),
    )
    tx.execute(
        """UPDATE runs SET lane = ?, deadline = NULL, status = iif(status = 'running', 'pending', status)
        WHERE ended_at IS NULL""",
        (HELD,),
    )
    return count(tx)


def count(db: Reader) -> int:
    return int(db.value("SELECT count(*) FROM held_runs"))


def problem(db: Reader) -> str | None:
    held = count(db)
    runs_are = "1 run is" if held == 1 else f"{held} runs are"
    return f"{runs_are} held since a restore. See `kernovad release`." if held else None


def listed(db: Reader, query: Listing) -> list[Row]:
    """A cursor and an id for each, oldest first."""
    return db.all(
        """SELECT seq, id FROM held_runs CROSS JOIN runs ON id = run_id
        WHERE seq > ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY seq LIMIT ?3 + 1""",
        (int(query.cursor or 0), query.owner, query.limit),
    )


def release(tx: Tx, root_id: str | None, owner: str | None, limit: int = -1) -> int:
    """Release the runs of one tree, or of any. A parent and its children are no use apart."""
    rows = tx.all(
        """SELECT id FROM held_runs CROSS JOIN runs ON id = run_id
        WHERE (?1 IS NULL OR root_id = ?1) AND (?2 IS NULL OR owner = ?2) LIMIT ?3""",
        (root_id, owner, limit),
    )
    for (run_id,) in rows:
        run = runs.require(tx, run_id)
        lane, deadline = _give_back(tx, run)
        announce(tx, run, "run.released", {"kind": run.kind, "name": run.name})
        tx.notify(runs.READY, lane)
        if deadline is not None:
            tx.notify(runs.DUE, deadline)
    return len(rows)


def run_ended(tx: Tx, run: Run) -> None:
    """A held run that is cancelled is held no more, so a retry runs it."""
    if run.lane == HELD:
        _give_back(tx, run)


def _give_back(tx: Tx, run: Run) -> tuple[str, int | None]:
    ((lane, time_ms),) = tx.all("DELETE FROM held_runs WHERE run_id = ? RETURNING lane, time_ms", (run.id,))
    deadline = None if time_ms is None or run.ended_at else tx.now + time_ms
    tx.execute("UPDATE runs SET lane = ?, deadline = ? WHERE seq = ?", (lane, deadline, run.seq))
    return lane, deadline
