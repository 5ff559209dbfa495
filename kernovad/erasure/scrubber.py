"""After an erasure has committed, clears what SQLite still holds of it: in the word index, file, WAL and replica."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Iterator
from pathlib import Path

import apsw

from kernova_client.protocol.daemon import Problem
from kernovad.store import Store, Topic, Tx, compaction
from kernovad.store.extensions import load_extensions

log = logging.getLogger(__name__)

_REQUESTED: Topic[None] = Topic("something was erased")

# Writes wait while the file is rebuilt, so a larger one is rebuilt only for an owner's removal.
_ALWAYS_REBUILD_BYTES = 64 * 2**20
# Scrubbing may take a second at once, and a twentieth of the time after that. Erasures in a burst share one pass.
_BURST_S = 1.0
_TIME_SHARE = 0.05
_RETRY_S = 60
_LOCK_TIMEOUT_MS = 10_000
_CHECKPOINT_TIMEOUT_MS = 2000


def request(tx: Tx, *, rebuild: bool = False) -> None:
    """Call it in the transaction that erases, so that a crash cannot lose the rest."""
    tx.execute("INSERT INTO unscrubbed (rebuild) VALUES (?)", (rebuild,))
    tx.notify(_REQUESTED, None)


class Scrubber:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._requested = asyncio.Event()
        self._pass: asyncio.Task[None] | None = None
        self._paid_off_at = 0.0
        self._problem: str | None = None
        store.listen(_REQUESTED, lambda _: self._requested.set())

    async def serve(self) -> None:
        while True:
            self._requested.clear()
            await asyncio.sleep(max(self._pause_s(), _RETRY_S if self._problem else 0))
            await self.scrub()
            if not self._problem:
                await self._requested.wait()

    async def settle(self) -> None:
        """Scrub now, unless a burst of erasures has used up the time for it. `serve` then does it soon."""
        if not self._pause_s():
            await self.scrub()

    async def scrub(self) -> None:
        """Return once all that has been erased so far is scrubbed, or that has failed and is a problem."""
        wanted = self._store.reader.value("SELECT max(seq) FROM unscrubbed")
        while self._pass or self._store.reader.value("SELECT 1 FROM unscrubbed WHERE seq <= ?", (wanted,)):
            self._pass = self._pass or asyncio.create_task(self._make_pass())
            await asyncio.shield(self._pass)
            if self._problem:
                return

    def problems(self) -> Iterator[Problem]:
        if self._problem:
            yield Problem(
                "erasure_unfinished",
                f"Erased text may still be in the database's files: {self._problem}.",
                "It is tried again each minute. Close other programs that use the database, or free some disk space.",
            )

    def _pause_s(self) -> float:
        return max(self._paid_off_at - time.monotonic() - _BURST_S / _TIME_SHARE, 0)

    async def _make_pass(self) -> None:
        began, replica = time.monotonic(), self._store.replica
        try:
            # SQLite would not wait for a checkpoint of the writer's, which its first commit after a rebuild starts.
            async with replica.rewriting() if replica else contextlib.nullcontext(), self._store.paused():
                await asyncio.to_thread(_scrub, self._store.path)
            self._problem = None
        except apsw.Error as error:
            log.warning("Cannot scrub %s yet: %s", self._store.path, error)
            self._problem = str(error)
        finally:
            self._pass = None
        self._paid_off_at = max(self._paid_off_at, began) + (time.monotonic() - began) / _TIME_SHARE


def _scrub(path: Path) -> None:
    """On a connection of its own, so that it does not hold up the loop."""
    with contextlib.closing(apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READWRITE)) as connection:
        load_extensions(connection)
        connection.set_busy_timeout(_LOCK_TIMEOUT_MS)
        connection.pragma("secure_delete", True)
        through, must_rebuild = connection.execute("SELECT max(seq), max(rebuild) FROM unscrubbed").get
        compaction.merge_word_index(connection)
        if (
            must_rebuild
            or connection.pragma("page_count") * connection.pragma("page_size") <= _ALWAYS_REBUILD_BYTES
        ):
            compaction.rebuild(connection)
            connection.execute("UPDATE unscrubbed SET rebuild = 0 WHERE seq <= ?", (through,))

        connection.set_busy_timeout(_CHECKPOINT_TIMEOUT_MS)
        connection.wal_checkpoint(mode=apsw.SQLITE_CHECKPOINT_TRUNCATE)
        connection.execute("DELETE FROM unscrubbed WHERE seq <= ?", (through,))
