"""The `memories` table, and the totals in `layers`."""

import hashlib
import re
import unicodedata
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
_LATEST = 2**62

_SELECT = f"""SELECT memories.id, content, layer, tags, {IMPORTANCE_NOW}, source, owner, shared, thread, metadata,
    tokens, archived, created_at, expires_at, pinned, replaced_by,
    (SELECT max(time) FROM memory_repeats WHERE entry = memories.id AND time <= :as_of)
    FROM memories CROSS JOIN entries ON entries.id = memories.id CROSS JOIN spaces ON spaces.id = memories.space"""
_ALIVE = "(expires_at IS NULL OR expires_at > :now)"
_AMONG = "memories.id IN (SELECT value FROM json_each(:ids))"
_IN_SPACES = "memories.space IN (SELECT value FROM json_each(:spaces))"
_OF_OWNER = "space IN (SELECT id FROM spaces WHERE kind = 'memory' AND (:owner IS NULL OR owner = :owner))"
_HAS_TAGS = """(:tags = '[]' OR tags != '[]' AND NOT EXISTS
    (SELECT 1 FROM json_each(:tags) WHERE casefold(value) NOT IN
        (SELECT casefold(value) FROM json_each(memories.tags))))"""


class RankingFeatures(NamedTuple):
    """What ranking uses of an entry, besides how well it matches."""

    thread: str | None
    importance: float
    tokens: int
    opening: str
    is_question: bool


class Totals(NamedTuple):
    space: int
    owner: str
    layer: MemoryLayer
    entries: int
    archived: int
    tokens: int
    last_pass: str | None


def number(id: str) -> int:
    """The row number for a public id. A malformed id gives 0, which no entry has."""
    match = _ID.fullmatch(id)
    return int(match[1], 16) if match else 0


def public_id(entry: int) -> str:
    return f"mem_{entry:x}"


def to_ms(moment: datetime) -> int:
    """A moment as it is stored. One with no zone is in UTC."""
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // _MILLISECOND


def from_ms(ms: int) -> datetime:
    """Unlike `clock.moment`, this is exact in any year, and a memory may be dated in any."""
    return _EPOCH + ms * _MILLISECOND


def wording(content: str) -> str:
    """What two statements of one fact have in common, whatever their case, spacing and final stop.

    Nearness of meaning would not do: a fact and its denial are very near.
    """
    return " ".join(unicodedata.normalize("NFC", content).casefold().split()).rstrip(".!。 ")


def add(tx: Tx, owner: str, params: Remember) -> int:
    layer = layers.named(params.layer, params.tier) or "longterm"
    created = params.created_at or clock.moment(tx.now)
    created = created if created.tzinfo else created.replace(tzinfo=UTC)
    if not 1 < created.year < 9999:
        raise InvalidParams("Invalid params: `createdAt` must be in the years 2 to 9998.", field="createdAt")
    created_at = to_ms(created) if params.created_at else tx.now
    tags = _distinct(params.tags)
    space = entries.ensure_space(tx, owner, "memory", params.shared)
    entry = entries.add(tx, space, ", ".join(tags), params.content, _date_words(created))
    tx.execute(
        """INSERT INTO memories (id, space, layer, importance, decays_from, tokens, thread, created_at, expires_at,
        source, tags, metadata, pinned, wording) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)""",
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
            bool(params.pinned),
            None if params.thread_id else _wording_hash(params.content),
        ),
    )
    return entry


def find_repeated(tx: Tx, owner: str, params: Remember) -> MemoryEntry | None:
    """The entry that `params` states again. A turn of a conversation, or a dated event, repeats nothing."""
    if params.thread_id or params.created_at:
        return None
    rows = tx.all(
        """SELECT id FROM memories WHERE space = ? AND wording = ? AND layer = ? AND metadata = ?
        ORDER BY id DESC LIMIT 1""",
        (
            entries.find_space(tx, owner, "memory", params.shared),
            _wording_hash(params.content),
            layers.named(params.layer, params.tier) or "longterm",
            dump(params.metadata),
        ),
    )
    return next(iter(fetch(tx, [row[0] for row in rows], tx.now)), None)


def refresh(tx: Tx, entry: MemoryEntry, params: Remember) -> int:
    """Merge a repeat into its entry, which takes the new wording and tags, and the later of the two expiries."""
    row, tags = number(entry.id), _distinct([*entry.tags, *params.tags])
    dates = f"{_date_words(entry.created_at)} {_date_words(clock.moment(tx.now))}"
    entries.reword(tx, row, ", ".join(tags), params.content, dates)
    default_importance = max(entry.importance, LAYERS[entry.layer].importance)
    tx.execute(
        """UPDATE memories SET importance = ?, decays_from = ?, tags = ?, expires_at = max(expires_at, ?),
        source = coalesce(source, ?) WHERE id = ?""",
        (
            default_importance if params.importance is None else params.importance,
            tx.now,
            dump(tags),
            params.ttl_ms and tx.now + params.ttl_ms,
            params.source,
            row,
        ),
    )
    restate(tx, row)
    return row


