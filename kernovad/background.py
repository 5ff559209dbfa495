"""Tasks that nobody awaits."""

import asyncio
from typing import Any


class BackgroundTasks:
    """Keeps a reference to each task until it ends, since the event loop keeps only a weak one."""

    def __init__(self) -> None:
        self._tasks: set[asyncio.Future[Any]] = set()

    def add(self, task: asyncio.Future[Any]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        """Cancel those that are still running, and wait for them to end."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
