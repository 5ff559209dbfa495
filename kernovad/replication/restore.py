"""Restoring a data folder from a replica, which takes the lease from the folder that wrote it."""

import asyncio
import contextlib
import io
import shutil
import socket
import zipfile
from collections.abc import AsyncIterator, Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import apsw
import tomlkit
from msgspec import structs
from tomlkit.exceptions import TOMLKitError

from kernova_client.errors import KernovaError, NotFound, ReplicaUnavailable, StorageError
from kernova_client.protocol.operations import BadBackup
from kernovad import clock
from kernovad.backups import restore as backups
from kernovad.backups.archive import DATABASE
from kernovad.backups.restore import Restored
from kernovad.backups.scratch import RESTORE, scratch_folder
from kernovad.config import CONFIG_NAME
from kernovad.config.replication import Mode, ReplicationSettings
from kernovad.replication import lease as leases
from kernovad.replication.files import REPLICATED
from kernovad.replication.home import Home
from kernovad.replication.lease import Held, Lease
from kernovad.replication.litestream import Program
from kernovad.replication.storage import Storage

_ATTEMPTS = 5


class _Download(NamedTuple):
    generation: str
    position: int
    changed_at: int


async def verify(settings: ReplicationSettings, environ: Mapping[str, str]) -> datetime:
    """Download and check a replica, and leave its lease alone. Return the time of its last change."""
    with _reader(settings, environ, None) as reader:
        return clock.moment((await reader.download()).changed_at)


async def restore(
    settings: ReplicationSettings, environ: Mapping[str, str], data_dir: Path, *, replace: bool
) -> Restored:
    """The caller holds the folder's lock."""
    backups.require_room(data_dir, replace=replace)
    with _reader(settings, environ, data_dir.absolute()) as reader:
        # A replica that cannot be restored must not stop a daemon that works, so it is read before the lease is taken.
        download = await reader.download()
        async with reader.taking_lease() as lease:
            if (lease.complete, await leases.position(reader.storage, download.generation)) != download[:2]:
                download = await reader.download()
            await asyncio.to_thread(_point_settings_at, reader.storage.url, reader.staged, lease.mode)
            return await backups.install(
                reader.staged, data_dir, download.changed_at, is_complete=lease.mode == "sync"
            )


@contextlib.contextmanager
def _reader(
    settings: ReplicationSettings, environ: Mapping[str, str], scratch_in: Path | None
) -> Iterator["_Reader"]:
    try:
        with (
            contextlib.closing(leases.open_storage(settings, environ)) as storage,
            scratch_folder(RESTORE, scratch_in) as scratch,
        ):
            yield _Reader(storage, Program(settings, storage, environ), scratch)
    except OSError as error:
        raise StorageError(f"Cannot restore {settings.url}: {error}.") from None


class _Reader:
    def __init__(self, storage: Storage, litestream: Program, staged: Path) -> None:
        self.storage = storage
        self.staged = staged
        self._litestream = litestream
        self._name = f"the replica at {storage.url}"

    async def download(self) -> _Download:
        """A daemon that still runs may delete a generation while it is read. Its next one is then read."""
        await self._litestream.version()
        lease = (await self._lease()).lease
        while True:
            try:
                return await self._download(lease)
            except BadBackup:
                earlier, lease = lease, (await self._lease()).lease
                if lease.complete == earlier.complete:
                    raise

    @contextlib.asynccontextmanager
    async def taking_lease(self) -> AsyncIterator[Lease]:
        """If the restore then fails, the lease is given back, so that the folder that had it can start again."""
        home = Home(self.staged, self.storage)
        for attempt in range(1, _ATTEMPTS + 1):
            held = await self._lease()
            name = leases.next_generation(held.lease)
            taken = structs.replace(held.lease, holder=name, host=socket.gethostname())
            try:
                await home.take(taken, held)
                break
            except ReplicaUnavailable:
                if attempt == _ATTEMPTS:
                    raise
        try:
            yield taken
        except Exception:
            with contextlib.suppress(KernovaError):
                if (present := await self._lease()).lease == taken:
                    await leases.write(self.storage, held.lease, present)
            raise

    async def _lease(self) -> Held:
        held = await leases.read(self.storage)
        if held is None and await leases.generations(self.storage):
            raise self._damaged(f"its {leases.LEASE} is missing")
        if held is None or held.lease.complete is None:
            raise NotFound(f"There is no replica at {self.storage.url}. Give the daemon's replication.url.")
        return held

    async def _download(self, lease: Lease) -> _Download:
        generation, database = str(lease.complete), self.staged / DATABASE
        self._clear()
        position = await leases.position(self.storage, generation)
        packed = await self.storage.call(self.storage.get, leases.files_object(generation))
        if not position or packed is None:
            raise self._damaged(f"files are missing from {leases.GENERATIONS}{generation}")
        try:
            with zipfile.ZipFile(io.BytesIO(packed.content)) as archive:
                backups.extract(archive, self.staged, REPLICATED)
        except backups.ZIP_DAMAGE as error:
            raise self._damaged(f"its files.zip is unreadable: {error}") from None
        if cause := await self._litestream.restore(leases.database_folder(generation), position, database):
            raise BadBackup(f"Litestream cannot read {self._name}, which may be damaged: {cause}.")
        await asyncio.to_thread(backups.check_database, self._name, database)
        with contextlib.closing(apsw.Connection(str(database))) as connection:
            database_id = connection.execute("SELECT id FROM engine").get
            events = connection.execute("SELECT seq FROM sqlite_sequence WHERE name = 'events'").get or 0
            changed_at = connection.execute("SELECT time FROM events ORDER BY seq DESC LIMIT 1").get
        if database_id != lease.database:
            raise self._damaged("its files are of another database than its lease")
        if events < lease.events:
            raise self._damaged("its newest files are missing")
        return _Download(generation, position, changed_at or clock.now())

    def _clear(self) -> None:
        for path in list(self.staged.iterdir()):
            if path.name != backups.REPLICATION:
                shutil.rmtree(path) if path.is_dir() else path.unlink()

    def _damaged(self, cause: str) -> BadBackup:
        return BadBackup(f"The replica at {self.storage.url} is damaged: {cause}.")


def _point_settings_at(url: str, staged: Path, mode: Mode) -> None:
    """The restored folder replicates to where it came from, though a flag or a variable may have said so before."""
    file = staged / CONFIG_NAME
    # A file that was saved with a mistake is restored as it is, and the start names the mistake.
    with contextlib.suppress(TOMLKitError, UnicodeError, AttributeError):
        document = tomlkit.parse(file.read_text("utf-8-sig") if file.exists() else "")
        table = document.setdefault("replication", tomlkit.table())
        if (table.get("url"), table.get("mode", "sync")) != (url, mode):
            table.update(url=url, mode=mode)
            file.touch(0o600)
            file.write_text(tomlkit.dumps(document), "utf-8")
