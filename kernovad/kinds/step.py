"""One `ctx.step`: a function that a handler has its own process run, at most once."""

from typing import Any, cast

from kernova_client.protocol.base import Value
from kernovad.kinds import Program


class StepInput(Value):
    name: str
    idempotent: bool
    timeout_ms: int | None = None


STEP: Program[StepInput, Any] = Program("step", StepInput, cast(Any, Any), works_in_client=True)
