"""A daemon on a data folder, with its default durability, and a client that serves the tool."""

import contextlib
import functools

from kernova_client import Kernova
from tests.benchmarks.contenders import Contender, add
from tests.benchmarks.instant_model import GOAL, INSTRUCTIONS
from tests.support.daemons import DaemonProcess


@contextlib.asynccontextmanager
async def _kernova(transport, setup):
    daemon = await DaemonProcess(setup.folder / "data").start(
        models__default="openai/gpt-4o",
        providers__openai__base_url=setup.model_url,
        providers__openai__api_key="none",
        providers__openai__transport=transport,
        rate_limits__requests_per_minute=0,
    )
    try:
        async with Kernova.create(url=daemon.url) as app:
            app.agent("adder", instructions=INSTRUCTIONS, tools=[add])

            async def turn(thread_id):
                if setup.stream:
                    return "".join([token async for token in app.stream(GOAL, thread_id=thread_id)])
                return (await app.ask(GOAL, thread_id=thread_id)).answer

            yield Contender(turn, [daemon.process.pid])
    finally:
        await daemon.stop()


direct = functools.partial(_kernova, "direct")
through_litellm = functools.partial(_kernova, "litellm")
