"""A workflow's run, and a plan's."""

from typing import Any, cast

from kernova_client.protocol.base import Value
from kernova_client.protocol.models import ModelRef
from kernovad.kinds import Program, preview


class WorkflowInput(Value, kw_only=True, omit_defaults=True):
    workflow: str
    steps: list[Any]
    output: Any = None
    """These two are the definition as it was when the run started."""
    code: str | None = None
    """For a function, its version."""
    input: dict[str, Any]
    event: dict[str, Any] | None = None
    """The event that a trigger matched."""
    events_after: int
    """Its waits see the events that follow this one."""


class PlanInput(Value, kw_only=True, omit_defaults=True):
    goal: str
    max_steps: int
    agents: list[tuple[str, str]]
    """The app and name of each agent that may be given a step. The first takes those that name none."""
    model: ModelRef | None = None
    max_attempts: int
    on_failure: str


WORKFLOW: Program[WorkflowInput, Any] = Program(
    "workflow",
    WorkflowInput,
    cast(Any, Any),
    event="workflow",
    created="started",
    describe_input=lambda started: {"workflow": started.workflow},
)

PLAN = Program(
    "plan", PlanInput, str, event="intent.plan", describe_input=lambda plan: {"goal": preview(plan.goal)}
)
