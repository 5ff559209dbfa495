"""One writer with group commit.

Transactions run on the loop, back to back, each inside a savepoint. Only the commit, with its fsync,
leaves the loop, and a wait for the write lock is a sleep. Whatever is submitted during one commit
shares the next.
"""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import apsw
from msgspec import Struct

from kernova_client.errors import StorageError
from kernova_client.protocol.daemon import Problem
from kernovad import clock
from kernovad.store.cache import NO_CACHE, LookupCache
from kernovad.store.commit_thread import CommitThread
from kernovad.store.connection import Reader, Topic, Tx
from kernovad.store.extensions import load_extensions
from kernovad.store.integrity import CORRUPTION, OpenFiles, corrupt
from kernovad.store.migrate import check_readable, migrate
from kernovad.store.replica import Replica

T = TypeVar("T")

log = logging.getLogger(__name__)

_READ_THREADS = 2
_MAX_BATCH = 256
# How many transactions are run, or have their results delivered, in one turn of the loop. Each result wakes a
# task, so this also paces a flood of runs, and lets other callers be served in between.
_SLICE = 8
# A batch no larger than this is handled in one turn, since similar work costs less back to back.
_SMALL_BATCH = 64
# About as many turns of the loop as a run takes from one commit to its next write or request.
_SIBLING_TURNS = 4
_LOCK_RETRY_S = 0.02
_STORAGE_RETRY_S = 0.5
_STORAGE_REMEDY = "Free some disk space, then try again."
STORAGE_FAULTS = (apsw.FullError, apsw.IOError, apsw.ReadOnlyError, apsw.CantOpenError, *CORRUPTION)


class _Write(Struct):
    transaction: Callable[[Tx], Any]
    future: asyncio.Future[Any]
    result: Any = None
    error: Exception | None = None
    effects: Sequence[Callable[[], object]] = ()


