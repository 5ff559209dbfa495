"""Tracks a run's concurrent branches. When all of them are waiting, the run is parked."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from kernovad import clock

R = TypeVar("R")


class Branches:
    def __init__(self, all_blocked: Callable[[set[str], int | None], None]) -> None:
        """`all_blocked` is told what the branches wait on, and the earliest time that one waits for."""
        self._all_blocked = all_blocked
        self._active = 1
        self._blocked: dict[asyncio.Future[None], tuple[str, int | None]] = {}
        self._alarm = clock.Alarm(self.wake_all)

    async def block(self, topic: str, due: int | None) -> None:
        future = asyncio.get_running_loop().create_future()
        self._blocked[future] = (topic, due)
        self._alarm.set(due)
        self._deactivate()
        await future

    def wake_all(self) -> None:
        """Let every blocked branch look again at what it waits for."""
        blocked, self._blocked = self._blocked, {}
        self._alarm.clear()
        self._active += len(blocked)
        for future in blocked:
            if not future.done():
                future.set_result(None)

    def waits_on(self, topic: str) -> bool:
        return any(waited == topic for waited, _ in self._blocked.values())

    def close(self) -> None:
        self._alarm.clear()
        self._blocked.clear()
        # The callback holds the run, whose memory would otherwise wait for the collector.
        self._all_blocked = lambda _topics, _due: None
        self._alarm = clock.Alarm(lambda: None)

    async def gather(self, branches: Sequence[Awaitable[R]]) -> list[R]:
        if len(branches) <= 1:
            return [await branch for branch in branches]
        remaining = len(branches)
        self._active += remaining - 1

        def finished(_task: object) -> None:
            nonlocal remaining
            remaining -= 1
            # The last branch hands its place back to the one that gathered them.
            if remaining:
                self._deactivate()

        tasks = [asyncio.ensure_future(branch) for branch in branches]
        for task in tasks:
            task.add_done_callback(finished)
        await asyncio.gather(*tasks, return_exceptions=True)
        return [task.result() for task in tasks]

    def _deactivate(self) -> None:
        self._active -= 1
        if self._active == 0 and self._blocked:
            topics = {topic for topic, _ in self._blocked.values()}
            dues = [due for _, due in self._blocked.values() if due is not None]
            self._all_blocked(topics, min(dues, default=None))
