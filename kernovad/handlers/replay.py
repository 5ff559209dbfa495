"""The `recorded_calls` table, which shows when a handler that runs again has left the path that it took before.

A handler's calls are keyed by their arguments, so a call that has changed looks like a new one. A replay has
diverged if it starts a new effect while an effect of an earlier attempt has not been asked for again.
"""

from typing import NamedTuple

from msgspec import Struct

from kernovad.store import Reader, Row, Tx

_ERROR = "coalesce(error, iif(runs.kind = 'tool', output -> 'error', NULL))"
# A tool or a step that raised has a known outcome, so making it again is an ordinary retry.
_HAS_RAISED = f"""EXISTS (SELECT 1 FROM runs WHERE runs.id = recorded_calls.id AND runs.kind IN ('tool', 'step')
    AND {_ERROR} ->> 'code' NOT IN ('outcome_unknown', 'cancelled') AND {_ERROR} ->> '$.data.returned' IS NULL)"""
_IS_WAIVED = "EXISTS (SELECT 1 FROM runs WHERE runs.id = question_id AND output ->> 'status' = 'approved')"


class HandlerAttempt(Struct, frozen=True):
    """One attempt at a handler call, from inside which calls are being made."""

    run_id: str
    scope: str
    started_at: int
    is_replayed: bool
    """Its code is replayed by design, and so must repeat every call. Other handlers may take another path."""


class RecordedCall(NamedTuple):
    id: str
    kind: str
    name: str
    question_id: str | None = None
    input: str = ""
    """For a new call, its arguments as JSON, to show to whoever is asked about it."""

    def __str__(self) -> str:
        return f"the {self.kind} `{self.name}`"


class Diverged(Exception):
    """Undoes the transaction that would have started a new effect."""

    def __init__(self, new: RecordedCall, skipped: list[RecordedCall]) -> None:
        self.new = new
        self.skipped = skipped


def record(tx: Tx, attempt: HandlerAttempt, call: RecordedCall, *, is_effect: bool) -> None:
    """Note a call that no attempt has made before. Raises `Diverged`."""
    if is_effect and (earlier := _skipped_calls(tx, attempt, call)):
        raise Diverged(call, earlier)
    tx.execute(
        "INSERT OR REPLACE INTO recorded_calls VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
        (attempt.scope, call.id, attempt.run_id, call.kind, call.name, is_effect, attempt.started_at),
    )


def revisit(tx: Tx, attempt: HandlerAttempt, id: str) -> RecordedCall | None:
    """Note that this attempt has repeated a call, and return its record if it has one."""
    row = tx.one(
        "UPDATE recorded_calls SET seen_at = ? WHERE scope = ? AND id = ? RETURNING id, kind, name, question_id",
        (attempt.started_at, attempt.scope, id),
    )
    return RecordedCall(*row) if row else None


def ended_steps(db: Reader, scope: str) -> list[Row]:
    """The id, end, output and error of each step that a replay is given back as it ended."""
    sql = """SELECT runs.id, ended_at, output, error FROM recorded_calls CROSS JOIN runs ON runs.id = recorded_calls.id
        WHERE scope = ? AND runs.kind = 'step' AND status IN ('completed', 'failed') ORDER BY seq"""
    return db.all(sql, (scope,))


def skipped_idempotent_steps(db: Reader, attempt: HandlerAttempt) -> list[str]:
    """Those that an earlier attempt left unfinished, and that this one has not asked for."""
    sql = """SELECT runs.id FROM recorded_calls CROSS JOIN runs ON runs.id = recorded_calls.id
        WHERE scope = ? AND seen_at < ? AND NOT is_effect AND runs.kind = 'step' AND ended_at IS NULL"""
    return [id for (id,) in db.all(sql, (attempt.scope, attempt.started_at))]


def set_question(tx: Tx, attempt: HandlerAttempt, calls: list[RecordedCall], question_id: str) -> None:
    sql = "UPDATE recorded_calls SET question_id = ? WHERE scope = ? AND id = ?"
    tx.connection.executemany(sql, [(question_id, attempt.scope, call.id) for call in calls])


def forget_raised(tx: Tx, scope: str) -> None:
    """The handler has failed, so its next attempt makes the steps that raised again, and does not replay them."""
    tx.execute(f"DELETE FROM recorded_calls WHERE scope = ? AND {_HAS_RAISED}", (scope,))


def forget_failed_steps(tx: Tx, run_id: str) -> None:
    """A person has retried the run, so even a step whose outcome is unknown is taken up again."""
    sql = """DELETE FROM recorded_calls WHERE run_id = ? AND kind = 'step'
        AND (SELECT status FROM runs WHERE runs.id = recorded_calls.id) = 'failed'"""
    tx.execute(sql, (run_id,))


def checkpoint(tx: Tx, scope: str, *, keep_unfinished: bool) -> None:
    """A process has saved a new state, from which it need not repeat the calls that led there."""
    sql = """DELETE FROM recorded_calls WHERE scope = ?
        AND NOT (? AND EXISTS (SELECT 1 FROM runs WHERE runs.id = recorded_calls.id AND ended_at IS NULL))"""
    tx.execute(sql, (scope, keep_unfinished))


def _skipped_calls(db: Reader, attempt: HandlerAttempt, new: RecordedCall) -> list[RecordedCall]:
    if not attempt.is_replayed and new.kind not in ("tool", "step"):
        return []
    side = f"""SELECT id, kind, name, question_id FROM recorded_calls INDEXED BY recorded_effects
        WHERE scope = :scope AND is_effect AND seen_at {{}} :started_at
        AND (:is_replayed OR (kind, name) = (:kind, :name)) AND NOT {_HAS_RAISED} AND NOT {_IS_WAIVED}"""
    bindings = {"scope": attempt.scope, "started_at": attempt.started_at, "is_replayed": attempt.is_replayed}
    rows = db.all(
        f"{side.format('<')} UNION ALL {side.format('>')}", bindings | {"kind": new.kind, "name": new.name}
    )
    return [RecordedCall(*row) for row in rows]
