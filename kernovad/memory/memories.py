"""The `memories` table, and the totals in `layers`."""

import re
from collections.abc import Collection, Sequence
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from kernova_client.errors import InvalidParams, NotFound
from kernova_client.protocol.base import Page
from kernova_client.protocol.memory import ListMemories, MemoryEntry, MemoryLayer, Remember
from kernovad import clock
from kernovad.memory import layers, tokens
from kernovad.memory.layers import IMPORTANCE_NOW, LAYERS
from kernovad.memory.search import entries
from kernovad.store import Reader, Row, Tx, dump, load, page

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)
_ID = re.compile(r"mem_([0-9a-f]{9,15})")
_FADED_BELOW = 0.01

_SELECT = f"""SELECT memories.id, content, layer, tags, {IMPORTANCE_NOW}, source, owner, shared, thread, metadata,
    tokens, archived, created_at, expires_at
    FROM memories CROSS JOIN entries ON entries.id = memories.id CROSS JOIN spaces ON spaces.id = memories.space"""
_ALIVE = "(expires_at IS NULL OR expires_at > :now)"
_AMONG = "memories.id IN (SELECT value FROM json_each(:ids))"
_IN_SPACES = "memories.space IN (SELECT value FROM json_each(:spaces))"
_OF_OWNER = "space IN (SELECT id FROM spaces WHERE kind = 'memory' AND (:owner IS NULL OR owner = :owner))"
_HAS_TAGS = """(:tags = '[]' OR tags != '[]' AND NOT EXISTS
    (SELECT 1 FROM json_each(:tags) WHERE value NOT IN (SELECT value FROM json_each(memories.tags))))"""


class RankingFeatures(NamedTuple):
    """What ranking needs of an entry."""

    thread: str | None
    importance: float
    tokens: int
    opening: str
    asks: bool


class Totals(NamedTuple):
    space: int
    owner: str
    layer: MemoryLayer
    entries: int
    archived: int
    tokens: int
    last_pass: str | None


def number(public_id: str) -> int:
    """The row of an id, or 0, which no entry has."""
    match = _ID.fullmatch(public_id)
    return int(match[1], 16) if match else 0


