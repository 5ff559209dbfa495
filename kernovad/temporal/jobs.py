"""The open jobs of a home daemon, and who gets each: the daemon itself, or a Temporal worker."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, field

from aiohttp.web import WebSocketResponse

from kernova_client.protocol.base import new_id

# How long a job is kept for the workers while the home daemon could do it.
_RESERVED_S = 1.0


@dataclass(eq=False)
class Job:
    """Temporal is shown the first four fields, so they hold nothing that a user wrote."""

    activity: str
    priority: int = 3
    """From 1, which goes first, to 5."""
    summary: str | None = None
    id: str = field(default_factory=lambda: new_id("job"))
    taker: asyncio.Future[WebSocketResponse | None] = field(default_factory=asyncio.Future)
    """The socket of the worker that has the job, or None for the home daemon. Cancelled if the job is withdrawn."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    opened_at: float = field(default_factory=time.monotonic)
    is_reserved: bool = False
    """Whether it is kept for the workers for now."""


class JobQueue:
    """The home daemon's side of one Temporal task queue."""

    def __init__(self, name: str, home_slots: int | None, publish: Callable[["JobQueue", Job], None]) -> None:
        """With `home_slots` None, the workers come first, and the home daemon does all that they have no slot for."""
        self.name = name
        self.home_slots = home_slots
        self.worker_slots = 0
        """Of the workers that are connected. Temporal's own list of them lags by minutes."""
        self.is_reachable = False
        """Whether Temporal answers."""
        self.jobs: dict[str, Job] = {}
        self._at_home: set[Job] = set()
        self._publish = publish

    @contextlib.asynccontextmanager
    async def assign(self, job: Job) -> AsyncIterator[WebSocketResponse | None]:
        """Wait for a slot, and hold it. Gives the socket of its worker, or None if the slot is the home daemon's."""
        job.is_reserved = self._is_workers_turn()
        self.jobs[job.id] = job
        try:
            self._fill_home_slots()
            if not job.taker.done():
                self._publish(self, job)
            if job.is_reserved:
                await asyncio.wait([job.taker], timeout=_RESERVED_S)
                job.is_reserved = False
                self._fill_home_slots()
            yield await job.taker
        finally:
            del self.jobs[job.id]
            self._at_home.discard(job)
            job.taker.cancel()
            job.ended.set()
            self._fill_home_slots()

    async def take(self, job_id: str, worker: WebSocketResponse) -> None:
        """Give a job to a worker, and wait until it has ended. Return at once if it is gone, or another has it."""
        if (job := self.jobs.get(job_id)) and not job.taker.done():
            job.taker.set_result(worker)
            await job.ended.wait()

    def stuck_s(self) -> float:
        """How long the oldest job has waited, if only a worker can do it and no job is being done. Otherwise 0."""
        jobs = self.jobs.values()
        if self.home_slots != 0 or not jobs or any(job.taker.done() for job in jobs):
            return 0
        return time.monotonic() - min(job.opened_at for job in jobs)

    def _is_workers_turn(self) -> bool:
        """Whether the workers have a free slot, and a smaller share of theirs in use than the home daemon."""
        at_home = len(self._at_home)
        away = len(self.jobs) - at_home
        if not self.is_reachable or away >= self.worker_slots:
            return False
        return self.home_slots is None or away * self.home_slots < at_home * self.worker_slots

    def _fill_home_slots(self) -> None:
        while self.home_slots is None or len(self._at_home) < self.home_slots:
            waiting = (job for job in self.jobs.values() if not (job.taker.done() or job.is_reserved))
            first = min(waiting, key=lambda job: job.priority, default=None)
            if first is None:
                return
            self._at_home.add(first)
            first.taker.set_result(None)
