"""Fair scheduling between connections: each starts a batch of its requests, and then lets the others.

Writes are served in order, so without this every other client would wait behind the whole of one's burst.
The connection is still read meanwhile: its handlers' results must not wait, since their time limits run.
"""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable

_BATCH_SIZE = 128


class FairQueue:
    def __init__(
        self, start: Callable[[object], None], yield_to_others: Callable[[], Awaitable[None]]
    ) -> None:
        self._start = start
        self._yield_to_others = yield_to_others
        self._left = _BATCH_SIZE
        self._held: deque[object] = deque()
        self._waiting: asyncio.Task[None] | None = None

    def add(self, message: object) -> None:
        """Start a request or a batch, now or in a later turn."""
        self._held.append(message)
        self._start_some()
        if self._held and self._waiting is None:
            self._waiting = asyncio.create_task(self._drain())

    def renew(self) -> None:
        self._left = _BATCH_SIZE

    def start_all(self) -> None:
        while self._held:
            self._start(self._held.popleft())

    def drop_all(self) -> None:
        self._held.clear()

    def _start_some(self) -> None:
        while self._held and self._left > 0:
            message = self._held.popleft()
            self._left -= len(message) if isinstance(message, list) else 1
            self._start(message)

    async def _drain(self) -> None:
        while self._held:
            await self._yield_to_others()
            self.renew()
            self._start_some()
        self._waiting = None
