"""The home daemon's engine. It admits runs and records steps as usual, and Temporal dispatches the steps."""

import asyncio
import contextlib
import hashlib
import logging
import re
from collections.abc import Mapping, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.common import RawValue
from temporalio.worker import UnsandboxedWorkflowRunner, Worker

from kernovad.config.settings import EngineSettings
from kernovad.engine import Engine, Run, Step, backend, runs
from kernovad.engine.branches import Branches
from kernovad.engine.context import Body
from kernovad.engine.execution import Call, Execution
from kernovad.engine.steps import Record
from kernovad.store import Store
from kernovad.temporal import connection
from kernovad.temporal.signaller import Signaller
from kernovad.temporal.tickets import Tickets
from kernovad.temporal.workflow import AGENDA, Agenda, RunRef, RunWorkflow

log = logging.getLogger(__name__)

# The engine's lanes already limit concurrency. A second limit could fill up with steps that wait on their own
# children.
_MAX_CONCURRENT_STEPS = 1_000_000
_RECONNECT_S = 1
_GENERATED_RUN_ID = re.compile(r"run_[0-9a-f]{25}")


class WorkerLost(BaseException):
    """Aborts a step as a crash would, so that it runs again without using up a retry."""


class TemporalEngine(Engine):
    def __init__(self, store: Store, settings: EngineSettings, data_dir: Path) -> None:
        super().__init__(store, settings)
        # The path is part of the identity, so that a restored copy beside the original takes none of its work.
        identity = f"{backend.folder_id(store.reader)}{data_dir}".encode(errors="surrogateescape")
        self.queue = f"kernova-{hashlib.sha256(identity).hexdigest()[:10]}"
        self.signaller = Signaller(settings, self.queue)
        self.tickets = Tickets(self.signaller.signal)
        self._settings = settings
        self._data_dir = data_dir
        self._client: Client | None = None
        self._workers = contextlib.AsyncExitStack()

    def ref(self, run: Run) -> RunRef:
        # A run id that a caller chose may hold private data, so it is not sent to Temporal.
        label = run.id if _GENERATED_RUN_ID.fullmatch(run.id) else f"{run.seq}-{run.created_at}"
        return RunRef(run.seq, f"{self.queue}/{label}", min(max(3 - round(run.priority / 10), 1), 5))

    def bind(self, step: Step[Any, Any], body: Body[Any, Any]) -> None:
        super().bind(step, body)
        if step.in_order:
            self.tickets.in_order.add(step.name)

    async def connect(self) -> None:
        """Raise if Temporal is out of reach. Without this call, `serve` waits for it."""
        self._client = await connection.connect(self._settings, self._data_dir)

    async def serve(self) -> None:
        async with asyncio.TaskGroup() as group:
            group.create_task(super().serve())
            while True:
                client = self._client = self._client or await self.signaller.reach(
                    self._data_dir, self.tickets
                )
                signalling = group.create_task(self.signaller.serve(client, self.tickets))
                await self._poll(client)
                signalling.cancel()
                self._client = None
                await self._workers.aclose()

    async def close(self) -> None:
        # Polling stops first: a step that stops wakes its workflow, and a Temporal worker that is closing could drop
        # that task.
        await self._workers.aclose()
        await super().close()

    def _execution(self, run: Run, branches: Branches) -> Execution:
        ref = self.ref(run)
        if run.started_at is None:
            parent = runs.get(self._store.reader, run.parent_id) if run.parent_id else None
            if parent and parent.ended_at is None:
                self.tickets.start_as_child(ref, self.ref(parent))
            else:
                self.tickets.wake_workflow(ref)
        return _TicketedExecution(self._store, self._bodies, run, branches, self.tickets, ref)

    def _ended(self, run: Run) -> None:
        super()._ended(run)
        if run.started_at is not None:
            self.tickets.ended(self.ref(run))

    async def _poll(self, client: Client) -> None:
        """Poll until Temporal rejects this daemon, as it does when a key expires or the namespace is deleted."""
        workers = [self._home_worker(client)]
        if slots := self._settings.model_slots:
            workers.append(connection.model_worker(client, self.queue, slots, self._take_model_call))
        polls = [await self._workers.enter_async_context(connection.polling(each)) for each in workers]
        ended, _ = await asyncio.wait(polls, return_when=asyncio.FIRST_COMPLETED)
        error = ended.pop().exception()
        log.error("Temporal turned this daemon away: %s", error and (error.__cause__ or error))
        await asyncio.sleep(_RECONNECT_S)

    def _home_worker(self, client: Client) -> Worker:
        return connection.worker(
            client,
            self.queue,
            workflows=[RunWorkflow],
            workflow_runner=UnsandboxedWorkflowRunner(),
            activities=[self._agenda, self._take_step],
            max_concurrent_activities=_MAX_CONCURRENT_STEPS,
            # This limits how long, after a restart, Temporal still sends a workflow's tasks to the old process.
            sticky_queue_schedule_to_start_timeout=timedelta(seconds=1),
        )

    @activity.defn(name=AGENDA)
    async def _agenda(self, ref: RunRef) -> Agenda:
        run = runs.by_seq(self._store.reader, ref.seq)
        ending = "removed" if run is None or self.ref(run) != ref else run.status if run.ended_at else None
        return self.tickets.agenda(ref, str(activity.info().workflow_run_id), ending)

    @activity.defn(dynamic=True)
    async def _take_step(self, arguments: Sequence[RawValue]) -> None:
        """The activity of every step, under the step's own name."""
        ticket_id = activity.payload_converter().from_payload(arguments[0].payload, str)
        await connection.with_heartbeat(self.tickets.take(ticket_id, activity.info().workflow_run_id))

    async def _take_model_call(self, ticket_id: str) -> None:
        await self.tickets.take(ticket_id, None)


class _TicketedExecution(Execution):
    def __init__(
        self,
        store: Store,
        bodies: Mapping[str, Body[Any, Any]],
        run: Run,
        branches: Branches,
        tickets: Tickets,
        ref: RunRef,
    ) -> None:
        super().__init__(store, bodies, run, branches)
        self._tickets = tickets
        self._ref = ref
        self._dispatched = asyncio.Event()

    async def underway(self) -> None:
        await self._dispatched.wait()

    async def _attempt(self, call: Call, args: object) -> Record | None:
        with self._tickets.issue(self._ref, call.name, call.key) as taken:
            await taken
            self._dispatched.set()
            try:
                return await super()._attempt(call, args)
            except WorkerLost:
                return self._reread(call.key)
