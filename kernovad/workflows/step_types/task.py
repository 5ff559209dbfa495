"""Put a task on the queue, and wait for its result."""

from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import Input, Timeout
from kernovad.kinds.task import TASK, TaskInput
from kernovad.workflows.visit import Fixed, StepType, Visit


class Config(Input):
    handler: Fixed
    input: Any = None
    max_retries: Annotated[int, Meta(ge=0, le=1000)] = 3
    timeout_ms: Timeout | None = None


async def perform(visit: Visit, config: Config) -> Any:
    task = TaskInput(config.handler, visit.input(config.input), config.max_retries)
    return await visit.ctx.child(visit.key, TASK, task, config.handler, timeout_ms=config.timeout_ms)


TYPE = StepType(Config, perform)
