"""The `feed_texts` table."""

from kernovad.events import log
from kernovad.store import Reader, Tx, load


def next_id(db: Reader, run_id: str) -> int:
    return int(db.value("SELECT coalesce(max(id), 0) + 1 FROM feed_texts WHERE run_id = ?", (run_id,)))


def place(tx: Tx, run_id: str, id: int, step: str, chars: int | None) -> None:
    """Add a text at the end of the feed, unless it is there already. `chars` is given once it is complete."""
    tx.execute(
        "INSERT INTO feed_texts VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET chars = coalesce(chars, excluded.chars)",
        (run_id, id, step, log.head(tx), tx.now, chars),
    )


def length(db: Reader, run_id: str, id: int) -> int | None:
    chars: int | None = db.value("SELECT chars FROM feed_texts WHERE run_id = ? AND id = ?", (run_id, id))
    return chars


def content(db: Reader, run_id: str, step: str) -> str:
    sql = "SELECT result -> '$.message.content' FROM steps WHERE run_id = ? AND key = ?"
    return load(db.value(sql, (run_id, step)), str) or ""
