"""Keeps an activity open in Temporal for each job that waits for a worker, and reports what is blocking them."""

import asyncio
import contextlib
import logging
import time
from collections.abc import Callable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any

from temporalio.client import ActivityHandle, Client
from temporalio.common import ActivityIDConflictPolicy, Priority, RetryPolicy
from temporalio.service import RPCError

from kernova_client.errors import KernovaError
from kernova_client.protocol.daemon import Problem
from kernovad.config.settings import EngineSettings
from kernovad.temporal import connection, frames
from kernovad.temporal.jobs import Job, JobQueue

log = logging.getLogger(__name__)

_MAX_CONCURRENT_RPCS = 16
_CHECK_S = 2.0
# A worker connects to the home daemon first, and may take this long to begin polling Temporal.
_WORKER_START_S = 10.0
# An activity that no worker has taken for this long may have been terminated, or lost with its server.
_REPUBLISH_S = 30.0
# This ends the activities of a daemon that was killed, if no worker comes to find that their jobs are gone.
_QUEUE_TIMEOUT = timedelta(hours=1)
_HEARTBEAT_TIMEOUT = timedelta(seconds=5 * connection.HEARTBEAT_S)
_NO_TIMEOUT = timedelta(days=3650)
# Only the first worker to ask for a job gets it, so an activity may be retried.
_RETRY = RetryPolicy(maximum_interval=timedelta(seconds=5))
_NO_WORKER = "Model calls wait for a worker. Start `kernovad worker --slots N`, or raise engine.model_slots."
_NOT_POLLING = "Model calls wait for a worker. Give each worker the engine.address of the home daemon."


