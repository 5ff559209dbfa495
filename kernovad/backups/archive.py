"""Writing a backup. It needs no daemon, and holds up none."""

import contextlib
import os
import shutil
import stat
import zipfile
from pathlib import Path

import apsw
import msgspec

from kernova_client.errors import Conflict, NotFound, StorageError
from kernova_client.protocol.base import Value
from kernova_client.protocol.operations import Backup
from kernovad import __version__, clock
from kernovad.backups import inventory
from kernovad.backups.inventory import DATABASE as DATABASE
from kernovad.backups.scratch import BACKUP, scratch_folder
from kernovad.config import CONFIG_NAME
from kernovad.store import compaction
from kernovad.store.extensions import load_extensions
from kernovad.store.integrity import CORRUPTION, corrupt, find_damage

MANIFEST = "backup.json"
KEPT_BESIDE = (CONFIG_NAME, "constitution.md", "skills", "workspace")


class Manifest(Value):
    kernova: str
    taken_at: int


def write_backup(data_dir: Path, destination: Path | None) -> Backup:
    """`destination` is a new file, or a folder to make one in. The file appears whole and verified, or not at all."""
    if not os.access(data_dir / DATABASE, os.F_OK):
        raise NotFound(f"There is no {DATABASE} in {data_dir}, so there is nothing to back up.")
    manifest = Manifest(__version__, clock.now())
    try:
        path = _new_path(data_dir, destination, manifest.taken_at)
        with scratch_folder(BACKUP, path.parent) as scratch:
            snapshot, draft = Path(scratch, DATABASE), Path(scratch, "draft.zip")
            _snapshot(data_dir / DATABASE, snapshot)
            if damage := find_damage(snapshot):
                raise corrupt(data_dir / DATABASE, damage)
            draft.touch(0o600)
            with zipfile.ZipFile(
                draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False
            ) as archive:
                archive.writestr(MANIFEST, msgspec.json.encode(manifest))
                archive.write(snapshot, DATABASE)
                left_out = [path for name in KEPT_BESIDE for path in add_to_archive(archive, data_dir, name)]
            sync(draft)
            _read_back(draft)
            draft.rename(path)
        sync(path.parent)
        inventory.record(data_dir, path)
        return Backup(str(path), path.stat().st_size, clock.moment(manifest.taken_at), left_out)
    except CORRUPTION as error:
        raise corrupt(data_dir / DATABASE, error) from None
    except (OSError, ValueError, apsw.Error, zipfile.BadZipFile) as error:
        cause = getattr(error, "strerror", None) or error
        raise StorageError(
            f"Cannot back {data_dir} up to {destination or 'its backups/'}: {cause}."
        ) from None


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def stamp(ms: int) -> str:
    return f"{clock.moment(ms):%Y%m%dT%H%M%S}.{ms % 1000:03}Z"


def _new_path(data_dir: Path, destination: Path | None, taken_at: int) -> Path:
    if destination is None:
        destination = data_dir / "backups"
        destination.mkdir(mode=0o700, exist_ok=True)
        # Root may make this folder for a service, which must be able to write there too.
        with contextlib.suppress(PermissionError):
            os.chown(destination, data_dir.stat().st_uid, -1, follow_symlinks=False)
    path = destination.resolve()
    path = path / f"kernova-{stamp(taken_at)}.zip" if path.is_dir() else path
    if path.exists():
        raise Conflict(f"{path} exists, and a backup replaces nothing. Choose another name.")
    if any(path.is_relative_to((data_dir / name).resolve()) for name in KEPT_BESIDE):
        raise Conflict(f"Agents could read a backup in {path.parent}, with its keys. Choose another folder.")
    return path


def _read_back(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        if name := archive.testzip():
            raise zipfile.BadZipFile(f"{name} does not read back as it was written")


def _snapshot(database: Path, copy: Path) -> None:
    """One step copies one consistent state. With several, each of the daemon's commits would restart it."""
    with (
        contextlib.closing(apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READWRITE)) as source,
        contextlib.closing(apsw.Connection(str(copy))) as target,
    ):
        source.set_busy_timeout(10_000)
        target.pragma("synchronous", "off")
        with target.backup("main", source, "main") as backup:
            backup.step(-1)
        load_extensions(target)
        compaction.merge_word_index(target)
        compaction.rebuild(target)


def add_to_archive(archive: zipfile.ZipFile, data_dir: Path, name: str) -> list[str]:
    """Add a file or a tree, and return what was left out. Agents can make links, so none in a tree is followed."""
    top = (data_dir / name).resolve()
    if top.is_file():
        archive.write(top, name)
    if not top.is_dir():
        return []
    left_out: list[str] = []
    walk = os.fwalk(top, onerror=lambda error: left_out.append(error.filename))
    for folder, folders, files, descriptor in walk:
        inside = Path(name) / Path(folder).relative_to(top)
        left_out += [str(inside / each) for each in folders if Path(folder, each).is_symlink()]
        if str(inside).isprintable():
            archive.mkdir(str(inside))
        left_out += [
            str(inside / each) for each in files if not _add_file(archive, descriptor, inside / each)
        ]
    return [path.encode(errors="replace").decode() for path in left_out]


def _add_file(archive: zipfile.ZipFile, folder: int, path: Path) -> bool:
    try:
        str(path).encode()
        descriptor = os.open(path.name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=folder)
    except (OSError, UnicodeError):
        return False
    with os.fdopen(descriptor, "rb") as source:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            return False
        entry = zipfile.ZipInfo.from_file(f"/proc/self/fd/{descriptor}", str(path), strict_timestamps=False)
        entry.compress_type = zipfile.ZIP_DEFLATED
        with archive.open(entry, "w", force_zip64=True) as target:
            shutil.copyfileobj(source, target)
    return True
