"""A database as SQL text, which can be read and compared. Row ids and the search index are kept as they are."""

import contextlib

import apsw

_PRAGMAS = ("application_id", "user_version")


def dump(database):
    with database:
        schema = database.execute("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL").fetchall()
        kinds = dict(database.execute("SELECT name, type FROM pragma_table_list WHERE schema = 'main'"))
        tables = [(name, sql) for type, name, sql in schema if type == "table"]
        # SQLite makes its own tables, and those behind the search index.
        own = [name for name, _ in tables if name.startswith("sqlite_") or kinds[name] == "shadow"]
        lines = [f"PRAGMA {name} = {database.pragma(name)};" for name in _PRAGMAS]
        lines += [f"{sql};" for name, sql in tables if name not in own]
        for name in [name for name, _ in tables if name not in own and kinds[name] != "virtual"] + own:
            lines += [f"\nDELETE FROM {name};"] * (name in own) + _rows(database, name)
        # Last, so that no trigger fires for the rows above.
        lines += [f"{sql};" for type, _, sql in schema if type != "table"]
    return "\n".join(lines) + "\n"


def _rows(database, table):
    columns = database.execute("SELECT name, type, pk FROM pragma_table_info(?)", (table,)).fetchall()
    names = [f"[{name}]" for name, _, _ in columns]
    is_keyed_by_rowid = [type for _, type, pk in columns if pk] == ["INTEGER"]
    if not is_keyed_by_rowid and not database.execute("SELECT wr FROM pragma_table_list(?)", (table,)).get:
        names.insert(0, "rowid")
    rows = database.execute(f"SELECT {', '.join(names)} FROM {table}")
    values = ",\n".join(f"({','.join(map(apsw.format_sql_value, row))})" for row in rows)
    return [f"\nINSERT INTO {table} ({', '.join(names)}) VALUES\n{values};"] if values else []


def load(path, text):
    with contextlib.closing(apsw.Connection(str(path))) as database:
        with database:
            database.execute(text).fetchall()
        database.pragma("journal_mode", "wal")
