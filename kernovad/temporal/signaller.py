"""Signals workflows, retrying through outages, and reports what is blocking them."""

import asyncio
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from temporalio.client import Client
from temporalio.common import Priority, WorkflowIDConflictPolicy
from temporalio.service import RPCError

from kernova_client.errors import KernovaError
from kernova_client.protocol.daemon import Problem
from kernovad.config.settings import EngineSettings
from kernovad.temporal import connection
from kernovad.temporal.tickets import Tickets
from kernovad.temporal.workflow import RUN, WAKE, RunRef

log = logging.getLogger(__name__)

_MAX_CONCURRENT_SIGNALS = 16
_CHECK_S = 2.0
# A workflow that has open tickets and is silent for this long may have been terminated, or lost with its server.
_SILENCE_S = 30.0


class Signaller:
    def __init__(self, settings: EngineSettings, queue: str) -> None:
        self.problem: str | None = None
        self.on_stalled: list[Callable[[str], object]] = []
        """Called repeatedly with the problem, while work is waiting because of it."""
        self.on_changed: list[Callable[[], object]] = []
        """Called when the problem clears, or another replaces it."""
        self.workers = 0
        """How many Temporal workers with slots are connected. Temporal's own count lags by minutes."""
        self._settings = settings
        self._queue = queue
        self._outbox = asyncio.Queue[tuple[RunRef, bool]]()

    def signal(self, run: RunRef) -> None:
        self._outbox.put_nowait((run, True))

    async def reach(self, data_dir: Path, tickets: Tickets) -> Client:
        """Connect, retrying until it works."""
        while True:
            try:
                return await connection.connect(self._settings, data_dir)
            except KernovaError as error:
                self._report(error.message, tickets)
            await asyncio.sleep(_CHECK_S)

    async def serve(self, client: Client, tickets: Tickets) -> None:
        async with asyncio.TaskGroup() as group:
            for _ in range(_MAX_CONCURRENT_SIGNALS):
                group.create_task(self._send(client))
            await self._watch(client, tickets)

    async def _send(self, client: Client) -> None:
        while True:
            run, wake = word = await self._outbox.get()
            try:
                await client.start_workflow(
                    RUN,
                    run,
                    id=run.workflow_id,
                    task_queue=self._queue,
                    id_conflict_policy=WorkflowIDConflictPolicy.USE_EXISTING,
                    priority=Priority(priority_key=run.priority),
                    start_signal=WAKE if wake else None,
                )
            except RPCError as error:
                if not self.problem:
                    log.warning("Temporal did not take %s, so it is sent again: %s", run.workflow_id, error)
                self._outbox.put_nowait(word)
                await asyncio.sleep(_CHECK_S)

    def problems(self) -> Iterator[Problem]:
        if self.problem:
            yield Problem("engine_stalled", self.problem, "Work goes on by itself once that is mended.")

    async def _watch(self, client: Client, tickets: Tickets) -> None:
        while True:
            await asyncio.sleep(_CHECK_S)
            earlier = self.problem
            self._report(await self._diagnose(client, tickets), tickets)
            if not self.problem and (earlier or self._outbox.empty()):
                if earlier:
                    log.info("Work goes on again")
                for word in tickets.silent(0 if earlier else _SILENCE_S):
                    self._outbox.put_nowait(word)

    def _report(self, problem: str | None, tickets: Tickets) -> None:
        earlier, self.problem = self.problem, problem
        if _kind(problem) != _kind(earlier):
            if problem:
                log.error("%s", problem)
            for changed in self.on_changed:
                changed()
        if problem and tickets:
            for listener in self.on_stalled:
                listener(problem)

    async def _diagnose(self, client: Client, tickets: Tickets) -> str | None:
        if error := await connection.check(client, self._settings):
            return error.message
        has_slots = self.workers or self._settings.model_slots
        if tickets.model_calls_are_stuck() and (
            not has_slots or await connection.lacks_workers(client, self._queue)
        ):
            return "Model calls wait for a worker. Start `kernovad worker --slots N`, or raise engine.model_slots."
        return None


def _kind(problem: str | None) -> str | None:
    """The problem without the operating system's error text, which varies during one outage."""
    return problem and problem.partition(": ")[0]
