"""Reading a backup back. Nothing in a data folder changes until the whole of it has been verified."""

import asyncio
import contextlib
import os
import zipfile
import zlib
from collections.abc import Collection, Iterator
from datetime import datetime
from pathlib import Path

import msgspec

from kernova_client.errors import Conflict, StorageError
from kernova_client.protocol.base import Value
from kernova_client.protocol.operations import BadBackup
from kernovad import clock
from kernovad.backups import post_restore, revocations
from kernovad.backups.archive import DATABASE, KEPT_BESIDE, MANIFEST, Manifest, stamp, sync
from kernovad.backups.scratch import RESTORE, scratch_folder
from kernovad.store import Store
from kernovad.store.integrity import find_damage

REPLICATION = "replication"
"""The folder by which a data folder holds a replica's lease. It belongs with one database."""
ZIP_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    KeyError,
    ValueError,
    RuntimeError,
    msgspec.DecodeError,
)

# The log of another database would be played into the restored one.
_DATABASE_FILES = (f"{DATABASE}-wal", f"{DATABASE}-shm", DATABASE, REPLICATION)


class Restored(Value):
    data_dir: str
    taken_at: datetime
    held_runs: int
    set_aside: str | None
    """Where whatever the folder held in place of the backup's files now is."""
    revoked: int
    """The backup's tokens, grants and pairings that were left out, since the folder no longer had them."""


def verify(backup: Path) -> datetime:
    """Return when a sound backup was taken."""
    with _unpacked(backup, None) as (_, manifest):
        return clock.moment(manifest.taken_at)


def restore(backup: Path, data_dir: Path, *, replace: bool) -> Restored:
    """The caller holds the folder's lock."""
    require_room(data_dir, replace=replace)
    with _unpacked(backup, data_dir) as (staged, manifest):
        return asyncio.run(install(staged, data_dir, manifest.taken_at))


def require_room(data_dir: Path, *, replace: bool) -> None:
    if (data_dir / DATABASE).exists() and not replace:
        raise Conflict(
            f"{data_dir} has a database. Restore to another folder, or pass --replace to set it aside."
        )


async def install(staged: Path, data_dir: Path, taken_at: int, *, is_complete: bool = False) -> Restored:
    """Move verified files into a data folder. A copy `is_complete` if it has all that was acknowledged or begun."""
    held, revoked = await _prepare(staged / DATABASE, data_dir / DATABASE, taken_at, is_complete)
    aside = await asyncio.to_thread(_move_in, staged, data_dir)
    return Restored(str(data_dir), clock.moment(taken_at), held, str(aside) if aside else None, revoked)


def extract(archive: zipfile.ZipFile, folder: Path, tops: Collection[str]) -> None:
    """`extract` keeps every name inside the folder, and checks each file against its checksum."""
    for entry in archive.infolist():
        if entry.filename.partition("/")[0] in tops:
            path = Path(archive.extract(entry, folder))
            path.chmod(0o700 if entry.is_dir() or entry.external_attr >> 16 & 0o100 else 0o600)


def check_database(source: object, database: Path) -> None:
    try:
        fault = find_damage(database)
    except StorageError as error:
        raise BadBackup(error.message.replace(str(database.resolve()), f"The database in {source}")) from None
    if fault:
        raise BadBackup(f"The database in {source} is damaged: {fault}. Use another backup.")


@contextlib.contextmanager
def _unpacked(backup: Path, scratch_in: Path | None) -> Iterator[tuple[Path, Manifest]]:
    try:
        with scratch_folder(RESTORE, scratch_in) as scratch:
            manifest = _unpack(backup, scratch)
            check_database(backup, scratch / DATABASE)
            yield scratch, manifest
    except OSError as error:
        raise StorageError(f"Cannot restore {backup}: {error}.") from None


def _unpack(backup: Path, folder: Path) -> Manifest:
    try:
        with zipfile.ZipFile(backup) as archive:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            archive.getinfo(DATABASE)
            extract(archive, folder, (DATABASE, *KEPT_BESIDE))
            return manifest
    except ZIP_DAMAGE as error:
        cause = str(error.args[0] if error.args else "it ends too soon")
        raise BadBackup(f"{backup} is damaged, or was not made by `kernovad backup`: {cause}.") from None


async def _prepare(database: Path, replaced: Path, taken_at: int, is_complete: bool) -> tuple[int, int]:
    is_replacing = await asyncio.to_thread(replaced.exists)
    store = Store(database)
    try:
        if is_complete:
            return await store.write(lambda tx: post_restore.carry_on(tx, taken_at)), 0
        revoked = await store.write(lambda tx: revocations.carry_over(tx, replaced)) if is_replacing else 0
        return await store.write(lambda tx: post_restore.begin(tx, taken_at)), revoked
    finally:
        await store.close()


def _move_in(staged: Path, data_dir: Path) -> Path | None:
    owner = data_dir.stat()
    (staged / DATABASE).chmod(0o600)
    for path in staged.rglob("*"):
        sync(path)
        # Root may restore for a service, whose own user must be able to use the files.
        if os.geteuid() == 0:
            os.chown(path, owner.st_uid, owner.st_gid)
    names = [name for name in (*KEPT_BESIDE, REPLICATION) if (staged / name).exists()]
    aside = _set_aside(data_dir, list(dict.fromkeys([*_DATABASE_FILES, *names])))
    # The database comes last, so a restore that was cut short can simply be made again.
    for name in (*names, DATABASE):
        (staged / name).rename(data_dir / name)
    sync(data_dir)
    return aside


def _set_aside(data_dir: Path, names: list[str]) -> Path | None:
    present = [name for name in names if os.path.lexists(data_dir / name)]
    if not present:
        return None
    aside = data_dir / f"replaced-{stamp(clock.now())}"
    aside.mkdir(mode=0o700)
    for name in present:
        (data_dir / name).rename(aside / name)
    return aside
