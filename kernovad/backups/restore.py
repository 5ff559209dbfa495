"""Reading a backup back. Nothing in a data folder changes until the whole of it has been verified."""

import asyncio
import contextlib
import os
import zipfile
import zlib
from collections.abc import Iterator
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

# The log of another database would be played into the restored one.
_DATABASE_FILES = (f"{DATABASE}-wal", f"{DATABASE}-shm", DATABASE)
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError, msgspec.DecodeError)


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
    if (data_dir / DATABASE).exists() and not replace:
        raise Conflict(
            f"{data_dir} has a database. Restore to another folder, or pass --replace to set it aside."
        )
    with _unpacked(backup, data_dir) as (staged, manifest):
        held, revoked = asyncio.run(_prepare(staged / DATABASE, data_dir / DATABASE, manifest.taken_at))
        owner = data_dir.stat()
        for path in staged.rglob("*"):
            sync(path)
            # Root may restore for a service, whose own user must be able to use the files.
            if os.geteuid() == 0:
                os.chown(path, owner.st_uid, owner.st_gid)
        names = [name for name in KEPT_BESIDE if (staged / name).exists()]
        aside = _set_aside(data_dir, [*_DATABASE_FILES, *names])
        # The database comes last, so a restore that was cut short can simply be made again.
        for name in (*names, DATABASE):
            (staged / name).rename(data_dir / name)
        sync(data_dir)
    return Restored(
        str(data_dir), clock.moment(manifest.taken_at), held, str(aside) if aside else None, revoked
    )


@contextlib.contextmanager
def _unpacked(backup: Path, scratch_in: Path | None) -> Iterator[tuple[Path, Manifest]]:
    try:
        with scratch_folder(RESTORE, scratch_in) as scratch:
            manifest = _extract(backup, Path(scratch))
            _check_database(backup, Path(scratch, DATABASE))
            yield Path(scratch), manifest
    except OSError as error:
        raise StorageError(f"Cannot restore {backup}: {error}.") from None


def _extract(backup: Path, folder: Path) -> Manifest:
    """`extract` keeps every name inside the folder, and checks each file against its checksum."""
    try:
        with zipfile.ZipFile(backup) as archive:
            manifest = msgspec.json.decode(archive.read(MANIFEST), type=Manifest)
            archive.getinfo(DATABASE)
            for entry in archive.infolist():
                path = Path(archive.extract(entry, folder))
                path.chmod(0o700 if entry.is_dir() or entry.external_attr >> 16 & 0o100 else 0o600)
            return manifest
    except _DAMAGE as error:
        cause = str(error.args[0] if error.args else "it ends too soon")
        raise BadBackup(f"{backup} is damaged, or was not made by `kernovad backup`: {cause}.") from None


def _check_database(backup: Path, database: Path) -> None:
    try:
        fault = find_damage(database)
    except StorageError as error:
        raise BadBackup(error.message.replace(str(database.resolve()), f"The database in {backup}")) from None
    if fault:
        raise BadBackup(f"The database in {backup} is damaged: {fault}. Use another backup.")


async def _prepare(database: Path, replaced: Path, taken_at: int) -> tuple[int, int]:
    is_replacing = await asyncio.to_thread(replaced.exists)
    store = Store(database)
    try:
        revoked = await store.write(lambda tx: revocations.carry_over(tx, replaced)) if is_replacing else 0
        return await store.write(lambda tx: post_restore.begin(tx, taken_at)), revoked
    finally:
        await store.close()


def _set_aside(data_dir: Path, names: list[str]) -> Path | None:
    present = [name for name in names if os.path.lexists(data_dir / name)]
    if not present:
        return None
    aside = data_dir / f"replaced-{stamp(clock.now())}"
    aside.mkdir(mode=0o700)
    for name in present:
        (data_dir / name).rename(aside / name)
    return aside
