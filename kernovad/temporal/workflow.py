"""The Temporal workflow of a run. It has no state that it could not fetch again from the home daemon.

Temporal replays this code against the histories of waiting runs, so any change to what it schedules needs
`workflow.patched`.
"""

import asyncio
import contextlib
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import Priority, RetryPolicy
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError

RUN = "kernova.run"
WAKE = "wake"
AGENDA = "agenda"
MODEL_CALL = "model.request"

MAX_OPEN = 900
"""Temporal allows a workflow 2,000 open activities and as many children. A step may add a model call."""

HEARTBEAT_S = 2
_HEARTBEAT_TIMEOUT = timedelta(seconds=5 * HEARTBEAT_S)
_NO_TIMEOUT = timedelta(days=3650)
# Redeeming a ticket is idempotent, so every activity may be retried.
_RETRY = RetryPolicy(maximum_interval=timedelta(seconds=5))
# The agenda is fetched this often without a signal, in case the daemon died between ending a run and signalling.
_RECHECK = timedelta(days=1)
_LONG_HISTORY = 2000


@dataclass(frozen=True)
class RunRef:
    """Identifies a run, with no data that a user wrote."""

    seq: int
    workflow_id: str
    priority: int
    """From 1, which goes first, to 5."""


@dataclass(frozen=True)
class TicketRef:
    id: str
    name: str
    key: str


@dataclass(frozen=True)
class Agenda:
    ending: str | None = None
    tickets: list[TicketRef] = field(default_factory=list)
    children: list[RunRef] = field(default_factory=list)


def models_queue(home_queue: str) -> str:
    return f"{home_queue}-models"


@workflow.defn(name=RUN, sandboxed=False)
class RunWorkflow:
    def __init__(self) -> None:
        self._needs_agenda = True
        self._activities: set[str] = set()
        self._children: set[str] = set()

    @workflow.signal(name=WAKE)
    def wake(self) -> None:
        self._needs_agenda = True

    @workflow.run
    async def run(self, run: RunRef) -> None:
        while True:
            with contextlib.suppress(asyncio.TimeoutError):
                await workflow.wait_condition(
                    lambda: self._needs_agenda, timeout=None if self._activities else _RECHECK
                )
            if self._should_continue_as_new():
                workflow.continue_as_new(run)
            self._needs_agenda = False
            agenda: Agenda = await workflow.execute_local_activity(
                AGENDA,
                run,
                result_type=Agenda,
                start_to_close_timeout=_HEARTBEAT_TIMEOUT,
                retry_policy=_RETRY,
            )
            for ticket in agenda.tickets:
                self._schedule(ticket)
            await asyncio.gather(*(self._start_child(child) for child in agenda.children))
            if agenda.ending and not self._needs_agenda:
                break
        if agenda.ending != "completed":
            raise ApplicationError(f"The run is {agenda.ending}.", type=agenda.ending, non_retryable=True)

    def _should_continue_as_new(self) -> bool:
        """Whether to continue as new.

        That cancels open model calls, so it is put off while there are any, if it can be.
        """
        info = workflow.info()
        is_long = info.get_current_history_length() > _LONG_HISTORY and not self._activities
        return is_long or info.is_continue_as_new_suggested() or len(self._children) > MAX_OPEN

    def _schedule(self, ticket: TicketRef) -> None:
        is_model_call = ticket.name == MODEL_CALL
        if ticket.id in self._activities or (len(self._activities) >= MAX_OPEN and not is_model_call):
            return

        def ended(activity: asyncio.Future[Any]) -> None:
            # The activity's outcome is ignored: the home daemon knows whether the ticket is still open.
            if not activity.cancelled():
                activity.exception()
            self._activities.remove(ticket.id)
            self._needs_agenda = True

        self._activities.add(ticket.id)
        workflow.start_activity(
            ticket.name,
            ticket.id,
            task_queue=models_queue(workflow.info().task_queue) if is_model_call else None,
            summary=ticket.key,
            start_to_close_timeout=_NO_TIMEOUT,
            heartbeat_timeout=_HEARTBEAT_TIMEOUT,
            retry_policy=_RETRY,
        ).add_done_callback(ended)

    async def _start_child(self, child: RunRef) -> None:
        if child.workflow_id in self._children:
            return
        self._children.add(child.workflow_id)
        with contextlib.suppress(WorkflowAlreadyStartedError):
            started = await workflow.start_child_workflow(
                RUN,
                child,
                id=child.workflow_id,
                priority=Priority(priority_key=child.priority),
                # The home daemon itself cancels children, and reports their outcomes to parents.
                parent_close_policy=workflow.ParentClosePolicy.ABANDON,
            )
            started.add_done_callback(lambda ended: ended.cancelled() or ended.exception())
