"""The `steps` table, and the `inbox` that `drain` empties into it."""

from typing import Literal

from msgspec import Struct, structs

from kernovad.store import Reader, Row, Tx

WAIT = "wait"
"""The name under which waits, sleeps and signals are recorded."""


class Record(Struct, frozen=True, gc=False):
    """A row of `steps`. The schema explains the columns."""

    key: str
    name: str
    status: Literal["started", "completed", "failed"]
    attempt: int
    started_at: int
    ended_at: int | None = None
    due_at: int | None = None
    note: str | None = None
    error: str | None = None
    result: str | None = None


_COLUMNS = ", ".join(Record.__struct_fields__)
_SAVE = f"""INSERT INTO steps (run_id, {_COLUMNS}) VALUES (?{", ?" * len(Record.__struct_fields__)})
    ON CONFLICT DO UPDATE SET status = excluded.status, attempt = excluded.attempt,
        started_at = excluded.started_at, ended_at = excluded.ended_at, due_at = excluded.due_at,
        note = excluded.note, error = excluded.error, result = excluded.result,
        late = iif(attempt = excluded.attempt, late, NULL)
    WHERE status = 'started'"""


def save(tx: Tx, run_id: str, record: Record) -> bool:
    """Write a record, unless the step has ended: the first outcome wins."""
    return bool(tx.execute(_SAVE, (run_id, *structs.astuple(record))))


def settle(tx: Tx, run_id: str, key: str, name: str, result: str | None, error: str | None = None) -> bool:
    """End a step from outside its run, as a signal or a child does."""
    open_step = get(tx, run_id, key) or Record(key, name, "started", 1, tx.now)
    status = "failed" if error else "completed"
    return save(
        tx, run_id, structs.replace(open_step, status=status, ended_at=tx.now, result=result, error=error)
    )


def get(db: Reader, run_id: str, key: str) -> Record | None:
    row = db.one(f"SELECT {_COLUMNS} FROM steps WHERE run_id = ? AND key = ?", (run_id, key))
    return Record(*row) if row else None


def of_run(db: Reader, run_id: str) -> dict[str, Record]:
    rows = db.all(f"SELECT {_COLUMNS} FROM steps WHERE run_id = ? ORDER BY rowid", (run_id,))
    return {row[0]: Record(*row) for row in rows}


def forget(tx: Tx, run_id: str, key: str) -> None:
    tx.execute("DELETE FROM steps WHERE run_id = ? AND key = ?", (run_id, key))


def late(db: Reader, run_id: str, key: str) -> str | None:
    outcome: str | None = db.value("SELECT late FROM steps WHERE run_id = ? AND key = ?", (run_id, key))
    return outcome


def set_late(tx: Tx, run_id: str, key: str, outcome: str) -> bool:
    sql = "UPDATE steps SET late = ? WHERE run_id = ? AND key = ? AND late IS NULL"
    return bool(tx.execute(sql, (outcome, run_id, key)))


def post(tx: Tx, run_id: str, inbox: str, value: str) -> None:
    tx.execute("INSERT INTO inbox (run_id, name, value) VALUES (?, ?, ?)", (run_id, inbox, value))


def take(tx: Tx, run_id: str, inbox: str) -> list[str]:
    rows = tx.all("DELETE FROM inbox WHERE run_id = ? AND name = ? RETURNING id, value", (run_id, inbox))
    return [value for _, value in sorted(rows)]


def first_posted(db: Reader, run_id: str, inbox: str) -> Row | None:
    """The id and the value of the oldest item in an inbox."""
    return db.one(
        "SELECT id, value FROM inbox WHERE run_id = ? AND name = ? ORDER BY id LIMIT 1", (run_id, inbox)
    )


def remove_posted(tx: Tx, id: int) -> None:
    tx.execute("DELETE FROM inbox WHERE id = ?", (id,))
