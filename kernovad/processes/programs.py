"""A process's program: have a client hold it, again and again, until it is done."""

import itertools
from typing import Any

from kernova_client.protocol.processes import Parting
from kernovad.engine import Context, Step
from kernovad.kinds.process import ProcessInput

HOLD = Step("process.hold", ProcessInput, Parting)


async def run_process(ctx: Context, process: ProcessInput) -> Any:
    for spell in itertools.count():
        parting = await ctx.step(f"hold:{spell}", HOLD, process)
        if parting.done:
            break
    return parting.output
