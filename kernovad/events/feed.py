"""Following the event log. A follower is only a cursor, so a slow one costs no memory and delays nobody."""

import asyncio
from collections import Counter
from collections.abc import AsyncGenerator, Callable

from kernova_client.protocol.events import Event
from kernovad.events import log
from kernovad.store import Store

_BATCH_SIZE = 128


class EventFeed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.head = log.head(store.reader)
        self.followed: Counter[str] = Counter()
        """How many followers each pattern has."""
        self.on_followed: list[Callable[[str], object]] = []
        """Called when a pattern gains or loses one."""
        self._grown = asyncio.Event()
        store.listen(log.APPENDED, self._advance)

    def cursor(self, after: int | None) -> int:
        """Where a follower starts: after the given event, or now."""
        if after is None:
            return self.head
        log.check_cursor(self._store.reader, after)
        return after

    async def beyond(self, after: int) -> int:
        """Wait for an event later than `after`, and return the newest one's number. It always yields to the loop."""
        await asyncio.sleep(0)
        while after >= self.head:
            self._grown.clear()
            await self._grown.wait()
        return self.head

    async def follow(
        self, after: int, pattern: str = "*", owner: str | None = None
    ) -> AsyncGenerator[Event, None]:
        self._count(pattern, 1)
        try:
            while True:
                through = log.batch_end(self._store.reader, after, await self.beyond(after), _BATCH_SIZE)
                log.check_cursor(self._store.reader, after)
                found, after = log.some_between(self._store.reader, after, through, pattern, owner)
                for event in found:
                    yield event
        finally:
            self._count(pattern, -1)

    def _count(self, pattern: str, change: int) -> None:
        self.followed += Counter({pattern: change})
        for listener in self.on_followed:
            listener(pattern)

    def _advance(self, seq: int) -> None:
        self.head = seq
        self._grown.set()
