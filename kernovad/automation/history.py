"""The `firings` table, and the `cooldowns` that firings start."""

from typing import NamedTuple

from kernova_client.protocol.base import Failure, Listing, Page
from kernova_client.protocol.rules import Firing, FiringOutcome
from kernovad import clock
from kernovad.store import Reader, Row, Tx, dump, load, page

_SELECT = """SELECT firings.id, time, outcome, due_at, event_seq, missed, run_id,
    iif(outcome = 'chain_limit' AND lane = 'held', NULL, status),
    coalesce(firings.error, runs.error) FROM firings LEFT JOIN runs ON runs.id = run_id"""

_CLOCK_SLACK_MS = 60_000


class Cause(NamedTuple):
    """Why a rule fired: a due time, an event, or neither if someone fired it by hand."""

    due_at: int | None = None
    event_seq: int | None = None
    missed: int = 0


def record(
    tx: Tx,
    rule: int,
    cause: Cause,
    outcome: FiringOutcome,
    run_id: str | None = None,
    error: Failure | None = None,
) -> None:
    tx.execute(
        """INSERT INTO firings (rule, time, outcome, due_at, event_seq, missed, run_id, open, error)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            rule,
            tx.now,
            outcome,
            *cause,
            run_id,
            outcome == "fired" and bool(run_id),
            dump(error) if error else None,
        ),
    )


def has_fired(db: Reader, rule: int, cause: Cause) -> bool:
    column, value = ("due_at", cause.due_at) if cause.event_seq is None else ("event_seq", cause.event_seq)
    return bool(db.value(f"SELECT 1 FROM firings WHERE rule = ? AND {column} = ?", (rule, value)))


def has_open_run(db: Reader, rule: int) -> bool:
    return bool(
        db.value("SELECT 1 FROM firings INDEXED BY firings_open WHERE rule = ? AND open LIMIT 1", (rule,))
    )


def is_busy(db: Reader, rule: int) -> bool:
    """Whether a run of the rule is at work. One that waits for a decision on an unknown outcome is not."""
    sql = """SELECT 1 FROM firings INDEXED BY firings_open WHERE rule = ? AND open AND run_id NOT IN (
        SELECT root_id FROM approvals CROSS JOIN runs ON runs.id = approvals.run_id
        WHERE approvals.status = 'pending' AND reason = 'outcome_unknown') LIMIT 1"""
    return bool(db.value(sql, (rule,)))


def waits_on(db: Reader, rule: int, topic: str) -> bool:
    """Whether a run of the rule, or a child of one, is parked on a topic."""
    sql = """SELECT 1 FROM waits CROSS JOIN runs ON runs.id = waits.run_id
        CROSS JOIN firings INDEXED BY firings_by_run ON firings.run_id = root_id WHERE topic = ? AND rule = ? LIMIT 1"""
    return bool(db.value(sql, (topic, rule)))


def is_held_as_loop(db: Reader, run_id: str) -> bool:
    return bool(db.value("SELECT 1 FROM held_runs WHERE run_id = ? AND reason = 'chain_limit'", (run_id,)))


def recent_runs(db: Reader, rule: int, limit: int) -> list[str]:
    sql = "SELECT run_id FROM firings WHERE rule = ? AND run_id IS NOT NULL ORDER BY id DESC LIMIT ?"
    return [run_id for (run_id,) in db.all(sql, (rule, limit))]


def forget_due_times(tx: Tx, rule: int, after: int) -> None:
    """Let times that were fired while the clock was far ahead fire when they really come."""
    tx.execute("UPDATE firings SET due_at = NULL WHERE rule = ? AND due_at > ?", (rule, after))


def rules_with_queued(db: Reader) -> list[int]:
    return [rule for (rule,) in db.all("SELECT DISTINCT rule FROM firings WHERE outcome = 'queued'")]


def set_open(tx: Tx, run_id: str, open: bool) -> int | None:
    """Return the rule that started the run, if one did."""
    rule: int | None = tx.value("UPDATE firings SET open = ? WHERE run_id = ? RETURNING rule", (open, run_id))
    return rule


def queued_count(db: Reader, rule: int) -> int:
    return int(db.value("SELECT count(*) FROM firings WHERE rule = ? AND outcome = 'queued'", (rule,)))


def take_queued(tx: Tx, rule: int) -> Cause | None:
    row = tx.one(
        """DELETE FROM firings WHERE id = (SELECT min(id) FROM firings WHERE rule = ? AND outcome = 'queued')
        RETURNING due_at, event_seq, missed""",
        (rule,),
    )
    return Cause(*row) if row else None


def descends_from(db: Reader, run_id: str, rule: int) -> bool:
    """Whether a run is one that the rule started, or was caused by one, directly or not."""
    sql = """WITH RECURSIVE line (id) AS (SELECT ? UNION SELECT source_id FROM runs JOIN line USING (id))
        SELECT 1 FROM line CROSS JOIN firings INDEXED BY firings_by_run ON run_id = line.id WHERE rule = ?"""
    return bool(db.value(sql, (run_id, rule)))


def last(db: Reader, rule: int) -> Firing | None:
    row = db.one(f"{_SELECT} WHERE rule = ? ORDER BY firings.id DESC LIMIT 1", (rule,))
    return _firing(row) if row else None


def search(db: Reader, rule: int, query: Listing) -> Page[Firing]:
    rows = db.all(
        f"{_SELECT} WHERE rule = ? AND firings.id < ? ORDER BY firings.id DESC LIMIT ? + 1",
        (rule, int(query.cursor or 2**62), query.limit),
    )
    return page(rows, query.limit, _firing)


def is_cooling(db: Reader, rule: int, key: str, time: int, cooldown_ms: int) -> bool:
    """A cooldown that would last longer than it can was begun before the clock was set back, and is over."""
    until = db.value("SELECT until FROM cooldowns WHERE rule = ? AND key = ?", (rule, key))
    return until is not None and time < until <= time + cooldown_ms + _CLOCK_SLACK_MS


def start_cooldown(tx: Tx, rule: int, key: str, until: int) -> None:
    tx.execute("INSERT OR REPLACE INTO cooldowns VALUES (?, ?, ?)", (rule, key, until))


def end_cooldowns(tx: Tx, rule: int) -> None:
    tx.execute("DELETE FROM cooldowns WHERE rule = ?", (rule,))


def prune(tx: Tx, before: int, limit: int) -> bool:
    """Remove old firings that have no run to go with, and say whether there may be more."""
    tx.execute("DELETE FROM cooldowns WHERE until < ?", (before,))
    sql = """DELETE FROM firings WHERE id IN
        (SELECT id FROM firings WHERE run_id IS NULL AND time < ? AND outcome != 'queued' LIMIT ?)"""
    return tx.execute(sql, (before, limit)) == limit


def _firing(row: Row) -> Firing:
    _, time, outcome, due_at, event_seq, missed, run_id, status, error = row
    return Firing(
        time=clock.moment(time),
        outcome=outcome,
        due_at=clock.optional_moment(due_at),
        event_seq=event_seq,
        missed=missed,
        run_id=run_id,
        status=status,
        error=load(error, Failure),
    )


def is_fired(db: Reader, run_id: str) -> bool:
    """Whether a rule started this run."""
    return db.one("SELECT 1 FROM firings WHERE run_id = ?", (run_id,)) is not None
