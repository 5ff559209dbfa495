"""`search_threads`: an agent searches its owner's past conversations."""

from contextlib import closing
from datetime import UTC, date, datetime, time
from typing import Annotated, Any

import apsw
from msgspec import Meta

from kernovad import clock
from kernovad.memory import tokens
from kernovad.memory.search import words
from kernovad.store import Reader, Row, Store
from kernovad.tools import exposure
from kernovad.tools.built_ins import Arguments, BuiltIn
from kernovad.tools.source import Call

_MAX_SEARCHED = 20_000
_MAX_CHARS_SEARCHED = 4000
_SHOWN_TOKENS = 300
_DAY_MS = 86_400_000

_IS_TEXT = "body ->> 'role' IN ('user', 'assistant') AND body ->> 'content' != ''"


class SearchThreads(Arguments):
    """Search past conversations with the user, by words, by dates such as 2025-01-31, or both."""

    query: str = ""
    since: date | None = None
    until: date | None = None
    limit: Annotated[int, Meta(ge=1, le=50)] = 5


def search_threads_tool(store: Store) -> BuiltIn[Any]:
    async def run(call: Call, wanted: SearchThreads) -> dict[str, Any]:
        found = await store.read(lambda db: _search(db, call.run.memory_owner, wanted))
        names = [each["thread"] for each in found["exchanges"]]
        call.step.on_record(lambda tx: exposure.show_threads(tx, call.run, names))
        return found

    return BuiltIn("search_threads", SearchThreads, run)


def _search(db: Reader, owner: str, wanted: SearchThreads) -> dict[str, Any]:
    first = _start_of(wanted.since) if wanted.since else 0
    last = _start_of(wanted.until) + _DAY_MS if wanted.until else 2**62
    rows = db.all(
        f"""SELECT id, substr(body ->> 'content', 1, {_MAX_CHARS_SEARCHED}), created_at FROM messages
        WHERE thread IN (SELECT id FROM threads WHERE owner = ?) AND created_at >= ? AND created_at < ?
        AND {_IS_TEXT} ORDER BY id DESC LIMIT {_MAX_SEARCHED}""",
        (owner, first, last),
    )
    matches = _best_matches(rows, wanted.query, wanted.limit * 2)
    # "What did we decide last month?" may share no word with the decision.
    by_date = not matches and bool(wanted.since or wanted.until or not wanted.query.strip())
    exchanges = {}
    for message in [row[0] for row in rows[: wanted.limit * 2]] if by_date else matches:
        opening, exchange = _exchange(db, message)
        exchanges[opening] = exchange
    found: dict[str, Any] = {"exchanges": list(exchanges.values())[: wanted.limit]}
    if by_date and wanted.query.strip():
        found["note"] = "No message has those words. These are the latest of that time."
    elif len(rows) == _MAX_SEARCHED:
        found["note"] = f"To search before {clock.moment(rows[-1][2]):%Y-%m-%d}, give that date as `until`."
    return found


def _best_matches(rows: list[Row], query: str, limit: int) -> list[int]:
    """Messages are indexed for this one search. A lasting index would slow every turn, and be a copy to erase."""
    terms = words.terms(query)
    if not terms:
        return []
    with closing(apsw.Connection(":memory:")) as index:
        index.execute(f"CREATE VIRTUAL TABLE said USING fts5 (words, content = '', {words.TOKENIZER})")
        with index:
            texts = ((message, words.indexable(text)) for message, text, _ in rows)
            index.executemany("INSERT INTO said (rowid, words) VALUES (?, ?)", texts)
        sql = "SELECT rowid FROM said(?) ORDER BY rank, rowid DESC LIMIT ?"
        return [message for (message,) in index.execute(sql, (" OR ".join(terms), limit))]


def _exchange(db: Reader, message: int) -> tuple[int, dict[str, Any]]:
    """A message with the one that it answers, or that answers it, and the id of the first of the two."""
    select = f"SELECT id, body ->> 'role', body ->> 'content' FROM messages WHERE {_IS_TEXT} AND"
    ((thread, name, created_at),) = db.all(
        """SELECT thread, name, messages.created_at FROM messages JOIN threads ON threads.id = thread
        WHERE messages.id = ?""",
        (message,),
    )
    (own,) = db.all(f"{select} id = ?", (message,))
    side = "id > ? ORDER BY id" if own[1] == "user" else "id < ? ORDER BY id DESC"
    pair = sorted([own, *db.all(f"{select} thread = ? AND {side} LIMIT 1", (thread, message))])
    return pair[0][0], {
        "thread": name,
        "time": f"{clock.moment(created_at):%Y-%m-%d %H:%M} UTC",
        "messages": [f"{role}: {tokens.clip(text, _SHOWN_TOKENS)}" for _, role, text in pair],
    }


def _start_of(day: date) -> int:
    return int(datetime.combine(day, time(), UTC).timestamp() * 1000)