class Store:
    def __init__(self, path: Path, *, durable: bool = True) -> None:
        self.path = path
        self.is_durable = durable
        self.problem: str | None = None
        """Why the last commit failed, until one that had something to write succeeds."""
        self.fault: StorageError | None = None
        """Damage, or a deleted file. From then on every write is refused."""
        self.on_fault: list[Callable[[StorageError], object]] = []
        self.replica: Replica | None = None
        self._connections: list[apsw.Connection] = []
        self._cache = LookupCache(is_active=True)
        try:
            self._writer = self._connect()
            check_readable(self._writer)
            self._writer.pragma("journal_mode", "wal")
            self._writer.pragma("journal_size_limit", 64 * 2**20)
            self._writer.pragma("synchronous", "full" if durable else "off")
            # Savepoints keep their undo pages in the temporary store.
            self._writer.pragma("temp_store", "memory")
            self._writer.pragma("secure_delete", True)
            migrate(self._writer)
            self._writer.pragma("foreign_keys", True)
            self._writer.set_busy_timeout(0)
            self._cache.watch(self._writer)
            self.reader = self._new_reader(self._cache)
            """For quick lookups on the loop. It sees only what is committed."""
            self._idle_readers = [self._new_reader() for _ in range(_READ_THREADS)]
            self._files = OpenFiles(path)
        except (apsw.Error, StorageError) as error:
            self._close_connections()
            if isinstance(error, StorageError):
                raise
            if isinstance(error, apsw.CorruptError):
                raise corrupt(path, error) from None
            raise StorageError(f"Cannot open {path}: {error}.") from None
        self._loop = asyncio.get_running_loop()
        self._queue: list[_Write] = []
        self._batches = 0
        self._is_busy = False
        self._is_paused = False
        self._flusher: asyncio.Task[None] | None = None
        self._listeners: defaultdict[Topic[Any], list[Callable[[Any], object]]] = defaultdict(list)
        self._commit_thread = CommitThread()
        self._read_threads = ThreadPoolExecutor(_READ_THREADS, "read")

    def write(self, transaction: Callable[[Tx], T]) -> asyncio.Future[T]:
        """Queue a transaction; the future resolves after its commit. Transactions run in the order queued."""
        write = _Write(transaction, self._loop.create_future())
        self._queue.append(write)
        if self._flusher is None:
            self._flusher = asyncio.create_task(self._flush())
        return write.future

    async def write_with_retry(self, transaction: Callable[[Tx], T]) -> T:
        """Write something that must not be lost, again and again while the disk refuses it."""
        while True:
            try:
                return await self.write(transaction)
            except StorageError:
                await asyncio.sleep(_STORAGE_RETRY_S)

    async def catch_up(self) -> None:
        """If many transactions are queued, wait for them. For whoever would otherwise queue more without end."""
        if len(self._queue) >= _MAX_BATCH // 2:
            await asyncio.wait([self._queue[-1].future])

    @contextlib.asynccontextmanager
    async def paused(self) -> AsyncIterator[None]:
        """Let the open commit end, and begin no other until this block has."""
        self._is_paused = True
        try:
            if self._flusher:
                await asyncio.wait([self._flusher])
            yield
        finally:
            self._is_paused = False
            self._flusher = self._flusher or asyncio.create_task(self._flush())

    async def read(self, query: Callable[[Reader], T]) -> T:
        """Run a query that may be slow, off the loop, on one snapshot."""
        return await asyncio.get_running_loop().run_in_executor(self._read_threads, self._read, query)

    def problems(self) -> Iterator[Problem]:
        self._check_files()
        if self.fault:
            message, _, remedy = self.fault.message.rpartition(". ")
            yield Problem(self.fault.code, f"{message}.", remedy)
        elif self.problem:
            yield Problem("storage_error", self.problem, _STORAGE_REMEDY)

    def note_corruption(self, error: apsw.Error) -> StorageError:
        """Refuse all writes from now on, since they would spread the damage. Any thread may call this."""
        fault = corrupt(self.path, error)
        self._loop.call_soon_threadsafe(self._set_fault, fault)
        return fault

    def raise_fault(self) -> None:
        """For whoever would wait for a write, which will never come once there is a fault."""
        if self.fault:
            raise type(self.fault)(self.fault.message)

    def listen(self, topic: Topic[T], listener: Callable[[T], object]) -> None:
        self._listeners[topic].append(listener)

    async def close(self) -> None:
        while self._flusher:
            await self._flusher
        self._commit_thread.close()
        self._read_threads.shutdown(cancel_futures=True)
        self._close_connections()

    def _connect(self) -> apsw.Connection:
        connection = apsw.Connection(str(self.path), statementcachesize=256)
        self._connections.append(connection)
        connection.set_busy_timeout(10_000)
        # Without this, SQLite compiles a statement again each time that its `LIMIT ?` is bound.
        connection.config(apsw.SQLITE_DBCONFIG_ENABLE_QPSG, 1)
        load_extensions(connection)
        return connection

    def _new_reader(self, cache: LookupCache = NO_CACHE) -> Reader:
        connection = self._connect()
        connection.pragma("query_only", True)
        # This opens the WAL. If that were left until it had been deleted, an empty one would be made in its place.
        connection.pragma("schema_version")
        return Reader(connection, self.note_corruption, cache)

    def _close_connections(self) -> None:
        for connection in reversed(self._connections):
            connection.close()

    def _read(self, query: Callable[[Reader], T]) -> T:
        reader = self._idle_readers.pop()
        try:
            with reader.connection:
                result = query(reader)
        except CORRUPTION as error:
            raise self.note_corruption(error) from None
        finally:
            self._idle_readers.append(reader)
        return result

    def _set_fault(self, fault: StorageError) -> None:
        if self.fault is None:
            log.error("%s", fault.message)
            self.fault, self.problem = fault, fault.message
            for listener in self.on_fault:
                listener(fault)

    def _check_files(self) -> None:
        if self.fault or not (missing := self._files.first_missing()):
            return
        remedy = "Stop the daemon, and restore a backup."
        if missing.endswith(("-wal", "-shm")):
            # What has been committed is still in the open WAL, from which a checkpoint saves it.
            with contextlib.suppress(apsw.Error):
                self.reader.connection.wal_checkpoint("main", apsw.SQLITE_CHECKPOINT_PASSIVE)
            remedy = "Restart the daemon."
        self._set_fault(
            StorageError(f"{missing} has been deleted or replaced, so no work is accepted. {remedy}")
        )

    def _deliver(self, topic: Topic[T], payload: T) -> None:
        for listener in self._listeners[topic]:
            listener(payload)

    async def _flush(self) -> None:
        while self._queue and not self._is_paused:
            await self._await_siblings()
            batch, self._queue = self._queue[:_MAX_BATCH], self._queue[_MAX_BATCH:]
            self._batches += 1
            self._is_busy = len(batch) > 1
            self._check_files()
            if self.fault:
                _refuse(batch, self.fault)
                continue
            try:
                await self._begin()
                changes = self._writer.total_changes()
                tx = Tx(self._writer, self._cache, clock.now(), self._batches, self._deliver)
                await _in_slices(partial(_apply, tx), batch)
                await self._commit_thread.run(self._commit)
            except apsw.Error as error:
                self._abandon(batch, error)
            else:
                if self._writer.total_changes() > changes and self.fault is None:
                    self.problem = None
                await _in_slices(_deliver_result, batch)
            self._cache.resume()
            # Let the tasks that this commit woke queue their next writes, so that those share a commit.
            await asyncio.sleep(0)
        self._flusher = None

    async def _await_siblings(self) -> None:
        """While commits are shared, more writes are on their way. One that comes alone is not kept waiting."""
        for _ in range(_SIBLING_TURNS):
            if self._is_busy and len(self._queue) < _SMALL_BATCH:
                await asyncio.sleep(0)

    async def _begin(self) -> None:
        while True:
            try:
                self._writer.execute("BEGIN IMMEDIATE")
                return
            except apsw.BusyError:
                await asyncio.sleep(_LOCK_RETRY_S)

    def _commit(self) -> None:
        self._writer.execute("COMMIT")

    def _abandon(self, batch: list[_Write], error: apsw.Error) -> None:
        if self._writer.in_transaction:
            self._writer.execute("ROLLBACK")
        if isinstance(error, CORRUPTION):
            self._set_fault(corrupt(self.path, error))
        if self.fault is None:
            if self.problem is None:
                log.error("Cannot write to %s: %s", self.path, error)
            self.problem = f"Cannot write to the database: {error}."
        _refuse(batch, self.fault or StorageError(f"{self.problem} {_STORAGE_REMEDY}"))


def _apply(tx: Tx, write: _Write) -> None:
    tx.effects = []
    tx.connection.execute("SAVEPOINT tx")
    try:
        write.result = write.transaction(tx)
        write.effects = tx.effects
    except STORAGE_FAULTS:
        # SQLite may have dropped the whole transaction, and with it the earlier savepoints' work.
        raise
    except Exception as error:
        write.error = error
        tx.connection.execute("ROLLBACK TO tx")
    tx.connection.execute("RELEASE tx")


def _refuse(batch: list[_Write], error: StorageError) -> None:
    for write in batch:
        if not write.future.done():
            write.future.set_exception(type(error)(error.message))


def _deliver_result(write: _Write) -> None:
    for effect in write.effects:
        try:
            effect()
        except Exception:
            log.exception("A listener failed after a commit")
    if write.future.done():
        return
    if write.error:
        write.future.set_exception(write.error)
    else:
        write.future.set_result(write.result)


async def _in_slices(handle: Callable[[_Write], None], batch: list[_Write]) -> None:
    for count, write in enumerate(batch):
        if count and count % _SLICE == 0 and len(batch) > _SMALL_BATCH:
            await asyncio.sleep(0)
        handle(write)
