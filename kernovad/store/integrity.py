"""Finding damage to the database, and files that have been deleted while they were open."""

import contextlib
import os
from pathlib import Path

import apsw

from kernova_client.errors import DatabaseCorrupt
from kernovad.store.extensions import load_extensions
from kernovad.store.migrate import check_readable

CORRUPTION = (apsw.CorruptError, apsw.NotADBError)
RESTORE_REMEDY = "Stop the daemon, and run `kernovad restore --replace` with your latest backup."


def corrupt(path: object, cause: object) -> DatabaseCorrupt:
    return DatabaseCorrupt(f"{path} is damaged: {' '.join(str(cause).split())}. {RESTORE_REMEDY}")


def find_damage(path: Path) -> str | None:
    """Read the whole of a database, and return its first fault. Raises `StorageError` if it is not ours."""
    try:
        with contextlib.closing(apsw.Connection(str(path))) as connection:
            verdict = _verdict(connection, "integrity_check")
            if not connection.pragma("user_version"):
                return "it is empty"
    except apsw.Error as error:
        return str(error)
    return None if verdict == "ok" else verdict


def quick_check(path: Path) -> str:
    """SQLite's verdict on a database that may be in use: "ok", or its first fault. Blocks.

    It needs a new connection. On one that has read the word index before, FTS5 takes later changes for damage.
    """
    with contextlib.closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)) as connection:
        connection.set_busy_timeout(10_000)
        return _verdict(connection, "quick_check")


def _verdict(connection: apsw.Connection, check: str) -> str:
    load_extensions(connection)
    check_readable(connection)
    return str(connection.execute(f"PRAGMA {check}(1)").fetchall()[0][0])


class OpenFiles:
    """The database with its WAL and index. SQLite goes on writing to one that has been deleted, and loses it all."""

    def __init__(self, path: Path) -> None:
        names = (f"{path.resolve()}{suffix}" for suffix in ("", "-wal", "-shm"))
        self._inodes = {name: _inode(name) for name in names}

    def first_missing(self) -> str | None:
        for name, inode in self._inodes.items():
            if _inode(name) != inode:
                return name
        return None


def _inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino  # noqa: PTH116 (this runs at every commit, and a Path is slow to make)
    except (FileNotFoundError, NotADirectoryError):
        return None