class Dispatcher:
    def __init__(self, settings: EngineSettings, data_dir: Path, prefix: str) -> None:
        """`prefix` begins the names of this daemon's task queues."""
        self.prefix = prefix
        self.models = JobQueue(frames.models_queue(prefix), settings.model_slots, self._publish)
        self.compute = JobQueue(frames.compute_queue(prefix), None, self._publish)
        self.client: Client | None = None
        self.problem: str | None = None
        self.on_stalled: list[Callable[[str], object]] = []
        """Called repeatedly with the problem, while work is waiting because of it."""
        self.on_changed: list[Callable[[], object]] = []
        """Called when the problem clears, or another replaces it."""
        self._settings = settings
        self._data_dir = data_dir
        self._publishing: set[asyncio.Task[None]] = set()
        self._rpcs = asyncio.Semaphore(_MAX_CONCURRENT_RPCS)
        self._republish = asyncio.Future[None]()
        self._able_to_poll_since = 0.0
        """When the first of the workers connected, or Temporal came back, whichever was later."""

    async def connect(self) -> None:
        """Raise if Temporal is out of reach. Without this call, `serve` waits for it."""
        self.client = await connection.connect(self._settings, self._data_dir)
        self._set_reachable(True)

    async def serve(self) -> None:
        while True:
            if self.client:
                await asyncio.sleep(_CHECK_S)
            self._report(await self._diagnose())
            if not self.client:
                await asyncio.sleep(_CHECK_S)

    async def close(self) -> None:
        """Every job has ended. Their activities get a moment to be withdrawn."""
        if self._publishing:
            await asyncio.wait(self._publishing, timeout=1)
        for task in self._publishing:
            task.cancel()
        await asyncio.gather(*self._publishing, return_exceptions=True)

    @contextlib.contextmanager
    def counting_worker(self, slots: int) -> Iterator[None]:
        """Count a Temporal worker's slots while it is connected."""
        compute_slots = frames.COMPUTE_SLOTS if slots else 0
        if not self.models.worker_slots:
            self._able_to_poll_since = time.monotonic()
        self.models.worker_slots += slots
        self.compute.worker_slots += compute_slots
        self._wake_publishers()
        try:
            yield
        finally:
            self.models.worker_slots -= slots
            self.compute.worker_slots -= compute_slots

    def problems(self) -> Iterator[Problem]:
        if self.problem:
            yield Problem("engine_stalled", self.problem, "Work goes on by itself once that is mended.")

    def _publish(self, queue: JobQueue, job: Job) -> None:
        self._publishing.add(task := asyncio.create_task(self._keep_published(queue, job)))
        task.add_done_callback(self._publishing.discard)

    async def _keep_published(self, queue: JobQueue, job: Job) -> None:
        activity = None
        while not job.taker.done():
            republish, pause_s = self._republish, _REPUBLISH_S
            # With no worker, a job that the home daemon can do only waits for one of its slots.
            if queue.is_reachable and (queue.worker_slots or not queue.home_slots):
                try:
                    activity = await self._start_activity(queue, job) or activity
                except RPCError as error:
                    if queue.is_reachable:
                        log.warning("Temporal did not take %s, so it is sent again: %s", job.id, error)
                    pause_s = _CHECK_S
            either: list[asyncio.Future[Any]] = [job.taker, republish]
            await asyncio.wait(either, timeout=pause_s, return_when=asyncio.FIRST_COMPLETED)
        if activity and queue.is_reachable and (job.taker.cancelled() or job.taker.result() is None):
            # If this fails, the worker that gets the activity finds that its job is gone.
            with contextlib.suppress(RPCError):
                async with self._rpcs:
                    await activity.terminate(
                        reason="No worker is needed.", rpc_timeout=connection.RPC_TIMEOUT
                    )

    async def _start_activity(self, queue: JobQueue, job: Job) -> ActivityHandle[None] | None:
        assert self.client
        async with self._rpcs:
            if job.taker.done():
                return None
            return await self.client.start_activity(
                job.activity,
                id=job.id,
                task_queue=queue.name,
                summary=job.summary,
                priority=Priority(priority_key=job.priority),
                id_conflict_policy=ActivityIDConflictPolicy.USE_EXISTING,
                schedule_to_start_timeout=_QUEUE_TIMEOUT,
                start_to_close_timeout=_NO_TIMEOUT,
                heartbeat_timeout=_HEARTBEAT_TIMEOUT,
                retry_policy=_RETRY,
                rpc_timeout=connection.RPC_TIMEOUT,
            )

    def _wake_publishers(self) -> None:
        self._republish.set_result(None)
        self._republish = asyncio.Future()

    def _set_reachable(self, is_reachable: bool) -> None:
        if is_reachable and not self.models.is_reachable:
            self._able_to_poll_since = time.monotonic()
            self._wake_publishers()
        self.models.is_reachable = self.compute.is_reachable = is_reachable

    async def _diagnose(self) -> str | None:
        try:
            if self.client:
                await connection.check(self.client, self._settings)
            else:
                self.client = await connection.connect(self._settings, self._data_dir)
        except KernovaError as error:
            self._set_reachable(False)
            return error.message
        self._set_reachable(True)
        stuck_s = self.models.stuck_s()
        if not self.models.worker_slots:
            return _NO_WORKER if stuck_s > _CHECK_S else None
        # After an outage, the workers need as long to come back as they do to start.
        is_overdue = min(stuck_s, time.monotonic() - self._able_to_poll_since) > _WORKER_START_S
        if is_overdue and await connection.lacks_workers(self.client, self.models.name):
            return _NOT_POLLING
        return None

    def _report(self, problem: str | None) -> None:
        earlier, self.problem = self.problem, problem
        if _kind(problem) != _kind(earlier):
            if problem:
                log.error("%s", problem)
            else:
                log.info("Work goes to the workers again")
            for changed in self.on_changed:
                changed()
        if problem and any(not job.taker.done() for job in self.models.jobs.values()):
            for listener in self.on_stalled:
                listener(problem)


def _kind(problem: str | None) -> str | None:
    """The problem without the operating system's error text, which varies during one outage."""
    return problem and problem.partition(": ")[0]
