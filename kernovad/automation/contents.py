"""Removing the stored contents that nothing names any more: old versions of definitions, and sets of tools.

A run names a content inside its JSON, where no index can see it. But whoever writes a hash there has just
pinned it, which clears its mark. So only the few runs that have outlived retention can name a content that
has stayed marked for as long, and only those are read.
"""

import re
from typing import NamedTuple

from kernovad.store import Reader, Tx

_HASH = re.compile(r'"([0-9a-f]{32})')
_DEFINED = "SELECT hash FROM definitions UNION SELECT hash FROM rules"


class ContentUse(NamedTuple):
    hash: str
    is_named: bool


def mark_unused(tx: Tx, limit: int) -> bool:
    """Mark some of the contents that no definition or rule names, and say whether there may be more."""
    sql = f"""INSERT INTO unused_contents SELECT hash, ? FROM contents
        WHERE hash NOT IN (SELECT hash FROM unused_contents) AND hash NOT IN ({_DEFINED}) LIMIT ?"""
    return tx.execute(sql, (tx.now, limit)) == limit


def find_uses(db: Reader, before: int) -> list[ContentUse]:
    """Whether a run still names each of the contents that were marked before a time."""
    marked = {hash for (hash,) in db.all("SELECT hash FROM unused_contents WHERE since < ?", (before,))}
    if not marked:
        return []
    sql = """WITH old AS NOT MATERIALIZED (SELECT id, input FROM runs WHERE created_at < ? OR ended_at IS NULL)
        SELECT input FROM old UNION ALL SELECT result FROM old JOIN steps ON run_id = id WHERE result IS NOT NULL
        UNION ALL SELECT layout FROM old JOIN prompts ON run_id = id"""
    named: set[str] = set()
    for (text,) in db.connection.execute(sql, (before,)):
        named |= marked.intersection(_HASH.findall(text))
    return [ContentUse(hash, hash in named) for hash in marked]


def prune(uses: list[ContentUse], tx: Tx) -> None:
    """One that is named starts its wait again. One that has been pinned since that check stays."""
    for hash, is_named in uses:
        if tx.execute("DELETE FROM unused_contents WHERE hash = ?", (hash,)) and not is_named:
            tx.execute("DELETE FROM contents WHERE hash = ?", (hash,))
