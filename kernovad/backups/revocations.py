"""A restore must not give back the access that was taken away after its backup."""

import contextlib
from pathlib import Path

import apsw

from kernovad.store import Tx, dump

# Each table of access, with an expression that names one of its rows.
_ACCESS = {"tokens": "id", "grants": "id", "paired_senders": "json_array(channel, sender, owner)"}


def carry_over(tx: Tx, replaced: Path) -> int:
    """Remove from a restored database the access that the one it replaces no longer has. Return how much."""
    current = _access_in(replaced, tx.value("SELECT id FROM engine"))
    sql = "DELETE FROM {} WHERE {} NOT IN (SELECT value FROM json_each(?))"
    return sum(
        tx.execute(sql.format(table, _ACCESS[table]), (dump(rows),)) for table, rows in current.items()
    )


def _access_in(database: Path, folder_id: str) -> dict[str, list[str]]:
    try:
        with contextlib.closing(
            apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)
        ) as connection:
            tables = _ACCESS.keys() & {
                name for (name,) in connection.execute("SELECT name FROM sqlite_schema")
            }
            # Another folder's database says nothing about this one's tokens.
            if not tables or connection.execute("SELECT id FROM engine").get != folder_id:
                return {}
            return {
                table: [row for (row,) in connection.execute(f"SELECT {_ACCESS[table]} FROM {table}")]
                for table in tables
            }
    except apsw.Error:
        # Nobody can tell what was revoked, so everything is.
        return {table: [] for table in _ACCESS}
