"""The `spaces` and `entries` tables, with their words and vectors. The migration explains the ids."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from kernovad.auth import ensure_owner
from kernovad.memory.embedders.base import SAME_MODEL_DISTANCE
from kernovad.memory.search import words
from kernovad.store import Reader, Topic, Tx, dump

Kind = Literal["memory", "chunk", "journal"]

ADDED: Topic[None] = Topic("an entry waits for its vector")

_COLUMNS = "id, size, last_number, embedded_through, quantized_through, multilingual"
_RESET_PROGRESS = "embedded_through = 0, quantized_through = 0"


class Space(NamedTuple):
    id: int
    size: int
    last_number: int
    embedded_through: int
    quantized_through: int
    multilingual: bool

    def entry(self, number: int) -> int:
        return self.id << 32 | number


def space_of(entry: int) -> int:
    return entry >> 32


def owners_of(db: Reader, entries: list[int]) -> list[str]:
    owners = {
        space: db.value("SELECT owner FROM spaces WHERE id = ?", (space,))
        for space in set(map(space_of, entries))
    }
    return [owners[space_of(entry)] for entry in entries]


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


def behind(db: Reader, multilingual: bool, limit: int) -> list[Space]:
    """Spaces with entries that wait for a vector, the nearest to done first."""
    rows = db.all(
        f"""SELECT {_COLUMNS} FROM spaces WHERE embedded_through < last_number AND multilingual = ?
        ORDER BY last_number - embedded_through LIMIT ?""",
        (multilingual, limit),
    )
    return [Space(*row) for row in rows]


def large(db: Reader, multilingual: bool) -> list[Space]:
    """The spaces that have too many entries to compare them all with each query."""
    sql = f"SELECT {_COLUMNS} FROM spaces WHERE size > 3000 AND multilingual = ?"
    return [Space(*row) for row in db.all(sql, (multilingual,))]


def pending_count(db: Reader, owner: str | None) -> int:
    sql = """SELECT total(min(last_number - embedded_through, size)) FROM spaces
        WHERE embedded_through < last_number AND (?1 IS NULL OR owner = ?1)"""
    return int(db.value(sql, (owner,)))


def is_embedded(db: Reader, space: Space) -> bool:
    """Whether all that the space held when it was read has its vector by now."""
    sql = "SELECT 1 FROM spaces WHERE id = ? AND multilingual = ? AND embedded_through < ?"
    return db.value(sql, (space.id, space.multilingual, space.last_number)) is None


def has_moved(db: Reader, space: Space) -> bool:
    """Whether the space has gone to another embedder since it was read."""
    return (
        db.value("SELECT 1 FROM spaces WHERE id = ? AND multilingual = ?", (space.id, space.multilingual))
        is None
    )


def texts_up_to(db: Reader, entry: int, limit: int) -> list[str]:
    """The start of an entry, and of those before it in its space."""
    sql = "SELECT substr(content, 1, 500) FROM entries WHERE id <= ?1 AND id > ?1 >> 32 << 32 ORDER BY id DESC LIMIT ?2"
    return [text for (text,) in db.all(sql, (entry, limit))]


def unembedded(db: Reader, space: Space, limit: int) -> list[tuple[int, str]]:
    rows = db.all(
        """SELECT id, iif(title = '', '', title || char(10)) || substr(content, 1, 8000) FROM entries
        WHERE id > ? AND id <= ? ORDER BY id LIMIT ?""",
        (space.entry(space.embedded_through), space.entry(space.last_number), limit),
    )
    return [(entry, text) for entry, text in rows]


def store_vectors(tx: Tx, vectors: Mapping[int, bytes | str], through: Iterable[Space]) -> None:
    """Store each entry's vector, or why it has none, unless it was deleted or its space moved in the meantime."""
    current = {space.id: space for space in through if not has_moved(tx, space)}
    for entry, vector in vectors.items():
        if space_of(entry) in current:
            into, out_of = (
                ("vectors", "refused_entries")
                if isinstance(vector, bytes)
                else ("refused_entries", "vectors")
            )
            tx.execute(
                f"INSERT OR REPLACE INTO {into} SELECT id, ? FROM entries WHERE id = ?", (vector, entry)
            )
            tx.execute(f"DELETE FROM {out_of} WHERE id = ?", (entry,))
    for space in current.values():
        tx.execute("UPDATE spaces SET embedded_through = ? WHERE id = ?", (space.embedded_through, space.id))


def refusals(db: Reader, owner: str | None) -> str | None:
    """What to tell of the entries that the embedder refused, if there are any."""
    ((count, entry, kind, cause),) = db.all(
        """SELECT count(*), max(refused_entries.id), kind, cause
        FROM refused_entries CROSS JOIN spaces ON spaces.id = refused_entries.id >> 32
        WHERE ?1 IS NULL OR owner = ?1""",
        (owner,),
    )
    if not count:
        return None
    source = db.value(
        "SELECT source FROM chunks JOIN documents ON documents.id = document WHERE chunks.id = ?", (entry,)
    )
    example = {"memory": f"mem_{entry:x}", "chunk": f"a passage of {source}"}.get(kind, "a journal entry")
    return f"Entries that only text search finds, since the embedder refused them: {count}. One is {example}: {cause}"


def embedder_name(db: Reader, multilingual: bool) -> str | None:
    name: str | None = db.value("SELECT name FROM embedder WHERE multilingual = ?", (multilingual,))
    return name


def adopt_embedder(tx: Tx, multilingual: bool, name: str, probe: bytes) -> bool:
    """Record the embedder. If the stored vectors are another's, mark them all as stale, and say so."""
    same = tx.value(
        """SELECT CASE WHEN name = ?1 AND length(probe) = length(?2)
        THEN probe = ?2 OR vec_distance_cosine(probe, ?2) < ?4 ELSE 0 END FROM embedder WHERE multilingual = ?3""",
        (name, probe, multilingual, SAME_MODEL_DISTANCE),
    )
    if same:
        return False
    mark_stale(tx, multilingual)
    tx.execute("INSERT INTO embedder VALUES (?, ?, ?)", (name, probe, multilingual))
    return same is not None


def mark_stale(tx: Tx, multilingual: bool) -> None:
    """Forget an embedder, so that every entry that it served is embedded again."""
    tx.execute("DELETE FROM embedder WHERE multilingual = ?", (multilingual,))
    tx.execute(f"UPDATE spaces SET {_RESET_PROGRESS} WHERE multilingual = ?", (multilingual,))


def has_multilingual(db: Reader, owner: str | None) -> bool:
    return bool(
        db.value("SELECT 1 FROM spaces WHERE multilingual AND (?1 IS NULL OR owner = ?1) LIMIT 1", (owner,))
    )


def make_multilingual(tx: Tx, spaces: Sequence[int]) -> None:
    for space in spaces:
        tx.execute(
            f"UPDATE spaces SET multilingual = 1, {_RESET_PROGRESS} WHERE id = ? AND NOT multilingual",
            (space,),
        )
    tx.notify(ADDED, None)


def leave_multilingual(tx: Tx) -> None:
    """One embedder has been named, and serves every space."""
    tx.execute(f"UPDATE spaces SET multilingual = 0, {_RESET_PROGRESS} WHERE multilingual")