def add(tx: Tx, owner: str, params: Remember) -> int:
    layer = layers.named(params.layer, params.tier) or "longterm"
    created = params.created_at or clock.moment(tx.now)
    created = created if created.tzinfo else created.replace(tzinfo=UTC)
    if not 1 < created.year < 9999:
        raise InvalidParams("Invalid params: `createdAt` must be in the years 2 to 9998.", field="createdAt")
    created_at = (created - _EPOCH) // _MILLISECOND if params.created_at else tx.now
    tags = list(dict.fromkeys(params.tags))
    space = entries.ensure_space(tx, owner, "memory", params.shared)
    # The date is indexed as words, so that "in May 2023" finds what happened then.
    entry = entries.add(
        tx, space, ", ".join(tags), params.content, f"{created.day} {created:%B} {created.year}"
    )
    tx.execute(
        """INSERT INTO memories (id, space, layer, importance, decays_from, tokens, thread, created_at, expires_at,
        source, tags, metadata) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
        (
            entry,
            space,
            layer,
            LAYERS[layer].importance if params.importance is None else params.importance,
            created_at,
            tokens.count(params.content),
            params.thread_id,
            created_at,
            params.ttl_ms and tx.now + params.ttl_ms,
            params.source,
            dump(tags),
            dump(params.metadata),
        ),
    )
    return entry


def fetch(db: Reader, ids: Sequence[int], now: int) -> list[MemoryEntry]:
    """Those that still exist, in the order given."""
    rows = {
        row[0]: row
        for row in db.all(f"{_SELECT} WHERE {_AMONG} AND {_ALIVE}", {"ids": dump(ids), "now": now})
    }
    return [_entry(rows[entry]) for entry in ids if entry in rows]


def require(db: Reader, public_id: str, scope: str | None) -> MemoryEntry:
    for entry in fetch(db, [number(public_id)], clock.now()):
        if entry.shared or scope in (None, entry.owner):
            return entry
    raise NotFound(f"There is no entry `{public_id}`. See memory.list.")


def listed(db: Reader, owner: str, query: ListMemories) -> Page[MemoryEntry]:
    own = entries.find_space(db, owner, "memory", False)
    spaces = [space.id for space in entries.visible(db, owner, "memory") if (space.id != own) == query.shared]
    rows: list[Row] = []
    for space in reversed(spaces):
        rows += db.all(
            f"""{_SELECT} WHERE memories.id > :first AND memories.id < :before AND {_ALIVE} AND {_HAS_TAGS}
            AND (:layer IS NULL OR layer = :layer) AND (:archived IS NULL OR archived = :archived)
            ORDER BY memories.id DESC LIMIT :limit""",
            {
                "first": space << 32,
                "before": min(int(query.cursor or 2**62), space + 1 << 32),
                "now": clock.now(),
                "tags": dump(query.tags),
                "layer": layers.named(query.layer, query.tier),
                "archived": query.archived,
                "limit": query.limit + 1 - len(rows),
            },
        )
    return page(rows, query.limit, _entry)


def matching(db: Reader, spaces: Sequence[int], layer: MemoryLayer | None, tags: Sequence[str]) -> list[int]:
    conditions = [_IN_SPACES, *["layer = :layer"] * bool(layer), *[_HAS_TAGS] * bool(tags)]
    sql = f"SELECT json_group_array(id) FROM memories WHERE {' AND '.join(conditions)}"
    return load(str(db.value(sql, {"spaces": dump(spaces), "layer": layer, "tags": dump(tags)})), list[int])


def expired_in(db: Reader, spaces: Sequence[int], now: int) -> set[int]:
    sql = f"SELECT id FROM memories WHERE {_IN_SPACES} AND expires_at <= :now"
    return {entry for (entry,) in db.all(sql, {"spaces": dump(spaces), "now": now})}


def traits(db: Reader, ids: Collection[int], now: int) -> dict[int, RankingFeatures]:
    rows = db.all(
        f"""SELECT memories.id, thread, {IMPORTANCE_NOW}, tokens, substr(content, 1, 40), instr(content, '?') > 0
        FROM memories CROSS JOIN entries ON entries.id = memories.id WHERE {_AMONG}""",
        {"ids": dump(list(ids)), "now": now},
    )
    return {row[0]: RankingFeatures(*row[1:]) for row in rows}


def neighbours(db: Reader, entry: int, thread: str, reach: int) -> tuple[list[int], list[int]]:
    """The entries before and after one in its thread, nearest first."""
    sql = "SELECT id FROM memories INDEXED BY memories_by_thread WHERE space = ? AND thread = ? AND id {} LIMIT ?"
    bindings = (entries.space_of(entry), thread, entry, reach)
    before, after = (
        db.all(sql.format(side), bindings) for side in ("< ? ORDER BY id DESC", "> ? ORDER BY id")
    )
    return [row[0] for row in before], [row[0] for row in after]


def most_important(db: Reader, spaces: Sequence[int], layer: MemoryLayer, budget: int, now: int) -> list[int]:
    """A layer's active context."""
    rows = db.all(
        f"""SELECT id, tokens FROM memories WHERE {_IN_SPACES} AND layer = :layer AND archived = 0 AND {_ALIVE}
        ORDER BY {IMPORTANCE_NOW} DESC, id DESC""",
        {"spaces": dump(spaces), "layer": layer, "now": now},
    )
    chosen = []
    for entry, size in rows:
        if size <= budget:
            chosen.append(entry)
            budget -= size
    return chosen


def least_important(db: Reader, space: int, layer: MemoryLayer, limit: int, now: int) -> list[int]:
    """What may be summarised. An entry that expires may not, since its summary would outlive it."""
    rows = db.all(
        f"""SELECT id FROM memories WHERE space = :space AND layer = :layer AND archived = 0 AND expires_at IS NULL
        ORDER BY {IMPORTANCE_NOW}, id LIMIT :limit""",
        {"space": space, "layer": layer, "limit": limit, "now": now},
    )
    return [entry for (entry,) in rows]


def promote(tx: Tx, entry: MemoryEntry, layer: MemoryLayer) -> None:
    """It joins the layer's active context, as important as a new entry there, and starts to decay afresh."""
    tx.execute(
        "UPDATE memories SET layer = ?, importance = ?, decays_from = ?, archived = 0 WHERE id = ?",
        (layer, max(entry.importance, LAYERS[layer].importance), tx.now, number(entry.id)),
    )


def archive(tx: Tx, ids: Sequence[int], summary: int | None = None) -> None:
    sql = f"UPDATE memories SET archived = 1, summary = coalesce(:summary, summary) WHERE {_AMONG}"
    tx.execute(sql, {"ids": dump(ids), "summary": summary})


def forget(tx: Tx, entry: int | None) -> None:
    """Delete an entry and the summaries that repeat it. What else they stood for is active again."""
    while entry:
        summary = tx.value("SELECT summary FROM memories WHERE id = ?", (entry,))
        tx.execute("UPDATE memories SET archived = 0, summary = NULL WHERE summary = ?", (entry,))
        entries.delete(tx, [entry])
        entry = summary


def faded(db: Reader, owner: str | None, now: int, limit: int) -> list[int]:
    sql = f"SELECT id FROM memories WHERE {_OF_OWNER} AND archived = 0 AND {IMPORTANCE_NOW} < :below LIMIT :limit"
    return [
        row[0] for row in db.all(sql, {"owner": owner, "now": now, "below": _FADED_BELOW, "limit": limit})
    ]


def expired(db: Reader, owner: str | None, now: int, limit: int) -> list[int]:
    sql = f"SELECT id FROM memories WHERE {_OF_OWNER} AND expires_at <= :now LIMIT :limit"
    return [row[0] for row in db.all(sql, {"owner": owner, "now": now, "limit": limit})]


def totals(db: Reader, owner: str | None) -> list[Totals]:
    sql = "SELECT space, owner, layer, entries, archived, tokens, pass FROM spaces JOIN layers ON space = id"
    rows = db.all(sql) if owner is None else db.all(f"{sql} WHERE owner = ?", (owner,))
    return [Totals(*row) for row in rows]


def active_tokens(db: Reader, space: int, layer: MemoryLayer) -> int:
    return int(db.value("SELECT tokens FROM layers WHERE space = ? AND layer = ?", (space, layer)) or 0)


def note_pass(tx: Tx, space: int, layer: MemoryLayer, run_id: str | None) -> None:
    tx.execute("UPDATE layers SET pass = ? WHERE space = ? AND layer = ?", (run_id, space, layer))


def _entry(row: Row) -> MemoryEntry:
    entry, content, layer, tags, importance, source, owner, shared, thread, metadata, *rest = row
    size, archived, created_at, expires_at = rest
    return MemoryEntry(
        id=f"mem_{entry:x}",
        content=content,
        layer=layer,
        tags=load(tags),
        importance=round(importance, 4),
        source=source,
        owner=owner,
        shared=bool(shared),
        thread_id=thread,
        metadata=load(metadata),
        tokens=size,
        archived=bool(archived),
        created_at=_EPOCH + created_at * _MILLISECOND,
        expires_at=clock.optional_moment(expires_at),
    )
