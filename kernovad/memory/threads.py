"""The `threads` and `messages` tables."""

from collections.abc import Sequence

from kernova_client.protocol.messages import Message
from kernovad.auth import ensure_owner
from kernovad.store import Reader, Tx, dump, load


def find(db: Reader, owner: str, name: str) -> int | None:
    thread: int | None = db.value("SELECT id FROM threads WHERE owner = ? AND name = ?", (owner, name))
    return thread


def ensure(tx: Tx, owner: str, name: str) -> int:
    thread = find(tx, owner, name)
    if thread is None:
        ensure_owner(tx, owner)
        tx.execute("INSERT INTO threads (owner, name, created_at) VALUES (?, ?, ?)", (owner, name, tx.now))
        thread = tx.connection.last_insert_rowid()
    return thread


def agent_of(db: Reader, owner: str, name: str) -> tuple[str, str] | None:
    """The app and the name of the agent that was last asked on a thread."""
    row = db.one("SELECT app, agent FROM threads WHERE owner = ? AND name = ?", (owner, name))
    return (row[0], row[1]) if row and row[1] else None


def set_agent(tx: Tx, thread: int, app: str, agent: str) -> None:
    tx.execute("UPDATE threads SET app = ?, agent = ? WHERE id = ?", (app, agent, thread))


def append(tx: Tx, thread: int, block: Sequence[Message], run_id: str | None = None) -> None:
    """Add messages as one block. A retried run's block replaces the one that it left before."""
    if run_id:
        tx.execute("DELETE FROM messages WHERE run_id = ?", (run_id,))
    for message in block:
        tx.execute(
            "INSERT INTO messages (thread, run_id, created_at, body) VALUES (?, ?, ?, ?)",
            (thread, run_id, tx.now, dump(message)),
        )


def last_message(db: Reader, thread: int) -> int:
    return int(db.value("SELECT max(id) FROM messages WHERE thread = ?", (thread,)) or 0)


def history(db: Reader, thread: int, through: int) -> list[Message]:
    rows = db.all("SELECT body FROM messages WHERE thread = ? AND id <= ? ORDER BY id", (thread, through))
    return [load(body, Message) for (body,) in rows]
