"""The types of step. To add one, write its file and enter it here."""

from typing import Any

from kernovad.workflows.step_types import (
    action,
    agent,
    approval,
    condition,
    delay,
    event,
    parallel,
    task,
    tool,
    workflow,
)
from kernovad.workflows.visit import StepType

STEP_TYPES: dict[str, StepType[Any]] = {
    "tool": tool.TYPE,
    "task": task.TYPE,
    "action": action.TYPE,
    "agent": agent.TYPE,
    "approval": approval.TYPE,
    "delay": delay.TYPE,
    "event": event.TYPE,
    "condition": condition.TYPE,
    "parallel": parallel.TYPE,
    "workflow": workflow.TYPE,
}
