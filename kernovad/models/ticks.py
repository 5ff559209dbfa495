"""How many model calls at once share the ticks of the event loop."""

import asyncio
from collections.abc import Awaitable


def next_stage() -> Awaitable[None]:
    """Let the other runs that a commit woke get this far first.

    They then go through each stage back to back, while the processor's caches still hold its code.
    """
    return asyncio.sleep(0)


class TickLimiter:
    """Lets a few tasks through in each tick of the loop, in the order in which they came.

    A tick would otherwise last until every stream with data has been read, and all callers wait for that.
    """

    def __init__(self, per_tick: int) -> None:
        self._places = asyncio.Semaphore(per_tick)

    async def enter(self) -> None:
        await self._places.acquire()
        asyncio.get_running_loop().call_soon(self._places.release)
