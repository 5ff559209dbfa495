"""The programs that call a task's or a schedule's handler."""

from typing import Any, cast

from msgspec import Struct, structs

from kernova_client.protocol.base import Value
from kernovad.approvals import Decision
from kernovad.approvals.at_most_once import SideEffect, at_most_once, attempt_keys
from kernovad.engine import Context, Step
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


def _approved(job: Job, decision: Decision) -> Job:
    return structs.replace(job, payload=(decision.arguments or {}).get("payload", job.payload))


HANDLER_CALL: SideEffect[Job, Any] = SideEffect.declare(CALL, Any, _approved)

# A schedule's handler that raises is not retried, since it is due again anyway. This is for lost clients.
_SCHEDULE_RETRIES = 3


async def run_task(ctx: Context, task: TaskInput) -> Any:
    return await _call(ctx, Job("task", task.handler, task.payload, task.max_retries))


async def run_scheduled(ctx: Context, call: ScheduledCall) -> Any:
    return await _call(ctx, Job("schedule", call.name, None, _SCHEDULE_RETRIES, call))


async def _call(ctx: Context, job: Job) -> Any:
    _, output = await at_most_once(ctx, HANDLER_CALL, job, attempt_keys("call"))
    return output
