"""A task on the queue."""

from typing import Any, cast

from kernova_client.protocol.base import Value
from kernovad.kinds import Program


class TaskInput(Value):
    handler: str
    payload: Any = None
    max_retries: int = 3


def task_lane(handler: str) -> str:
    """Each handler has a lane of its own, so that no queue holds up another, or an ask."""
    return f"task handler `{handler}`"


TASK: Program[TaskInput, Any] = Program(
    "task",
    TaskInput,
    cast(Any, Any),
    event="task",
    created="added",
    lane=lambda task: task_lane(task.handler),
    works_in_client=True,
)
