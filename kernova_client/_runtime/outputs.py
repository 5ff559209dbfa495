"""The types of runs' structured output, whose validators the daemon consults before it accepts an answer."""

from typing import Any

from kernova_client._output import Output, is_type, schema_of
from kernova_client._runtime.handlers import Handlers
from kernova_client._types import Refused, adapter_for
from kernova_client.context import Context
from kernova_client.protocol.handlers import CHECK_OUTPUT, Verdict

_MAX_OPEN_RUNS = 10_000


class Outputs:
    def __init__(self, handlers: Handlers) -> None:
        self.of_agent: dict[str, Output] = {}
        self.of_open_run: dict[str, Output] = {}
        """For each run that this process started and has not seen end, the `output` that it asked for."""
        handlers.by_kind[CHECK_OUTPUT] = self._check

    def run_started(self, run_id: str, output: Output) -> None:
        self.of_open_run[run_id] = output
        if len(self.of_open_run) > _MAX_OPEN_RUNS:
            del self.of_open_run[next(iter(self.of_open_run))]

    def run_ended(self, run_id: str) -> None:
        self.of_open_run.pop(run_id, None)

    async def _check(self, input: dict[str, Any], context: Context) -> Verdict | None:
        output = self.of_open_run.get(context.run_id)
        if output is None and schema_of(own := self.of_agent.get(input["agent"])) == input["schema"]:
            output = own
        if output is None:
            return None
        try:
            if is_type(output):
                adapter_for(output).load(input["output"])
        except Refused as error:
            return Verdict(errors=error.errors)
        return Verdict()
