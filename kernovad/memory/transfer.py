"""Exporting and importing memories."""

from kernova_client.protocol.base import DEFAULT, Listing, Page
from kernova_client.protocol.memory import Remember
from kernova_client.protocol.transfer import Imported, IncomingMemory, PortableMemory
from kernovad import clock, events
from kernovad.memory import memories
from kernovad.memory.memories import from_ms, to_ms
from kernovad.memory.search import entries
from kernovad.store import Reader, Row, Tx, load, page

# A page ends early once it is this long, so that it fits in a message however large its entries are.
_PAGE_CHARS = 2_000_000


def exported(db: Reader, query: Listing) -> Page[PortableMemory]:
    """In the order stored, which is what makes the entries of a thread neighbours."""
    found = db.connection.execute(
        """SELECT memories.id, content, metadata, owner, layer, tags, importance, decays_from, source, shared, thread,
        created_at, expires_at, archived, summary, pinned, replaced_by,
        (SELECT max(time) FROM memory_repeats WHERE entry = memories.id)
        FROM memories CROSS JOIN spaces ON spaces.id = memories.space CROSS JOIN entries ON entries.id = memories.id
        WHERE memories.id > ?1 AND (?2 IS NULL OR owner = ?2) AND (expires_at IS NULL OR expires_at > ?3)
        ORDER BY memories.id LIMIT ?4 + 1""",
        (int(query.cursor or 0), query.owner, clock.now(), query.limit),
    )
    rows: list[Row] = []
    limit, size = query.limit, 0
    for row in found:
        rows.append(row)
        if size > _PAGE_CHARS:
            limit = len(rows) - 1
            break
        size += len(str(row[1])) + len(str(row[2]))
    found.close(True)
    return page(rows, limit, _portable)


def store_imported(tx: Tx, incoming: list[IncomingMemory], owner: str | None) -> Imported:
    """With an `owner`, every entry becomes theirs. No event is appended for each, or triggers would fire."""
    imported = Imported([], 0)
    for each in incoming:
        entry, its_owner = each.entry, owner or each.entry.owner or DEFAULT
        if entry.expires_at and to_ms(entry.expires_at) <= tx.now:
            imported.ids.append(None)
            continue
        number = _stored_copy(tx, its_owner, each)
        if number is None:
            number = _add(tx, its_owner, entry)
            imported.added += 1
        originals = [memories.number(id) for id in each.summarises]
        memories.archive(
            tx, [n for n in originals if entries.space_of(n) == entries.space_of(number)], number
        )
        imported.ids.append(memories.public_id(number))
    if imported.added:
        events.append(tx, "memory.imported", {"count": imported.added}, owner=owner)
    return imported


def _stored_copy(db: Reader, owner: str, incoming: IncomingMemory) -> int | None:
    entry = incoming.entry
    if entry.created_at is None:
        return None
    space = entries.find_space(db, owner, "memory", entry.shared)
    number: int | None = db.value(
        """SELECT id FROM memories INDEXED BY memories_by_creation CROSS JOIN entries USING (id)
        WHERE created_at = ? AND memories.space = ? AND content = ? ORDER BY id LIMIT 1 OFFSET ?""",
        (to_ms(entry.created_at), space, entry.content, incoming.copies_before),
    )
    return number


def _add(tx: Tx, owner: str, entry: PortableMemory) -> int:
    params = Remember(
        entry.content,
        layer=entry.layer,
        tags=entry.tags,
        importance=entry.importance,
        source=entry.source,
        shared=entry.shared,
        thread_id=entry.thread_id,
        metadata=entry.metadata,
        created_at=entry.created_at,
        ttl_ms=to_ms(entry.expires_at) - tx.now if entry.expires_at else None,
        pinned=entry.pinned,
    )
    number = memories.add(tx, owner, params)
    if entry.importance_at:
        tx.execute("UPDATE memories SET decays_from = ? WHERE id = ?", (to_ms(entry.importance_at), number))
    if entry.repeated_at:
        memories.restate(tx, number, to_ms(entry.repeated_at))
    if entry.replaced:
        # Its replacement has no id yet, and nothing depends on which it was.
        tx.execute("UPDATE memories SET archived = 1, replaced_by = 0 WHERE id = ?", (number,))
    if entry.archived:
        memories.archive(tx, [number])
    return number


def _portable(row: Row) -> PortableMemory:
    number, content, metadata, owner, layer, tags, importance, decays_from, source, shared, *rest = row
    thread, created_at, expires_at, archived, summary, pinned, replaced_by, repeated_at = rest
    return PortableMemory(
        id=memories.public_id(number),
        content=content,
        owner=owner,
        layer=layer,
        tags=load(tags),
        importance=importance,
        importance_at=None if decays_from == created_at else from_ms(decays_from),
        source=source,
        shared=bool(shared),
        thread_id=thread,
        metadata=load(metadata),
        created_at=from_ms(created_at),
        expires_at=clock.optional_moment(expires_at),
        archived=bool(archived),
        summary=memories.public_id(summary) if summary else None,
        repeated_at=clock.optional_moment(repeated_at),
        pinned=bool(pinned),
        replaced=replaced_by is not None,
    )
