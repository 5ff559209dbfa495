"""The program of a process: activate it in a client, again after each interruption, until it is done."""

import itertools
from typing import Any

from kernova_client.protocol.processes import ProcessExit
from kernovad.engine import Context, Step
from kernovad.kinds.process import ProcessInput

HOLD = Step("process.hold", ProcessInput, ProcessExit)


async def run_process(ctx: Context, process: ProcessInput) -> Any:
    for activation in itertools.count():
        process_exit = await ctx.step(f"hold:{activation}", HOLD, process)
        if process_exit.done:
            break
    return process_exit.output
