"""The place that holds a replica, as named objects: a folder here, and a bucket in `s3.py`."""

import asyncio
import contextlib
import fcntl
import hashlib
import os
import shutil
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple, TypeVar

from kernova_client.errors import ConfigError, ReplicaUnavailable
from kernovad.backups.archive import sync

T = TypeVar("T")

_LOCK = ".lock"
_DRAFT = ".draft-"


class Stored(NamedTuple):
    content: bytes
    version: str


class Storage(ABC):
    """Its methods block, so they go through `call`.

    They raise `ConfigError` for what a setting must fix, and `ReplicaUnavailable` for what may pass.
    """

    def __init__(self, url: str) -> None:
        self.url = url
        # Its own threads, since storage that hangs would use up the loop's.
        self._threads = ThreadPoolExecutor(4, "replica")

    async def call(self, function: Callable[..., T], *arguments: object, timeout_s: float | None = None) -> T:
        try:
            async with asyncio.timeout(timeout_s):
                return await asyncio.get_running_loop().run_in_executor(self._threads, function, *arguments)
        except TimeoutError:
            raise ReplicaUnavailable(f"The replica at {self.url} does not answer.") from None

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)

    @abstractmethod
    def get(self, name: str) -> Stored | None: ...

    @abstractmethod
    def put(self, name: str, content: bytes) -> None: ...

    @abstractmethod
    def put_if(self, name: str, content: bytes, version: str | None) -> bool:
        """Write only if the object has this version; or, given None, only if there is none."""

    @abstractmethod
    def children(self, folder: str) -> list[str]:
        """The names directly inside a folder, which is "" or ends in a slash."""

    @abstractmethod
    def names(self, folder: str) -> list[str]:
        """The last part of the name of every object under a folder."""

    @abstractmethod
    def remove(self, folder: str) -> None: ...

    @abstractmethod
    def litestream_replica(self, folder: str) -> dict[str, object]:
        """The `replica` entry of a Litestream configuration that writes to this folder."""

    def litestream_variables(self) -> dict[str, str]:
        return {}


class FolderStorage(Storage):
    def __init__(self, url: str, root: Path) -> None:
        super().__init__(url)
        self._root = root

    def get(self, name: str) -> Stored | None:
        with self._errors(), contextlib.suppress(FileNotFoundError):
            content = (self._root / name).read_bytes()
            return Stored(content, hashlib.sha256(content).hexdigest())
        return None

    def put(self, name: str, content: bytes) -> None:
        path = self._root / name
        with self._errors():
            # The root is not made here: it may be a mount that has gone.
            for folder in reversed(path.relative_to(self._root).parents[:-1]):
                (self._root / folder).mkdir(mode=0o700, exist_ok=True)
                sync((self._root / folder).parent)
            write_file(path, content)

    def put_if(self, name: str, content: bytes, version: str | None) -> bool:
        with self._errors():
            if version is None:
                self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with (self._root / _LOCK).open("a") as lock:
                fcntl.flock(lock, fcntl.LOCK_EX)
                present = self.get(name)
                if (present.version if present else None) != version:
                    return False
                self.put(name, content)
                return True

    def children(self, folder: str) -> list[str]:
        with self._errors(), contextlib.suppress(FileNotFoundError):
            found = (path.name for path in (self._root / folder).iterdir())
            return [name for name in found if not name.startswith((_LOCK, _DRAFT, "lost+found"))]
        return []

    def names(self, folder: str) -> list[str]:
        return [name for _, _, files in os.walk(self._root / folder) for name in files]

    def remove(self, folder: str) -> None:
        with self._errors():
            # A removal that was cancelled goes on in its thread, and a file that it takes first ends this one early.
            while (self._root / folder).exists():
                with contextlib.suppress(FileNotFoundError):
                    shutil.rmtree(self._root / folder)

    def litestream_replica(self, folder: str) -> dict[str, object]:
        return {"type": "file", "path": str(self._root / folder)}

    @contextlib.contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            is_setting = isinstance(error, PermissionError | NotADirectoryError | FileExistsError)
            kind = ConfigError if is_setting else ReplicaUnavailable
            raise kind(f"Cannot use the replica at {self.url}: {error.strerror}.") from None


def write_file(path: Path, content: bytes) -> None:
    """A crash leaves the old file or the new one."""
    descriptor, name = tempfile.mkstemp(prefix=_DRAFT, dir=path.parent)
    try:
        with os.fdopen(descriptor, "wb") as file:
            # Root may restore for a service, whose own user must still be able to read the lease.
            with contextlib.suppress(PermissionError):
                os.fchown(descriptor, path.parent.stat().st_uid, -1)
            file.write(content)
            file.flush()
            os.fsync(descriptor)
        Path(name).rename(path)
    finally:
        Path(name).unlink(missing_ok=True)
    sync(path.parent)
