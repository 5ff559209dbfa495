"""The `watched_files` table: each file's size and time as its watcher last reported them."""

from collections.abc import Iterable

from kernovad.store import Reader, Tx


def stamps(db: Reader, rule: int) -> dict[str, str]:
    return dict(db.all("SELECT path, stamp FROM watched_files WHERE rule = ? AND stamp IS NOT NULL", (rule,)))


def stamps_of(db: Reader, rule: int, paths: Iterable[str]) -> dict[str, str]:
    sql = "SELECT stamp FROM watched_files WHERE rule = ? AND path = ?"
    return {path: stamp for path in paths if (stamp := db.value(sql, (rule, path)))}


def reset(tx: Tx, rule: int, stamps: dict[str, str]) -> None:
    tx.execute("DELETE FROM watched_files WHERE rule = ?", (rule,))
    rows = ((rule, path, stamp) for path, stamp in stamps.items())
    tx.connection.executemany("INSERT INTO watched_files VALUES (?, ?, ?, NULL)", rows)


def run_of(db: Reader, rule: int, path: str) -> str | None:
    run_id: str | None = db.value(
        "SELECT run_id FROM watched_files WHERE rule = ? AND path = ?", (rule, path)
    )
    return run_id


def save(tx: Tx, rule: int, path: str, stamp: str | None, run_id: str | None) -> None:
    tx.execute("INSERT OR REPLACE INTO watched_files VALUES (?, ?, ?, ?)", (rule, path, stamp, run_id))


def prune(tx: Tx) -> None:
    """A deleted file is remembered only for as long as the run that was told of it."""
    tx.execute(
        "DELETE FROM watched_files WHERE stamp IS NULL AND NOT EXISTS (SELECT 1 FROM runs WHERE id = run_id)"
    )
