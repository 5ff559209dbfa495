"""The daemon's `Replica`: it supervises Litestream, one generation after another, and makes the rounds."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from pathlib import Path

import apsw

from kernova_client.errors import KernovaError, ReplicaUnavailable
from kernova_client.protocol.daemon import Problem
from kernovad.config.replication import ReplicationSettings
from kernovad.engine import backend, backoff_ms
from kernovad.events.log import head
from kernovad.replication import files
from kernovad.replication import lease as leases
from kernovad.replication.home import Home
from kernovad.replication.lease import Replaced
from kernovad.replication.litestream import CHECKPOINT_FRAMES, Control, Program
from kernovad.replication.rounds import FRESH_S, INTERVAL_S, REFUSE_AFTER_S, Rounds, uptime
from kernovad.replication.wal import WalPin
from kernovad.store import Store
from kernovad.store.integrity import quick_check

GENERATION_S = 86_400.0
"""How long one generation is added to. Only the next one frees the room that its changes take."""

_FIRST_RETRY_MS = 100
_MAX_RETRY_MS = 5000
_OPEN_S = 10.0
_CLOSE_S = 5.0
_CHECKPOINT_S = 30.0
# An upload may take this long, and a second more for each megabyte of the database. That doubles if it proves short.
_UPLOAD_S = 10.0
_BYTES_PER_S = 2**20
_CHECK_STORAGE = "Check the storage and the network. The daemon keeps trying."


class Replicator:
    def __init__(
        self, store: Store, data_dir: Path, settings: ReplicationSettings, environ: Mapping[str, str]
    ) -> None:
        self._store = store
        self._data_dir = data_dir.absolute()
        self._mode = settings.mode
        self._storage = leases.open_storage(settings, environ)
        self._litestream = Program(settings, self._storage, environ)
        self._home = Home(self._data_dir, self._storage)
        self._rounds = Rounds()
        self._task: asyncio.Task[None] | None = None
        self._ended: asyncio.Future[BaseException] = asyncio.get_running_loop().create_future()
        self._is_inspected = False
        self._generation: str | None = None
        """The generation that is being written, once it is complete."""
        self._has_older = True
        self._files: object = None
        self._maintenance_error: str | None = None
        self._upload_time_factor = 1

    async def available(self) -> None:
        await self._rounds.until(lambda: self._rounds.is_available)

    async def admit(self) -> None:
        rounds = self._rounds
        await rounds.until(lambda: rounds.is_available, lambda: rounds.refusal)
        if refusal := rounds.refusal:
            raise refusal

    async def confirm(self, *, only_if_available: bool = False) -> None:
        if self._mode == "sync":
            rounds = self._rounds
            await rounds.until(rounds.ask(), (lambda: not rounds.is_available) if only_if_available else None)

    def when_replicated(self, effect: Callable[[], object]) -> None:
        self._rounds.after_next(effect)

    @contextlib.asynccontextmanager
    async def rewriting(self) -> AsyncIterator[None]:
        if self._task is None or self._ended.done():
            yield
            return
        await self._halt()
        self._has_older, self._maintenance_error = True, None
        try:
            yield
        finally:
            self._resume()
        await self._rounds.until(
            lambda: not self._has_older or self._maintenance_error or self._rounds.trouble
        )

    async def open(self) -> None:
        """Raise for a mistake. An outage stops the start only of a folder that has never reached this replica."""
        await self._litestream.version()
        had_lease, rounds = self._home.has_held_lease, self._rounds
        self._resume()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_OPEN_S):
                await rounds.until(lambda: rounds.finished or rounds.trouble)
        if rounds.trouble and not (had_lease and isinstance(rounds.trouble, ReplicaUnavailable)):
            raise rounds.trouble

    async def serve(self) -> None:
        """Raise, and so stop the daemon, once it has been replaced."""
        raise await asyncio.shield(self._ended)

    async def close(self) -> None:
        events, is_replicated = head(self._store.reader), await self._flush()
        generation = self._generation if is_replicated else None
        # This comes first, or the next generation could replace the one that is then marked complete.
        await self._halt()
        if generation:
            with contextlib.suppress(KernovaError, OSError, TimeoutError):
                async with asyncio.timeout(_CLOSE_S):
                    await self._upload_files(generation)
                    await self._home.mark_complete(generation, self._mode, events)
        self._storage.close()

    def status(self) -> dict[str, object]:
        return {"url": self._storage.url, "mode": self._mode, "available": self._rounds.is_available}

    def problems(self) -> Iterator[Problem]:
        if error := self._rounds.refusal or self._rounds.trouble:
            yield Problem(ReplicaUnavailable.code, error.message, _CHECK_STORAGE)
        elif self._maintenance_error:
            yield Problem("replica_stale", self._maintenance_error, _CHECK_STORAGE)

    def _resume(self) -> None:
        self._task = asyncio.create_task(self._keep())

    async def _halt(self) -> None:
        if task := self._task:
            self._task = None
            task.cancel()
            await asyncio.wait([task])

    async def _flush(self) -> bool:
        """Ask for a last round, and return whether it was made."""
        rounds = self._rounds
        is_replicated = rounds.ask()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_CLOSE_S):
                await rounds.until(lambda: is_replicated() or rounds.trouble or self._task is None)
        return is_replicated()

    async def _keep(self) -> None:
        """Whatever goes wrong, a new generation mends it, since it depends on nothing that went before."""
        failures = 0
        while True:
            finished = self._rounds.finished
            try:
                await self._write_generations()
            except Replaced as error:
                self._end(error, error)
                return
            except KernovaError as error:
                self._rounds.fail(error)
            except (OSError, apsw.Error) as error:
                self._rounds.fail(ReplicaUnavailable(f"Cannot replicate {self._data_dir}: {error}."))
            except Exception as error:
                self._end(error, ReplicaUnavailable("Replication met an unexpected error."))
                return
            failures = 1 if self._rounds.finished > finished else failures + 1
            await asyncio.sleep(backoff_ms(failures, _FIRST_RETRY_MS, _MAX_RETRY_MS) / 1000)

    def _end(self, error: Exception, shown: KernovaError) -> None:
        self._rounds.fail(shown)
        self._ended.set_result(error)

    async def _write_generations(self) -> None:
        """Each makes the rounds until the next has its snapshot, so nothing waits for that upload."""
        self._rounds.note_attempt()
        async with contextlib.AsyncExitStack() as stack:
            pin = stack.enter_context(contextlib.closing(WalPin(self._store)))
            await pin.hold()
            lock = await stack.enter_async_context(self._home.locked())
            name = await self._begin_generation(lock)
            while True:
                async with self._replicating(name, lock) as control:
                    renew_at = uptime() + GENERATION_S
                    while uptime() < renew_at:
                        await self._make_round(control, pin)
                    name = await self._making_rounds(control, self._begin_generation(lock))

    async def _begin_generation(self, lock: int) -> str:
        """Take the lease for a new generation, and upload its snapshot."""
        home, db = self._home, self._store.reader
        database = backend.folder_id(db)
        held = await (home.check() if self._is_inspected else home.inspect(database, head(db)))
        name = await home.begin_generation(database, self._mode, held)
        if not self._is_inspected:
            await leases.require_conditional_writes(self._storage)
            self._is_inspected = True
        await self._watching_lease(self._require_undamaged())
        path, folder = self._store.path.absolute(), leases.database_folder(name)
        await self._watching_lease(self._litestream.snapshot(path, folder, home.folder / name, lock))
        return name

    @contextlib.asynccontextmanager
    async def _replicating(self, name: str, lock: int) -> AsyncIterator[Control]:
        """Bring a generation up to date, which is its first round, and make it the one to restore."""
        path, work_dir = self._store.path.absolute(), self._home.folder / name
        async with self._litestream.replicating(path, work_dir, lock) as control:
            self._files, self._has_older = None, True
            await self._watching_lease(self._upload_files(name))
            events = head(self._store.reader)
            self._rounds.begin()
            await self._watching_lease(control.sync(upload=True))
            await self._home.mark_complete(name, self._mode, events)
            self._generation, maintenance = name, asyncio.create_task(self._maintain(name))
            try:
                self._rounds.finish()
                yield control
            finally:
                self._generation = None
                maintenance.cancel()

    async def _making_rounds(self, control: Control, work: Awaitable[str]) -> str:
        """Make rounds while `work` goes on. They checkpoint nothing, since that would tear a snapshot."""
        task = asyncio.ensure_future(work)
        task.add_done_callback(lambda _: self._rounds.ask())
        try:
            while not task.done():
                await self._make_round(control, None)
            return task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _require_undamaged(self) -> None:
        """A copy of a damaged database must not take the place of a sound one."""
        verdict = await self._store.read(lambda _: quick_check(self._store.path))
        if verdict != "ok":
            raise self._store.note_corruption(apsw.CorruptError(verdict))

    async def _make_round(self, control: Control, pin: WalPin | None) -> None:
        await self._rounds.due()
        self._rounds.begin()
        if pin and pin.frames() >= CHECKPOINT_FRAMES:
            await self._checkpoint(control, pin)
        await self._watching_lease(control.sync(upload=True))
        await self._check_lease()
        self._rounds.finish()

    async def _checkpoint(self, control: Control, pin: WalPin) -> None:
        try:
            async with pin.released(), asyncio.timeout(_CHECKPOINT_S):
                await control.sync(upload=False)
        except TimeoutError:
            raise ReplicaUnavailable("Litestream does not answer.") from None

    async def _check_lease(self) -> None:
        """A read that fails is made once more, to spare a full upload. So is one that a pause has left stale."""
        asked_at = uptime()
        with contextlib.suppress(ReplicaUnavailable):
            await self._home.check()
            if uptime() - asked_at < FRESH_S:
                return
        await self._home.check()

    async def _watching_lease(self, upload: Awaitable[None]) -> None:
        """While a long upload goes on, the lease tells it from an outage."""
        allowed_s = self._upload_time_factor * (_UPLOAD_S + self._store.path.stat().st_size / _BYTES_PER_S)
        task, deadline = asyncio.ensure_future(upload), time.monotonic() + allowed_s
        try:
            while not (await asyncio.wait([task], timeout=INTERVAL_S))[0]:
                await self._check_lease()
                self._rounds.note_lease()
                if time.monotonic() > deadline and not task.done():
                    self._upload_time_factor = min(2 * self._upload_time_factor, 64)
                    raise ReplicaUnavailable(f"An upload to the replica took over {allowed_s:.0f} s.")
            task.result()
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)

    async def _maintain(self, generation: str) -> None:
        """What no round waits for: deleting the older generations, and uploading the files when they change."""
        while True:
            doing = (
                "Older copies of the database, with whatever has been erased since, are still in the replica."
            )
            try:
                if self._has_older:
                    await leases.remove_older(self._storage, generation)
                    self._has_older = False
                    self._rounds.notify()
                doing = "The replica lacks changes to the settings, the constitution or the skills."
                await self._upload_files(generation)
                self._maintenance_error = None
            except (KernovaError, OSError) as error:
                self._maintenance_error = f"{doing} {error}"
                self._rounds.notify()
            await asyncio.sleep(REFUSE_AFTER_S if self._maintenance_error else INTERVAL_S)

    async def _upload_files(self, generation: str) -> None:
        fingerprint = await asyncio.to_thread(files.fingerprint, self._data_dir)
        if fingerprint != self._files:
            packed = await asyncio.to_thread(files.pack, self._data_dir)
            await self._storage.call(self._storage.put, leases.files_object(generation), packed)
            self._files = fingerprint
