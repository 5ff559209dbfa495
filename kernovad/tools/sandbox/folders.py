"""Files under one folder, which no path and no link can leave."""

import contextlib
import hashlib
import os
import re
import shutil
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from kernova_client._attachments import shown
from kernova_client.errors import StorageError, ToolDenied
from kernova_client.protocol.base import DEFAULT, new_id
from kernova_client.protocol.tools import ToolFailed

_OWNERS = "owners"
_MAX_LISTED = 1000
_FOLDER = os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW
# Without O_NONBLOCK, opening a named pipe would wait for ever.
_FILE = os.O_NOFOLLOW | os.O_NONBLOCK


@dataclass(frozen=True)
class Folder:
    """Its methods block, so call them in a thread."""

    root: Path
    """With no link in it."""
    hidden: Path | None = None

    def locate(self, path: str) -> Path:
        """Where a regular file is at this moment."""
        with self._parent(path) as (parent, name):
            _require_regular(os.stat(name, dir_fd=parent, follow_symlinks=False), path)
        return self.resolve(path)

    def read(self, path: str, max_bytes: int, offset: int = 0) -> bytes:
        with self._parent(path) as (parent, name), _opened(name, os.O_RDONLY | _FILE, parent) as descriptor:
            _require_regular(os.fstat(descriptor), path)
            with open(descriptor, "rb", closefd=False) as file:
                file.seek(offset)
                return file.read(max_bytes)

    def files(self) -> list[str]:
        """The path of every regular file, in order."""
        found = []
        for folder, folders, names in os.walk(self.root):
            folders[:] = [name for name in folders if Path(folder, name) != self.hidden]
            found += [
                path for name in names if (path := Path(folder, name)).is_file() and not path.is_symlink()
            ]
        return sorted(text for path in found if (text := str(path.relative_to(self.root))).isprintable())

    def list(self, path: str) -> list[str] | None:
        """The names in a folder, or None for anything else."""
        with self._parent(path) as (parent, name):
            if not stat.S_ISDIR(os.stat(name, dir_fd=parent, follow_symlinks=False).st_mode):
                return None
            here = self.resolve(path)
            with _opened(name, _FOLDER, parent) as descriptor, os.scandir(descriptor) as entries:
                names = sorted(
                    shown(entry.name) + "/" * entry.is_dir(follow_symlinks=False)
                    for entry in entries
                    if here / entry.name != self.hidden
                )
        more = len(names) - _MAX_LISTED
        return [*names[:_MAX_LISTED], f"[and {more} more]"] if more > 0 else names

    def write(self, path: str, data: bytes, *, append: bool) -> None:
        with self._parent(path, create=True) as (parent, name):
            if append:
                _write(parent, name, os.O_APPEND, data, path)
            else:
                _replace(parent, name, data, path)
            os.fsync(parent)

    def resolve(self, path: str) -> Path:
        """A path may also be given as commands print it, under `/workspace`."""
        inside = re.sub(r"\A/workspace(/+|\Z)", "", path)
        resolved = Path(os.path.realpath(self.root / inside))
        is_hidden = self.hidden is not None and resolved.is_relative_to(self.hidden)
        if inside.startswith("/") or is_hidden or not resolved.is_relative_to(self.root):
            raise ToolDenied(f"`{path}` is out of bounds. Give a relative path that stays inside the folder.")
        return resolved

    @contextlib.contextmanager
    def _parent(self, path: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
        """An open folder, and a name in it.

        A command may swap a folder for a link after the path is checked, so the walk follows none.
        """
        try:
            *folders, name = self.resolve(path).relative_to(self.root).parts or (".",)
            with contextlib.ExitStack() as stack:
                parent = stack.enter_context(_opened(str(self.root), _FOLDER, None))
                for folder in folders:
                    if create:
                        with contextlib.suppress(FileExistsError):
                            os.mkdir(folder, dir_fd=parent)
                    parent = stack.enter_context(_opened(folder, _FOLDER, parent))
                yield parent, name
        except OSError as error:
            raise ToolFailed(f"Cannot use `{path}`: {error.strerror}.") from None
        except (ValueError, RecursionError) as error:
            raise ToolFailed(f"That is not a usable path: {error}.") from None


class Workspace:
    """The sandbox folder. It is `default`'s, but for `owners/`, where every other owner has their own."""

    def __init__(self, root: Path, owners: Path | None = None) -> None:
        self.root = root.resolve()
        self._owners = owners or self.root / _OWNERS

    @classmethod
    def at(cls, data_dir: Path, sandbox_dir: str) -> Self:
        """A folder of the user's own, such as a repository, is given no `owners/`: that goes in the data folder."""
        root, apart = (data_dir / Path(sandbox_dir).expanduser()).resolve(), data_dir.resolve() / _OWNERS
        is_inside = data_dir.resolve() in root.parents or ((root / _OWNERS).exists() and not apart.exists())
        return cls(root, None if is_inside else apart)

    def erase(self, owner: str, data_dir: Path) -> Path | None:
        """Delete an owner's files. A folder of the user's own, such as a repository, is kept and returned. Blocks."""
        if not self.root.exists():
            return None
        if owner == DEFAULT and data_dir.resolve() not in self.root.parents:
            return self.root
        owners = self._owners
        if owner == DEFAULT:
            paths = [path for path in self.root.iterdir() if path != owners]
        else:
            paths = [] if owners.is_symlink() else [owners / _folder_name(owner)]
        try:
            for path in paths:
                _delete_tree(path)
        except OSError as error:
            raise StorageError(
                f"Cannot delete {error.filename}: {error.strerror}. Fix that, and try again."
            ) from None
        return None

    def of(self, owner: str) -> Folder:
        """An owner's folder, made if need be. Blocks."""
        owners = self._owners
        hidden = owners if owners.parent == self.root else None
        folder = (
            Folder(self.root, hidden=hidden) if owner == DEFAULT else Folder(owners / _folder_name(owner))
        )
        for path in (owners, folder.root):
            if path.is_symlink():
                raise ToolDenied(f"The sandbox's `{path.name}` is a link. It must be a folder.")
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            owners.mkdir(mode=0o700, exist_ok=True)
            folder.root.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise ToolFailed(f"The sandbox folder cannot be made: {error.strerror}.") from None
        return folder


def _delete_tree(path: Path) -> None:
    """No link is followed. Tools such as Go's leave folders that are read-only."""
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for folder, folders, _ in os.walk(path):
        for inner in (Path(folder, name) for name in folders):
            if not inner.is_symlink():
                inner.chmod(0o700)
    shutil.rmtree(path)


def _folder_name(owner: str) -> str:
    plain = re.sub(r"[^A-Za-z0-9_-]", "_", owner)[:64]
    return owner if plain == owner else f"{plain}.{hashlib.sha256(owner.encode()).hexdigest()[:32]}"


@contextlib.contextmanager
def _opened(name: str, flags: int, parent: int | None) -> Iterator[int]:
    descriptor = os.open(name, flags, 0o666, dir_fd=parent)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _require_regular(status: os.stat_result, path: str) -> None:
    if not stat.S_ISREG(status.st_mode):
        raise ToolFailed(f"`{path}` is not a regular file.")


def _write(parent: int, name: str, flags: int, data: bytes, path: str, mode: int | None = None) -> None:
    with _opened(name, os.O_WRONLY | os.O_CREAT | _FILE | flags, parent) as descriptor:
        _require_regular(os.fstat(descriptor), path)
        if mode is not None:
            os.fchmod(descriptor, mode)
        with open(descriptor, "wb", closefd=False) as file:
            file.write(data)
        os.fsync(descriptor)


def _replace(parent: int, name: str, data: bytes, path: str) -> None:
    """Write, then rename, so that a crash or a full disk leaves the old file whole."""
    mode, draft = None, new_id(".draft")
    with contextlib.suppress(FileNotFoundError):
        before = os.stat(name, dir_fd=parent, follow_symlinks=False)
        _require_regular(before, path)
        mode = before.st_mode & 0o777
    try:
        _write(parent, draft, os.O_EXCL, data, path, mode)
        os.replace(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
    finally:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(draft, dir_fd=parent)
