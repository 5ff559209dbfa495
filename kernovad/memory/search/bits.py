"""sqlite-vec's index of large spaces: the sign of each dimension, to choose the few vectors to compare exactly.

Its table is made when a space first needs it, so that most databases can be used without the extension.
"""

from kernovad.memory.search.entries import Space
from kernovad.store import Reader, Tx

MAX_NEAREST = 400
"""The index slows with each result that is asked of it, and beyond this it is no quicker than an exact search."""

_BATCH_SIZE = 256
# One size serves every embedder. A shorter vector is padded, and a longer one is cut.
_BITS = 512
_SIGNS = f"vec_quantize_binary(substr(CAST({{}} || zeroblob({_BITS * 4}) AS BLOB), 1, {_BITS * 4}))"
_SCHEMA = f"""
    CREATE VIRTUAL TABLE IF NOT EXISTS vector_bits USING vec0 (space INTEGER PARTITION KEY, bits bit[{_BITS}]);
    CREATE TRIGGER IF NOT EXISTS vector_deleted AFTER DELETE ON vectors BEGIN
        DELETE FROM vector_bits WHERE rowid = old.id;
    END"""


def is_behind(space: Space) -> bool:
    return space.embedded_through - space.quantized_through >= _BATCH_SIZE


def extend(tx: Tx, space_id: int) -> None:
    """Index the next batch of a space's vectors."""
    tx.execute(_SCHEMA)
    rows = tx.all(
        """SELECT vectors.id, vector FROM spaces CROSS JOIN vectors WHERE spaces.id = ?1
        AND vectors.id > ?1 << 32 | quantized_through AND vectors.id <= ?1 << 32 | embedded_through
        ORDER BY vectors.id LIMIT ?2""",
        (space_id, _BATCH_SIZE),
    )
    for entry, vector in rows:
        # It may hold an earlier embedder's vector, and has no upsert.
        tx.execute("DELETE FROM vector_bits WHERE rowid = ?", (entry,))
        sql = f"INSERT INTO vector_bits (rowid, space, bits) VALUES (?, ?, {_SIGNS.format('?')})"
        tx.execute(sql, (entry, space_id, vector))
    last = rows[-1][0] if len(rows) == _BATCH_SIZE else None
    sql = "UPDATE spaces SET quantized_through = coalesce(? & 0xffffffff, embedded_through) WHERE id = ?"
    tx.execute(sql, (last, space_id))


def nearest(db: Reader, space: Space, query: bytes, count: int) -> list[int]:
    sql = f"SELECT rowid FROM vector_bits WHERE bits MATCH {_SIGNS.format('?')} AND k = ? AND space = ?"
    last = space.entry(space.quantized_through)
    return [entry for (entry,) in db.all(sql, (query, count, space.id)) if entry <= last]
