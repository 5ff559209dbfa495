"""The `threads` and `messages` tables."""

from collections.abc import Sequence

from msgspec import Struct

from kernova_client.protocol.base import Listing, Page
from kernova_client.protocol.messages import Message
from kernova_client.protocol.threads import ThreadInfo
from kernovad import attachments, clock
from kernovad.auth import ensure_owner
from kernovad.engine import Run, runs
from kernovad.store import Reader, Row, Tx, dump, load, page
from kernovad.threads.entries import Entry

LAST = 2**62
"""An id that is above that of every message."""


class State(Struct, frozen=True, gc=False):
    """A row of `threads`. The migration explains the columns."""

    owner: str
    app: str | None
    model: str | None
    summary: str | None
    summary_through: int
    summary_run: str | None
    summary_due: int
    exposed: int


_COLUMNS = ", ".join(State.__struct_fields__)
_STATE = f"SELECT {_COLUMNS} FROM threads WHERE id = ?"
_STATE_BY_NAME = f"SELECT id, {_COLUMNS} FROM threads WHERE owner = ? AND name = ?"
_NO_THREAD = State("", None, None, None, 0, None, 0, 0)


def find(db: Reader, owner: str, name: str) -> int | None:
    thread: int | None = db.value("SELECT id FROM threads WHERE owner = ? AND name = ?", (owner, name))
    return thread


def find_with_state(db: Reader, owner: str, name: str | None) -> tuple[int | None, State]:
    row = db.one(_STATE_BY_NAME, (owner, name)) if name else None
    return (row[0], State(*row[1:])) if row else (None, _NO_THREAD)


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


def assign(tx: Tx, owner: str, name: str, app: str, agent: str) -> int:
    """Note the agent that is asked on a thread, which is created if need be. Its owner must exist."""
    sql = """INSERT INTO threads (owner, name, created_at, app, agent) VALUES (?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET app = excluded.app, agent = excluded.agent RETURNING id"""
    return int(tx.value(sql, (owner, name, tx.now, app, agent)))


def append(tx: Tx, thread: int, block: Sequence[Entry], run_id: str | None = None) -> None:
    tx.execute_many(
        "INSERT INTO messages (thread, run_id, created_at, body, context, is_inserted) VALUES (?, ?, ?, ?, ?, ?)",
        [
            (
                thread,
                run_id,
                tx.now,
                dump(each.message),
                each.context and dump(each.context),
                each.is_inserted,
            )
            for each in block
        ],
    )
    if files := attachments.in_messages(entry.message for entry in block):
        attachments.keep(tx, state(tx, thread).owner, files, thread=thread)


def withdraw_last_turn(tx: Tx, thread: int, run_id: str) -> None:
    """Delete a run's messages, if no others come after the first of them."""
    tx.execute(
        """DELETE FROM messages WHERE run_id = ?1 AND NOT EXISTS (SELECT 1 FROM messages WHERE thread = ?2
        AND run_id IS NOT ?1 AND id > (SELECT min(id) FROM messages WHERE run_id = ?1))""",
        (run_id, thread),
    )


def last_message(db: Reader, thread: int) -> int:
    return int(db.value("SELECT max(id) FROM messages WHERE thread = ?", (thread,)) or 0)


def state(db: Reader, thread: int) -> State:
    """A thread that has been removed reads as an empty one."""
    row = db.one(_STATE, (thread,))
    return State(*row) if row else _NO_THREAD


def set_model(tx: Tx, thread: int, model: str) -> None:
    tx.execute("UPDATE threads SET model = ? WHERE id = ?", (model, thread))


def summary(db: Reader, thread: int, through: int) -> str | None:
    """The summary that ends with this message, whether or not it is still the latest."""
    text: str | None = db.value(
        """SELECT summary FROM threads WHERE id = ?1 AND summary_through = ?2
        UNION ALL SELECT summary FROM past_summaries WHERE thread = ?1 AND through = ?2""",
        (thread, through),
    )
    return text


