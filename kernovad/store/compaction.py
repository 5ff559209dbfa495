"""Rewriting a database so that nothing which was deleted can be read from its bytes. Both functions block."""

import apsw


def merge_word_index(connection: apsw.Connection) -> None:
    """FTS5 only marks an entry as deleted, and keeps its words until their segment is merged."""
    sql = "SELECT name FROM sqlite_schema WHERE sql LIKE 'CREATE VIRTUAL TABLE % USING fts5%'"
    for (table,) in connection.execute(sql).fetchall():
        connection.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")


def rebuild(connection: apsw.Connection) -> None:
    """A row that has moved between pages may have left a copy in the first, which only this removes."""
    connection.execute("VACUUM")
