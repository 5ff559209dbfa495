"""Calling a task's or a schedule's handler, and asking a person when nobody knows what came of it."""

import itertools
from typing import Any, cast

from msgspec import Struct, structs

from kernova_client.errors import OutcomeUnknown
from kernova_client.protocol.base import Value
from kernovad.approvals.programs import await_decision
from kernovad.engine import Context, Step, StepFailed
from kernovad.kinds import Program
from kernovad.kinds.task import TaskInput

SCHEDULE_LANE = "schedules"
"""It has no limit, so that no job makes another late."""


class ScheduledCall(Value, kw_only=True):
    name: str
    idempotent: bool = True
    timeout_ms: int | None = None


class Job(Struct, frozen=True):
    """One call of a handler."""

    kind: str
    name: str
    payload: Any
    max_retries: int
    schedule: ScheduledCall | None = None


class Doubt(Struct, frozen=True):
    job: Job
    key: str
    cause: str


SCHEDULED: Program[ScheduledCall, Any] = Program(
    "schedule",
    ScheduledCall,
    cast(Any, Any),
    event="schedule",
    created="started",
    lane=lambda _: SCHEDULE_LANE,
    works_in_client=True,
)

CALL: Step[Job, Any] = Step("handler.call", Job, cast(Any, Any))
QUESTION: Step[Doubt, str | None] = Step("handler.question", Doubt, cast(Any, str | None))
SETTLE: Step[Doubt, Any] = Step("handler.settle", Doubt, cast(Any, Any))

# A schedule's handler that raises is not retried, since it is due again anyway. This is for lost clients.
_SCHEDULE_RETRIES = 3


async def run_task(ctx: Context, task: TaskInput) -> Any:
    return await _see_through(ctx, Job("task", task.handler, task.payload, task.max_retries))


async def run_scheduled(ctx: Context, call: ScheduledCall) -> Any:
    return await _see_through(ctx, Job("schedule", call.name, None, _SCHEDULE_RETRIES, call))


async def _see_through(ctx: Context, job: Job) -> Any:
    for round in itertools.count():
        key = f"call:{round}" if round else "call"
        try:
            return await ctx.step(key, CALL, job)
        except StepFailed as failed:
            if failed.failure.code != OutcomeUnknown.code:
                raise
            doubt = Doubt(job, key, failed.failure.message)

        approval_id = await ctx.step(f"{key}:unknown", QUESTION, doubt)
        decision = await await_decision(ctx, approval_id) if approval_id else None
        if decision is None or decision.status != "approved":
            break
        if decision.arguments and "payload" in decision.arguments:
            job = structs.replace(job, payload=decision.arguments["payload"])
    return await ctx.step(f"{key}:settle", SETTLE, doubt)
