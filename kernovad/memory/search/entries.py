"""The `spaces` and `entries` tables, with their words and vectors. The migration explains the ids."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from kernovad.auth import ensure_owner
from kernovad.memory.search import words
from kernovad.store import Reader, Topic, Tx, dump

Kind = Literal["memory", "chunk", "journal"]

ADDED: Topic[None] = Topic("an entry waits for its vector")

_COLUMNS = "id, size, last_number, embedded_through"


class Space(NamedTuple):
    id: int
    size: int
    last_number: int
    embedded_through: int

    def entry(self, number: int) -> int:
        return self.id << 32 | number


def space_of(entry: int) -> int:
    return entry >> 32


def find_space(db: Reader, owner: str, kind: Kind, shared: bool) -> int | None:
    space: int | None = db.value(
        "SELECT id FROM spaces WHERE owner = ? AND kind = ? AND shared = ?", (owner, kind, shared)
    )
    return space


def ensure_space(tx: Tx, owner: str, kind: Kind, shared: bool) -> int:
    space = find_space(tx, owner, kind, shared)
    if space is None:
        ensure_owner(tx, owner)
        tx.execute("INSERT INTO spaces (owner, kind, shared) VALUES (?, ?, ?)", (owner, kind, shared))
        space = tx.connection.last_insert_rowid()
    return space


def visible(db: Reader, owner: str, kind: Kind) -> list[Space]:
    """The spaces that an owner searches, less the empty ones."""
    rows = db.all(
        f"""SELECT {_COLUMNS} FROM spaces WHERE owner = ?1 AND kind = ?2 AND shared = 0 AND size
        UNION ALL SELECT {_COLUMNS} FROM spaces WHERE shared AND kind = ?2 AND size""",
        (owner, kind),
    )
    return sorted(Space(*row) for row in rows)


def add(tx: Tx, space: int, title: str, content: str, also: str = "") -> int:
    """Store an entry, which can be found by its words, and by those of `also`, from this commit on."""
    entry: int = tx.value(
        """UPDATE spaces SET size = size + 1, last_number = last_number + 1 WHERE id = ?
        RETURNING id << 32 | last_number""",
        (space,),
    )
    tx.execute("INSERT INTO entries VALUES (?, ?, ?, ?)", (entry, space, title, content))
    _index_words(tx, entry, title, content, also)
    tx.notify(ADDED, None)
    return entry


def reword(tx: Tx, entry: int, title: str, content: str, also: str) -> None:
    """Change an entry's text in a way that keeps its meaning, and so its vector."""
    tx.execute("UPDATE entries SET title = ?, content = ? WHERE id = ?", (title, content, entry))
    tx.execute("DELETE FROM entry_words WHERE rowid = ?", (entry,))
    _index_words(tx, entry, title, content, also)


def _index_words(tx: Tx, entry: int, title: str, content: str, also: str) -> None:
    text = words.indexable(f"{content}\n{title}\n{also}")
    tx.execute("INSERT INTO entry_words (rowid, words) VALUES (?, ?)", (entry, text))


def delete(tx: Tx, ids: Sequence[int]) -> None:
    tx.execute("DELETE FROM entries WHERE id IN (SELECT value FROM json_each(?))", (dump(ids),))


def of_owner(db: Reader, owner: str, limit: int) -> list[int]:
    sql = "SELECT id FROM entries WHERE space IN (SELECT id FROM spaces WHERE owner = ?) LIMIT ?"
    return [entry for (entry,) in db.all(sql, (owner, limit))]


def behind(db: Reader, limit: int) -> list[Space]:
    """Spaces with entries that wait for a vector, the nearest to done first."""
    rows = db.all(
        f"""SELECT {_COLUMNS} FROM spaces WHERE embedded_through < last_number
        ORDER BY last_number - embedded_through LIMIT ?""",
        (limit,),
    )
    return [Space(*row) for row in rows]


def pending_count(db: Reader, owner: str | None) -> int:
    sql = """SELECT total(min(last_number - embedded_through, size)) FROM spaces
        WHERE embedded_through < last_number AND (?1 IS NULL OR owner = ?1)"""
    return int(db.value(sql, (owner,)))


def is_embedded(db: Reader, space: Space) -> bool:
    """Whether all that the space held when it was read has its vector by now."""
    sql = "SELECT 1 FROM spaces WHERE id = ? AND embedded_through < ?"
    return db.value(sql, (space.id, space.last_number)) is None


def unembedded(db: Reader, space: Space, limit: int) -> list[tuple[int, str]]:
    rows = db.all(
        """SELECT id, iif(title = '', '', title || char(10)) || substr(content, 1, 8000) FROM entries
        WHERE id > ? AND id <= ? ORDER BY id LIMIT ?""",
        (space.entry(space.embedded_through), space.entry(space.last_number), limit),
    )
    return [(entry, text) for entry, text in rows]


def store_vectors(tx: Tx, vectors: Iterable[tuple[int, bytes]], through: Iterable[int]) -> None:
    """Entries that were deleted while they were being embedded are passed over."""
    for entry, vector in vectors:
        tx.execute("INSERT OR REPLACE INTO vectors SELECT id, ? FROM entries WHERE id = ?", (vector, entry))
    for entry in through:
        tx.execute("UPDATE spaces SET embedded_through = ?1 & 0xffffffff WHERE id = ?1 >> 32", (entry,))


def embedder_name(db: Reader) -> str | None:
    name: str | None = db.value("SELECT name FROM embedder")
    return name


def adopt_embedder(tx: Tx, name: str, probe: bytes) -> bool:
    """Record the embedder. If the stored vectors are another's, mark them all as stale, and say so."""
    same = tx.value(
        """SELECT CASE WHEN name = ?1 AND length(probe) = length(?2)
        THEN probe = ?2 OR vec_distance_cosine(probe, ?2) < 0.01 ELSE 0 END FROM embedder""",
        (name, probe),
    )
    if same:
        return False
    replaced = tx.execute("DELETE FROM embedder")
    tx.execute("INSERT INTO embedder VALUES (?, ?)", (name, probe))
    tx.execute("UPDATE spaces SET embedded_through = 0")
    return bool(replaced)
