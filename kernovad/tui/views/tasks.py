"""The queue."""

import contextlib
from collections.abc import Iterator
from typing import Any

from rich.text import Text

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Page
from kernova_client.protocol.runs import Run
from kernova_client.protocol.tasks import QueueStats
from kernovad.tui import text
from kernovad.tui.pager import PAGE
from kernovad.tui.session import Refresher, Session
from kernovad.tui.table import Column
from kernovad.tui.text import Line
from kernovad.tui.views import runs


class Tasks(runs.RunListing):
    TITLE = "Tasks"
    ABOUT = "The queue, and who serves it"
    EMPTY = ("The queue is empty.", "Add a task with app.enqueue(), or with:", "kernovad queue add HANDLER")
    SEARCH = "A handler's name"

    def __init__(self, session: Session) -> None:
        columns = [
            runs.STATUS,
            Column[Run]("Handler", lambda run: run.name, 16, style="blue"),
            Column[Run]("Payload", runs.subject),
            runs.OWNER,
            Column[Run]("Prio", lambda run: run.priority or "", 4, right=True),
            runs.TIME,
            runs.AGE,
        ]
        super().__init__(session, columns)
        self._stats = QueueStats(handlers=[])
        self._counter = Refresher(self._count)

    def on_mount(self) -> None:
        self.run_worker(self._counter.run)

    def mark_stale(self) -> None:
        super().mark_stale()
        self._counter.request()

    async def fetch(self, cursor: str | None) -> Page[Run]:
        status: Any = self.facet
        return await self.kernel.queue.list(
            status=status, handler=self.words or None, limit=PAGE, cursor=cursor
        )

    def summary(self) -> Text:
        counts = ((getattr(self._stats, status), status) for status in runs.STATUSES[1:5] if status)
        return text.joined(*(f"{number:,} {status}" for number, status in counts if number))

    def describe(self, row: Run) -> Iterator[Line]:
        handler = next((each for each in self._stats.handlers if each.handler == row.name), None)
        if handler and not handler.clients and row.ended_at is None:
            yield Line(f"No client serves `{row.name}`. The task waits for one.", "yellow")
        yield from runs.describe_run(row)

    async def _count(self) -> None:
        """Count the tasks separately, so that the rows need not wait while a long queue is counted."""
        with contextlib.suppress(KernovaError):
            stats = await self.kernel.queue.stats()
            if stats != self._stats:
                self._stats = stats
                super().mark_stale()