def restate(tx: Tx, entry: int, time: int | None = None) -> None:
    """Note that an entry is true as of now, even if it had been archived or replaced."""
    tx.execute("UPDATE memories SET archived = 0, replaced_by = NULL WHERE id = ?", (entry,))
    tx.execute("INSERT OR IGNORE INTO memory_repeats VALUES (?, ?)", (entry, time or tx.now))


def replace(tx: Tx, entry: int, replacement: int) -> None:
    """Take an entry out of recall, with its copies, and delete the summaries that repeat it."""
    rows = tx.all(
        """SELECT id FROM memories WHERE id = ?1 UNION SELECT id FROM memories
        WHERE space = ?1 >> 32 AND (wording, metadata) = (SELECT wording, metadata FROM memories WHERE id = ?1)""",
        (entry,),
    )
    for copy in {row[0] for row in rows} - {replacement}:
        forget(tx, tx.value("SELECT summary FROM memories WHERE id = ?", (copy,)))
        tx.execute("UPDATE memories SET archived = 1, replaced_by = ? WHERE id = ?", (replacement, copy))


def set_pinned(tx: Tx, entry: int, pinned: bool) -> None:
    sql = (
        "UPDATE memories SET pinned = ?1, archived = iif(?1, replaced_by IS NOT NULL, archived) WHERE id = ?2"
    )
    tx.execute(sql, (pinned, entry))


def pinned_in(db: Reader, spaces: Sequence[int], now: int) -> dict[int, int]:
    """The pinned entries that are in force, with their sizes in tokens."""
    sql = f"""SELECT id, tokens FROM memories INDEXED BY memories_pinned
        WHERE {_IN_SPACES} AND pinned AND replaced_by IS NULL AND {_ALIVE} ORDER BY id"""
    return dict(db.all(sql, {"spaces": dump(spaces), "now": now}))


def fetch(db: Reader, ids: Sequence[int], now: int, as_of: int | None = None) -> list[MemoryEntry]:
    """Those that still exist, in the order given. Repeats after `as_of` are left out of `repeated_at`."""
    bindings = {"ids": dump(ids), "now": now, "as_of": as_of or _LATEST}
    rows = {row[0]: row for row in db.all(f"{_SELECT} WHERE {_AMONG} AND {_ALIVE}", bindings)}
    return [_entry(rows[entry]) for entry in ids if entry in rows]


def require(db: Reader, id: str, scope: str | None) -> MemoryEntry:
    for entry in fetch(db, [number(id)], clock.now()):
        if entry.shared or scope in (None, entry.owner):
            return entry
    raise NotFound(f"There is no entry `{id}`. See memory.list.")


def listed(db: Reader, owner: str, query: ListMemories) -> Page[MemoryEntry]:
    own = entries.find_space(db, owner, "memory", False)
    spaces = [space.id for space in entries.visible(db, owner, "memory") if (space.id != own) == query.shared]
    rows: list[Row] = []
    for space in reversed(spaces):
        rows += db.all(
            f"""{_SELECT} WHERE memories.id > :first AND memories.id < :before AND {_ALIVE} AND {_HAS_TAGS}
            AND (:layer IS NULL OR layer = :layer) AND (:archived IS NULL OR archived = :archived)
            AND (:pinned IS NULL OR pinned = :pinned)
            AND (:replaced IS NULL OR (replaced_by IS NOT NULL) = :replaced)
            ORDER BY memories.id DESC LIMIT :limit""",
            {
                "first": space << 32,
                "before": min(int(query.cursor or 2**62), space + 1 << 32),
                "now": clock.now(),
                "tags": dump(query.tags),
                "layer": layers.named(query.layer, query.tier),
                "archived": query.archived,
                "pinned": query.pinned,
                "replaced": query.replaced,
                "as_of": _LATEST,
                "limit": query.limit + 1 - len(rows),
            },
        )
    return page(rows, query.limit, _entry)


def matching(db: Reader, spaces: Sequence[int], layer: MemoryLayer | None, tags: Sequence[str]) -> list[int]:
    conditions = [_IN_SPACES, *["layer = :layer"] * bool(layer), *[_HAS_TAGS] * bool(tags)]
    sql = f"SELECT json_group_array(id) FROM memories WHERE {' AND '.join(conditions)}"
    return load(str(db.value(sql, {"spaces": dump(spaces), "layer": layer, "tags": dump(tags)})), list[int])


