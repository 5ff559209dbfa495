"""A data folder's side of the lease: its `replication/` folder, and whether it may take the lease."""

import asyncio
import contextlib
import fcntl
import os
import shutil
import socket
from collections.abc import AsyncIterator
from pathlib import Path

from msgspec import structs

from kernova_client.errors import ConfigError, Conflict, KernovaError
from kernovad.backups.archive import sync
from kernovad.backups.restore import REPLICATION
from kernovad.config.replication import Mode
from kernovad.replication import lease as leases
from kernovad.replication.lease import Held, Lease, Replaced
from kernovad.replication.storage import Storage, write_file

_URL = "url"
_START_ANEW = "To start a new replica, give an empty place as replication.url"


def last_url(data_dir: Path) -> str | None:
    """Where this folder has been replicated to, if anywhere."""
    try:
        return (data_dir / REPLICATION / _URL).read_text()
    except OSError:
        return None


class Home:
    def __init__(self, data_dir: Path, storage: Storage) -> None:
        self.folder = data_dir / REPLICATION
        self._data_dir = data_dir
        self._storage = storage

    @property
    def has_held_lease(self) -> bool:
        return last_url(self._data_dir) == self._storage.url

    @contextlib.asynccontextmanager
    async def locked(self) -> AsyncIterator[int]:
        """A descriptor for Litestream to hold. That of a daemon that was killed may take two seconds more to end."""
        self.folder.mkdir(mode=0o700, exist_ok=True)
        descriptor = os.open(self.folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            while not _try_lock(descriptor):
                await asyncio.sleep(0.05)
            yield descriptor
        finally:
            os.close(descriptor)

    async def inspect(self, database: str | None, events: int) -> Held | None:
        """Raise unless this folder may write to the replica, without loss to it. None means that it is empty."""
        storage, url = self._storage, self._storage.url
        held = await leases.read(storage)
        if held is None:
            if self.has_held_lease:
                raise self._missing()
            if await storage.call(storage.children, "", timeout_s=10):
                raise Conflict(f"{url} holds files, but no replica of Kernova's. {_START_ANEW}.")
            return None
        lease, restore = held.lease, f"`kernovad restore --replace --from '{url}'`"
        if lease.database != database:
            raise Conflict(
                f"The replica at {url} is of another database. To carry on with that one, run {restore}. "
                f"{_START_ANEW}."
            )
        if not (self.folder / lease.holder).is_dir():
            if last_url(self._data_dir) is not None:
                raise self._replaced(lease)
            raise Conflict(
                f"{self._data_dir} is a copy, such as a restored backup, of the data folder on {lease.host} that "
                f"writes the replica at {url}. To keep this copy's data, give an empty place as replication.url. "
                f"To take the replica's data instead, and stop that folder for good, run {restore}."
            )
        if events < lease.events or await self._is_behind(lease):
            raise Conflict(
                f"The replica at {url} has newer work than {self._data_dir}, which must be an old copy. "
                f"To carry on from the replica, run {restore}. {_START_ANEW}."
            )
        return held

    async def begin_generation(self, database: str, mode: Mode, held: Held | None) -> str:
        """Take the lease for a new generation. `held` is the lease as just found to be this folder's."""
        name = leases.next_generation(held.lease if held else None)
        lease = held.lease if held else Lease(database, name, "")
        # Work that does not wait begins before this generation is complete, and so the last one will lack it.
        mode = "async" if "async" in (mode, lease.mode) else "sync"
        await self.take(structs.replace(lease, holder=name, host=socket.gethostname(), mode=mode), held)
        await self._remove_older(name, but=lease.complete)
        if lease.complete != lease.holder:
            # Uploads that keep failing must not fill the storage. What stays is deleted once one has succeeded.
            with contextlib.suppress(KernovaError):
                await leases.remove_older(self._storage, name, but=lease.complete)
        return name

    async def take(self, lease: Lease, replacing: Held | None) -> None:
        # The folder comes first, so that a crash cannot leave a lease that nobody holds.
        await asyncio.to_thread(self._make, lease.holder)
        await leases.write(self._storage, lease, replacing)
        await asyncio.to_thread(write_file, self.folder / _URL, self._storage.url.encode())

    async def check(self) -> Held:
        """Read the lease, and raise unless this folder holds it."""
        held = await leases.read(self._storage)
        if held is None:
            raise self._missing()
        if not (self.folder / held.lease.holder).is_dir():
            raise self._replaced(held.lease)
        return held

    async def mark_complete(self, generation: str, mode: Mode, events: int) -> None:
        held = await self.check()
        lease = structs.replace(held.lease, complete=generation, mode=mode, events=events)
        await leases.write(self._storage, lease, held)
        await self._remove_older(generation)

    async def _is_behind(self, lease: Lease) -> bool:
        """A copy of the folder, or a snapshot of its machine, has the lease's name but not the later uploads."""
        if lease.complete is None or not (own := self.folder / lease.complete).is_dir():
            return False
        written = leases.last_transaction(name for _, _, files in os.walk(own) for name in files)
        return written < await leases.position(self._storage, lease.complete)

    def _make(self, generation: str) -> None:
        self.folder.mkdir(mode=0o700, exist_ok=True)
        (self.folder / generation).mkdir(mode=0o700)
        sync(self.folder)
        sync(self._data_dir)

    async def _remove_older(self, generation: str, *, but: str | None = None) -> None:
        """Never a newer one, which may hold the lease by now."""
        for path in list(self.folder.iterdir()):
            if leases.GENERATION_NAME.match(path.name) and path.name < generation and path.name != but:
                await asyncio.to_thread(shutil.rmtree, path, ignore_errors=True)

    def _missing(self) -> ConfigError:
        return ConfigError(
            f"The replica at {self._storage.url} has gone. Put it back; or, to start a new one there, "
            f"stop the daemon and delete {self.folder}."
        )

    def _replaced(self, lease: Lease) -> Replaced:
        url = self._storage.url
        return Replaced(
            f"{self._data_dir} has been replaced, and may do no work: a data folder on {lease.host} holds the "
            f"lease of the replica at {url}. To take over here, run `kernovad restore --replace --from '{url}'`."
        )


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
