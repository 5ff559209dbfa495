"""The programs that call a task's handler, a schedule's, or a step's function."""

from typing import Any, cast

from msgspec import Struct, structs

from kernova_client.protocol.base import Value
from kernovad.approvals import Decision
from kernovad.approvals.at_most_once import SideEffect, at_most_once, attempt_keys
from kernovad.engine import Context, Step
from kernovad.kinds import Program
from kernovad.kinds.step import STEP, StepInput
from kernovad.kinds.task import TaskInput

SCHEDULE_LANE = "schedules"
"""The lane of schedules' handlers. It has no limit, so that none makes another late."""


class ScheduledCall(Value, kw_only=True):
    name: str
    idempotent: bool
    timeout_ms: int | None = None


class Job(Struct, frozen=True):
    """One call of a handler."""

    kind: str
    name: str
    payload: Any
    max_retries: int
    options: ScheduledCall | StepInput | None = None
    """None for a task, which takes those of its handler's current definition."""


SCHEDULED: Program[ScheduledCall, Any] = Program(
    "schedule",
    ScheduledCall,
    cast(Any, Any),
    event="schedule",
    created="started",
    lane=lambda _: SCHEDULE_LANE,
    works_in_client=True,
)

FIRST_KEY = "call"
CALL: Step[Job, Any] = Step("handler.call", Job, cast(Any, Any))


def _approved(job: Job, decision: Decision) -> Job:
    return structs.replace(job, payload=(decision.arguments or {}).get("payload", job.payload))


HANDLER_CALL: SideEffect[Job, Any] = SideEffect.declare(CALL, Any, _approved)

# A schedule or a step that raises is not retried: the one is due again anyway, and the other raises to its caller.
_RETRIES_AFTER_INTERRUPTION = 3


async def run_task(ctx: Context, task: TaskInput) -> Any:
    return await _call(ctx, Job("task", task.handler, task.payload, task.max_retries))


async def run_scheduled(ctx: Context, call: ScheduledCall) -> Any:
    return await _call(ctx, Job("schedule", call.name, None, _RETRIES_AFTER_INTERRUPTION, call))


async def run_step(ctx: Context, step: StepInput) -> Any:
    return await _call(ctx, Job(STEP.kind, step.name, None, _RETRIES_AFTER_INTERRUPTION, step))


async def _call(ctx: Context, job: Job) -> Any:
    _, output = await at_most_once(ctx, HANDLER_CALL, job, attempt_keys(FIRST_KEY))
    return output
