"""The jobs of `jobs.py`, on the standard library alone. Run as: worker.py JOB CPU_MS < arguments.json"""

import itertools
import json
import math
import os
import re
import resource
import signal
import sys
from collections.abc import Callable
from typing import Any

_MEMORY_BYTES = 512 * 2**20
_MAX_MATCHES = 1000
_MAX_LINE_CHARS = 300
_MAX_ROWS = 1000
_FLAGS = {"i": re.IGNORECASE, "m": re.MULTILINE, "s": re.DOTALL, "x": re.VERBOSE, "g": 0, "u": 0}
_KERNOVA_DATABASE = int.from_bytes(b"KRNV")
_READING_PRAGMAS = (
    "table_info",
    "table_xinfo",
    "table_list",
    "index_list",
    "index_info",
    "foreign_key_list",
    "data_version",
)


def search(pattern: str, ignore_case: bool, texts: dict[str, str], limit: int) -> list[str]:
    try:
        compiled = re.compile(pattern, re.IGNORECASE * ignore_case)
    except (re.error, OverflowError, RecursionError) as error:
        sys.exit(f"That is not a Python regular expression: {error}.")
    found = (
        f"{path}:{number}: {line[:_MAX_LINE_CHARS]}"
        for path, text in texts.items()
        for number, line in enumerate(text.replace("\r\n", "\n").split("\n"), 1)
        if compiled.search(line)
    )
    return list(itertools.islice(found, limit))


def match(pattern: str, text: str, flags: str) -> dict[str, Any]:
    if not set(flags) <= _FLAGS.keys():
        sys.exit("The flags are any of the letters i, m, s and x.")
    try:
        compiled = re.compile(pattern, sum(_FLAGS[flag] for flag in set(flags)))
    except (re.error, OverflowError, RecursionError) as error:
        sys.exit(f"That is not a Python regular expression: {error}.")
    matches = [
        {"match": found[0], "index": found.start()}
        | ({"groups": found.groups()} if compiled.groups else {})
        | ({"named": found.groupdict()} if compiled.groupindex else {})
        for found in itertools.islice(compiled.finditer(text), _MAX_MATCHES + 1)
    ]
    return {"truncated": len(matches) > _MAX_MATCHES, "matches": matches[:_MAX_MATCHES]}


def query(path: str, sql: str, params: list[Any]) -> dict[str, Any]:
    import sqlite3
    from pathlib import Path

    reading = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_FUNCTION, sqlite3.SQLITE_RECURSIVE)

    def authorize(action: int, subject: str | None, *_rest: object) -> int:
        # SQLite asks to update the schema table when it first opens a virtual table. The file is read-only.
        allowed = (
            action in reading
            or (action == sqlite3.SQLITE_PRAGMA and str(subject).lower() in _READING_PRAGMAS)
            or (action == sqlite3.SQLITE_UPDATE and subject == "sqlite_master")
        )
        return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY

    try:
        database = sqlite3.connect(f"{Path(path).as_uri()}?mode=ro", uri=True, isolation_level=None)
        # SQLite follows links, and a command may have planted one since the path was checked.
        if path not in map(os.path.realpath, Path("/proc/self/fd").iterdir()):
            sys.exit("The file was moved while it was being opened.")
        if database.execute("PRAGMA application_id").fetchone()[0] == _KERNOVA_DATABASE:
            sys.exit("That is a Kernova database, which no tool may read.")
        database.text_factory = lambda data: data.decode(errors="replace")
        database.set_authorizer(authorize)
        cursor = database.execute(sql, params)
        rows = cursor.fetchmany(_MAX_ROWS + 1)
    except (sqlite3.Error, ValueError, OverflowError) as error:
        sys.exit(
            f"The query failed: {' '.join(str(error).split())}. It must be one statement that only reads."
        )
    return {
        "columns": [column[0] for column in cursor.description or ()],
        "truncated": len(rows) > _MAX_ROWS,
        "rows": [[_cell(value) for value in row] for row in rows[:_MAX_ROWS]],
    }


def _cell(value: object) -> object:
    if isinstance(value, bytes):
        return f"[{len(value)} bytes]"
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


_JOBS: dict[str, Callable[..., object]] = {"match": match, "query": query, "search": search}

if __name__ == "__main__":
    resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_BYTES, _MEMORY_BYTES))
    # Unhandled, this timer's signal ends the process, even in the middle of C code.
    signal.setitimer(signal.ITIMER_PROF, int(sys.argv[2]) / 1000)
    try:
        result = _JOBS[sys.argv[1]](**json.load(sys.stdin.buffer))
        sys.stdout.buffer.write(json.dumps(result, ensure_ascii=False).encode(errors="replace"))
    except MemoryError:
        sys.exit("That needs too much memory. Try something simpler.")
