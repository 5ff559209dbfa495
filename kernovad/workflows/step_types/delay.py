"""Wait for some time. The deadline is stored, so a restart does not change it."""

from typing import Any, cast

from kernova_client.protocol.base import Input, Milliseconds
from kernovad.workflows.visit import Reference, StepType, Visit


class Config(Input):
    delay_ms: Milliseconds | Reference


async def perform(visit: Visit, config: Config) -> None:
    await visit.ctx.sleep(visit.key, visit.fill_as("delay_ms", config.delay_ms, cast(Any, Milliseconds)))


TYPE = StepType(Config, perform, sets_previous=False)
