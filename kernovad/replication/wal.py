"""Keeps the WAL from being checkpointed past what Litestream has copied.

Litestream 0.5 relies on a read lock of its own for that, and it is not enough. Litestream drops the lock when it
checkpoints, and a commit at that moment is left out of the replica, which is then corrupt. It also loses the lock
at the end of the control request that took it. So the daemon holds a read transaction too, under which SQLite
cannot start the WAL again, and ends it only while its writer is paused.
"""

import contextlib
from collections.abc import AsyncIterator

import apsw

from kernovad.store import Store, Tx


class WalPin:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._connection = apsw.Connection(str(store.path), flags=apsw.SQLITE_OPEN_READWRITE)
        self._connection.set_busy_timeout(10_000)

    async def hold(self) -> None:
        self._begin()
        # If the whole WAL had been checkpointed already, the next commit still starts it again. Have that done now.
        await self._store.write(_touch)

    def frames(self) -> int:
        return int(self._store.reader.all("PRAGMA wal_checkpoint(NOOP)")[0][1])

    @contextlib.asynccontextmanager
    async def released(self) -> AsyncIterator[None]:
        async with self._store.paused():
            self._connection.execute("ROLLBACK")
            try:
                yield
            finally:
                self._begin()

    def close(self) -> None:
        self._connection.close()

    def _begin(self) -> None:
        self._connection.execute("BEGIN; SELECT count(*) FROM engine").fetchall()


def _touch(tx: Tx) -> None:
    tx.execute(f"PRAGMA user_version = {tx.value('PRAGMA user_version')}")
