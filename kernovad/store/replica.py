"""What the layers below `replication/` know of a replica. Without one, `Store.replica` is None."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import ParamSpec, Protocol, TypeVar

P = ParamSpec("P")
R = TypeVar("R")


class Replica(Protocol):
    async def available(self) -> None:
        """Wait until the replica is in reach, and this daemon is known to hold its lease."""

    async def admit(self) -> None:
        """As `available`, before new work is stored. Raises `ReplicaUnavailable` once an outage has lasted."""

    async def confirm(self, *, only_if_available: bool = False) -> None:
        """Wait until all that has been committed would survive this disk. In asynchronous mode, do not wait."""

    def when_replicated(self, effect: Callable[[], object]) -> None:
        """Call this once all that has been committed is in the replica, in either mode."""

    def rewriting(self) -> AbstractAsyncContextManager[None]:
        """Lets go of the database while it is scrubbed, then replaces all that the replica held of it."""


def replicated(replica: Replica | None, accept: Callable[P, Awaitable[R]]) -> Callable[P, Awaitable[R]]:
    """A function that accepts new work, made to refuse it without the replica, and to return once that has it."""
    if replica is None:
        return accept

    async def accept_replicated(*args: P.args, **kwargs: P.kwargs) -> R:
        await replica.admit()
        result = await accept(*args, **kwargs)
        await replica.confirm()
        return result

    return accept_replicated