def set_summary(tx: Tx, thread: int, summary: str, through: int) -> None:
    tx.execute(
        """INSERT OR REPLACE INTO past_summaries SELECT id, summary_through, summary FROM threads
        WHERE id = ? AND summary IS NOT NULL""",
        (thread,),
    )
    tx.execute("UPDATE threads SET summary = ?, summary_through = ? WHERE id = ?", (summary, through, thread))


def set_summary_run(tx: Tx, thread: int, run_id: str, due: int) -> None:
    tx.execute("UPDATE threads SET summary_run = ?, summary_due = ? WHERE id = ?", (run_id, due, thread))


def before_latest(db: Reader, thread: int, after: int, through: int, count: int) -> int | None:
    """The id of the message before the latest `count`, if there is one. Tool calls and results do not count."""
    id: int | None = db.value(
        """SELECT id FROM messages WHERE thread = ? AND id > ? AND id <= ?
        AND body ->> 'role' != 'tool' AND body -> 'toolCalls' IS NULL ORDER BY id DESC LIMIT 1 OFFSET ?""",
        (thread, after, through, count),
    )
    return id


def end_of_turn(db: Reader, thread: int, id: int, through: int) -> int:
    """The last id before the user's next message, or `id` itself if there is none."""
    sql = """SELECT id - 1 FROM messages WHERE thread = ? AND id > ? AND id <= ? AND body ->> 'role' = 'user'
        ORDER BY id LIMIT 1"""
    return int(db.value(sql, (thread, id, through)) or id)


def earliest(db: Reader, thread: int, after: int, before: int, limit: int) -> list[tuple[int, Message]]:
    sql = "SELECT id, body FROM messages WHERE thread = ? AND id > ? AND id < ? ORDER BY id LIMIT ?"
    return [(number, load(body, Message)) for number, body in db.all(sql, (thread, after, before, limit))]


def sizes(db: Reader, thread: int, after: int, limit: int) -> list[Row]:
    """The id and the size in bytes of the latest messages, newest first, without reading them."""
    sql = "SELECT id, octet_length(body) FROM messages WHERE thread = ? AND id > ? ORDER BY id DESC LIMIT ?"
    return db.all(sql, (thread, after, limit))


def messages(db: Reader, thread: int | None, query: Listing) -> Page[tuple[str | None, Message]]:
    """Each message with the id of its run."""
    sql = "SELECT id, run_id, body FROM messages WHERE thread = ? AND id > ? ORDER BY id LIMIT ? + 1"
    rows = db.all(sql, (thread, int(query.cursor or 0), query.limit))
    return page(rows, query.limit, lambda row: (row[1], load(row[2], Message)))


def listed(db: Reader, owner: str | None, query: Listing) -> Page[ThreadInfo]:
    rows = db.all(
        """SELECT id, name, owner, agent, (SELECT count(*) FROM messages WHERE thread = threads.id), created_at,
        (SELECT created_at FROM messages WHERE thread = threads.id ORDER BY id DESC LIMIT 1)
        FROM threads WHERE id < ?1 AND (?2 IS NULL OR owner = ?2) ORDER BY id DESC LIMIT ?3 + 1""",
        (int(query.cursor or 2**62), owner, query.limit),
    )
    return page(rows, query.limit, _info)


def remove(tx: Tx, owner: str, name: str) -> None:
    tx.execute("DELETE FROM threads WHERE owner = ? AND name = ?", (owner, name))


def _info(row: Row) -> ThreadInfo:
    _, name, owner, agent, count, created_at, updated_at = row
    return ThreadInfo(
        name, owner, agent, count, clock.moment(created_at), clock.moment(updated_at or created_at)
    )


def latest_run(db: Reader, thread: int) -> Run | None:
    """The run that last added to the thread, if it is still kept."""
    sql = "SELECT run_id FROM messages WHERE thread = ? AND run_id IS NOT NULL ORDER BY id DESC LIMIT 1"
    return runs.get(db, db.value(sql, (thread,)) or "")
