"""Following the log. A follower is only a cursor, so a slow one costs no memory and delays nobody."""

import asyncio
from collections.abc import AsyncIterator

from kernova_client.protocol.events import Event
from kernovad.events import log
from kernovad.store import Store

_STRIDE = 128


class Feed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.head = log.head(store.reader)
        self._grown = asyncio.Event()
        store.listen(log.APPENDED, self._advance)

    def cursor(self, after: int | None) -> int:
        """Where a follower starts: after the given event, or now."""
        if after is None:
            return self.head
        log.check_cursor(self._store.reader, after)
        return after

    async def follow(self, after: int, pattern: str = "*", owner: str | None = None) -> AsyncIterator[Event]:
        while True:
            while after >= self.head:
                self._grown.clear()
                await self._grown.wait()
            through = min(self.head, after + _STRIDE)
            log.check_cursor(self._store.reader, after)
            for event in log.between(self._store.reader, after, through, pattern, owner):
                yield event
            after = through
            await asyncio.sleep(0)

    def _advance(self, seq: int) -> None:
        self.head = seq
        self._grown.set()
