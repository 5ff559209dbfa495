"""What the layers below `replication/` know of a replica. Without one, `Store.replica` is None."""

from collections.abc import Callable
from typing import Protocol


class Replica(Protocol):
    async def available(self) -> None:
        """Wait until the replica is in reach, and this daemon is known to hold its lease."""

    async def confirm(self) -> None:
        """Wait until all that has been committed would survive this disk. In asynchronous mode, do not wait."""

    def when_replicated(self, effect: Callable[[], object]) -> None:
        """Call this once all that has been committed is in the replica. Nothing is hurried for it."""