def hidden_in(db: Reader, spaces: Sequence[int], now: int) -> set[int]:
    """The entries that recall leaves out: those that have expired, or have been replaced."""
    sql = f"""SELECT id FROM memories WHERE {_IN_SPACES} AND expires_at <= :now UNION ALL
        SELECT id FROM memories INDEXED BY memories_replaced WHERE {_IN_SPACES} AND replaced_by IS NOT NULL"""
    return {entry for (entry,) in db.all(sql, {"spaces": dump(spaces), "now": now})}


def features(db: Reader, ids: Collection[int], now: int) -> dict[int, RankingFeatures]:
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
    """The entries of a layer's active context: the most important that fit its budget."""
    rows = db.all(
        f"""SELECT id, tokens FROM memories WHERE {_IN_SPACES} AND layer = :layer AND archived = 0 AND {_ALIVE}
        ORDER BY pinned DESC, {IMPORTANCE_NOW} DESC, id DESC""",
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
        AND NOT pinned ORDER BY {IMPORTANCE_NOW}, id LIMIT :limit""",
        {"space": space, "layer": layer, "limit": limit, "now": now},
    )
    return [entry for (entry,) in rows]


def promote(tx: Tx, entry: MemoryEntry, layer: MemoryLayer) -> None:
    """It joins the layer's active context, as important as a new entry there, and starts to decay from now."""
    tx.execute(
        """UPDATE memories SET layer = ?, importance = ?, decays_from = ?, archived = replaced_by IS NOT NULL
        WHERE id = ?""",
        (layer, max(entry.importance, LAYERS[layer].importance), tx.now, number(entry.id)),
    )


def archive(tx: Tx, ids: Sequence[int], summary: int | None = None) -> None:
    sql = f"UPDATE memories SET archived = 1, summary = coalesce(:summary, summary) WHERE {_AMONG}"
    tx.execute(sql, {"ids": dump(ids), "summary": summary})
    if summary and tx.value(f"SELECT max(exposed) FROM memories WHERE {_AMONG}", {"ids": dump(ids)}):
        expose(tx, summary)


def summaries_of(db: Reader, entry: MemoryEntry) -> list[MemoryEntry]:
    """The summaries that `forget` deletes along with an entry."""
    chain = [number(entry.id)]
    while summary := db.value("SELECT summary FROM memories WHERE id = ?", (chain[-1],)):
        chain.append(summary)
    return fetch(db, chain[1:], clock.now())


def forget(tx: Tx, entry: int | None) -> None:
    """Delete an entry and the summaries that repeat it. What else they stood for is active again."""
    while entry:
        summary = tx.value("SELECT summary FROM memories WHERE id = ?", (entry,))
        tx.execute("UPDATE memories SET archived = 0, summary = NULL WHERE summary = ?", (entry,))
        entries.delete(tx, [entry])
        entry = summary


def faded(db: Reader, owner: str | None, now: int, limit: int) -> list[int]:
    sql = f"""SELECT id FROM memories WHERE {_OF_OWNER} AND archived = 0 AND NOT pinned
        AND {IMPORTANCE_NOW} < :below LIMIT :limit"""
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


def _wording_hash(content: str) -> int:
    return int.from_bytes(hashlib.blake2b(wording(content).encode(), digest_size=8).digest(), signed=True)


def _distinct(tags: Sequence[str]) -> list[str]:
    """Each tag once, as it was first spelled."""
    spellings: dict[str, str] = {}
    for tag in tags:
        spellings.setdefault(tag.casefold(), tag)
    return list(spellings.values())


def _date_words(moment: datetime) -> str:
    """The date is indexed as words, so that "in May 2023" finds what happened then."""
    return f"{moment.day} {moment:%B} {moment.year}"


def _entry(row: Row) -> MemoryEntry:
    entry, content, layer, tags, importance, source, owner, shared, thread, metadata, *rest = row
    size, archived, created_at, expires_at, pinned, replaced_by, repeated_at = rest
    return MemoryEntry(
        id=public_id(entry),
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
        created_at=from_ms(created_at),
        expires_at=clock.optional_moment(expires_at),
        repeated_at=clock.optional_moment(repeated_at),
        pinned=bool(pinned),
        replaced_by=None if replaced_by is None else public_id(replaced_by),
    )


def expose(tx: Tx, entry: int) -> None:
    """Mark an entry as holding text from outside."""
    tx.execute("UPDATE memories SET exposed = 1 WHERE id = ?", (entry,))
