"""The backups that were taken of a data folder, so that whoever erases an owner can find the old copies."""

import contextlib
import os
import zipfile
import zlib
from pathlib import Path

import apsw

from kernovad.backups.scratch import BACKUP, scratch_folder

DATABASE = "kernova.db"

_LIST = "kernova.backups"


def record(data_dir: Path, backup: Path) -> None:
    """Those in `backups/` are found without this. A backup must not fail because it cannot be recorded."""
    if backup.parent != (data_dir / "backups").resolve():
        with contextlib.suppress(OSError), open(data_dir / _LIST, "ab", opener=_private) as file:
            file.write(os.fsencode(backup) + b"\n")
            os.fchown(file.fileno(), data_dir.stat().st_uid, -1)


def copies_with_owner(data_dir: Path, owner: str) -> list[Path]:
    """The backups, and the databases that a restore set aside, that have this owner or cannot be read. Blocks."""
    recorded = (data_dir / _LIST).read_bytes().splitlines() if (data_dir / _LIST).exists() else []
    backups = {*data_dir.resolve().glob("backups/*.zip"), *(Path(os.fsdecode(line)) for line in recorded)}
    found = [path for path in sorted(backups) if os.path.lexists(path) and _zip_has(path, owner, data_dir)]
    return found + [
        path.parent for path in sorted(data_dir.glob(f"replaced-*/{DATABASE}")) if _has(path, owner)
    ]


def _zip_has(backup: Path, owner: str, scratch_in: Path) -> bool:
    try:
        with (
            scratch_folder(BACKUP, scratch_in) as scratch,
            zipfile.ZipFile(backup) as archive,
        ):
            return _has(Path(archive.extract(DATABASE, scratch)), owner)
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError, KeyError):
        return True


def _has(database: Path, owner: str) -> bool:
    try:
        with contextlib.closing(
            apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READONLY)
        ) as connection:
            return bool(connection.execute("SELECT 1 FROM owners WHERE id = ?", (owner,)).get)
    except apsw.Error:
        return True


def _private(path: str, flags: int) -> int:
    return os.open(path, flags | os.O_NOFOLLOW, 0o600)
