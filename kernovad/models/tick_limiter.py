"""Sharing the loop between many streams and everything else."""

import asyncio


class TickLimiter:
    """Lets a few tasks through in each turn of the loop, in the order in which they came.

    A turn otherwise lasts until every stream that has news has been read, and all callers wait for that.
    """

    def __init__(self, per_turn: int) -> None:
        self._places = asyncio.Semaphore(per_turn)

    async def enter(self) -> None:
        await self._places.acquire()
        asyncio.get_running_loop().call_soon(self._places.release)
