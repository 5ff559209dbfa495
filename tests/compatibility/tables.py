"""What each migration does to the contents of every table: nothing, unless `CHANGES` says what."""

import contextlib
import itertools
import json
from importlib import resources
from unittest import mock

import apsw

from kernovad.store import migrate
from kernovad.store.extensions import load_extensions

DROPPED = None


def _with_trace(old):
    for run in old["runs"]:
        if run["kind"] in ("ask", "completion") and run["status"] != "completed":
            given = dict(run["input"])
            run = run | {
                "input": given if given.pop("tracedAfter", None) is None else given | {"trace": True}
            }
        yield run


def _with_uniform_questions(old):
    settled = []
    for step in old["steps"]:
        result = step["result"]
        if step["name"] in ("handler.question", "send.question") and result not in (None, "null"):
            step = step | {"result": {"type": "held", "approvalId": json.loads(result), "about": "doubt"}}
        elif step["name"] == "tool.question" and result and result["type"] == "result":
            settled.append(step | {"name": "tool.settle", "key": step["key"].replace(":unknown", ":settle")})
            step = step | {"result": "null"}
        yield step
    yield from settled


def _with_past_turns(old):
    """Entries keep their numbers, and a thread that had none gets them from its messages."""
    yield from old["thread_log"]
    logged, runs = {entry["thread"] for entry in old["thread_log"]}, {run["id"] for run in old["runs"]}
    for place, message in enumerate(old["messages"]):
        thread, run_id = message["thread"], message["run_id"]
        row = {"thread": thread, "run_id": run_id if run_id in runs else None}
        later = (each["body"] for each in old["messages"][place + 1 :] if each["thread"] == thread)
        if thread not in logged:
            yield from (row | {"body": body} for body in _entries(message["body"], later))


def _entries(message, later):
    if message["role"] == "user":
        yield {"type": "input", "text": message["content"]}
    if message["role"] == "assistant" and message["content"].strip():
        yield {"type": "reply", "text": message["content"]}
    if calls := message.get("toolCalls"):
        yield {
            "type": "tool_calls",
            "calls": [{k: v for k, v in call.items() if k != "extra"} for call in calls],
        }
        results = [
            {"callId": call["id"], "name": call["name"], "output": result["content"]}
            for call, result in zip(calls, later, strict=False)
        ]
        yield {"type": "tool_results", "results": results}


def _cursors(old):
    tables = {"listeners": "listeners_cursor", "notifications": "notification_cursor", "spans": "span_cursor"}
    return [{"name": name, "seq": row["seq"]} for name, table in tables.items() for row in old[table]]


def _with_message_handlers(old):
    """A message handler that was stored before it had the option stays idempotent."""
    yield from old["contents"]
    handlers = {each["hash"]: each["name"] for each in old["definitions"] if each["kind"] == "message"}
    for hash, channel in handlers.items():
        yield {"hash": f"ffffffff{hash[8:]}", "body": {"channel": channel, "idempotent": True}}


def _naming_the_new_contents(old):
    for each in old["definitions"]:
        yield each | {"hash": f"ffffffff{each['hash'][8:]}"} if each["kind"] == "message" else each


def _with_exposure(old):
    """A run that may go on is exposed if it has had any tool's result."""
    results = (step for step in old["steps"] if step["name"] == "tool.call" and step["result"])
    has_read = {step["run_id"] for step in results if step["result"]["type"] == "result"}
    for run in old["runs"]:
        yield run | {"exposed": 1} if run["id"] in has_read and run["status"] != "completed" else run


CHANGES = {
    "exposure": {"runs": _with_exposure},
    "requests": {
        "runs": _with_trace,
        "steps": _with_uniform_questions,
        "thread_log": _with_past_turns,
        "event_cursors": _cursors,
        "listeners_cursor": DROPPED,
        "notification_cursor": DROPPED,
        "span_cursor": DROPPED,
    },
    "replay": {"contents": _with_message_handlers, "definitions": _naming_the_new_contents},
}
"""By a migration's name without its number: each table whose rows it changes, with a function from the old tables
to the rows that it must then hold. New tables and new columns need no entry."""


def opened(stored):
    database = apsw.Connection(":memory:")
    load_extensions(database)
    database.execute((stored / "data/kernova.sql").read_text("utf-8")).fetchall()
    return database


def scripts():
    """Each migration's name and SQL, by its version."""
    files = resources.files("kernovad.store").joinpath("migrations").iterdir()
    names = {int(file.name[:4]): file.name[5:-4] for file in files if file.name.endswith(".sql")}
    return {version: (names[version], sql) for version, sql in migrate.migrations().items()}


def damage(database, scripts):
    """Migrate one version at a time, and say what each has changed that it should not have."""
    for version, (name, sql) in scripts.items():
        if version <= database.pragma("user_version"):
            continue
        old = contents(database)
        with mock.patch.object(migrate, "migrations", return_value={version: sql}):
            migrate.migrate(database)
        yield from (
            f"{name}: {each}" for each in _differences(old, contents(database), CHANGES.get(name, {}))
        )
        for table, *_ in database.execute("PRAGMA foreign_key_check"):
            yield f"{name}: {table} refers to a row that is gone"


def contents(database):
    """Every table's rows in their order, those behind the search index included."""
    names = (
        "SELECT name FROM pragma_table_list WHERE type IN ('table', 'shadow') AND name NOT GLOB '*_schema'"
    )
    return {name: list(_rows(database, name)) for (name,) in database.execute(names).fetchall()}


def _rows(database, table):
    columns = [name for (name,) in database.execute("SELECT name FROM pragma_table_info(?)", (table,))]
    for row in database.execute(
        f"SELECT {', '.join(f'[{name}]' for name in columns)} FROM {table} NOT INDEXED"
    ):
        yield dict(zip(columns, map(_parsed, row), strict=True))


def _parsed(value):
    if isinstance(value, str) and value.startswith(("{", "[")):
        with contextlib.suppress(ValueError):
            return json.loads(value)
    return value


def _differences(old, new, changes):
    for table in sorted(old.keys() | changes.keys()):
        if changes.get(table, ...) is DROPPED:
            yield from [f"{table} is still there"] * (table in new)
        elif table not in new:
            yield f"{table} is gone"
        elif table == "sqlite_sequence":
            # A number that has been handed out, as a cursor or an id, may never be handed out again.
            last = {row["name"]: row["seq"] for row in new[table]}
            lowered = (row["name"] for row in old[table] if last.get(row["name"], 0) < row["seq"])
            yield from (f"{name} would reuse its numbers" for name in lowered if name in new)
        else:
            expected = changes[table](old) if table in changes else old[table]
            yield from itertools.islice(_changed_rows(table, list(expected), new[table]), 3)


def _changed_rows(table, expected, found):
    if len(expected) != len(found):
        yield f"{table} has {len(found)} rows, not {len(expected)}"
        return
    for wanted, row in zip(expected, found, strict=True):
        for column, value in wanted.items():
            if column not in row:
                yield f"{table}.{column} is gone"
            elif row[column] != value:
                yield f"{table}.{column} is {row[column]!r:.200}, not {value!r:.200}"
