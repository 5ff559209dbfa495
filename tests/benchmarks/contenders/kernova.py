"""An app that serves the tool, and the daemon of its data folder, which it starts if none is running."""

import contextlib

from kernova_client import Kernova
from tests.benchmarks.contenders import INSTRUCTIONS, Contender, add


@contextlib.asynccontextmanager
async def app(model_url, folder, model):
    async with Kernova.create(
        data_dir=folder,
        models={"default": model},
        providers={model.partition("/")[0]: {"base_url": model_url, "api_key": "none"}},
        rate_limits={"requests_per_minute": 0},
    ) as kernova:
        kernova.agent("adder", instructions=INSTRUCTIONS, tools=[add])

        async def ask(goal, thread_id):
            return (await kernova.ask(goal, thread_id=thread_id)).answer

        async def stream(goal, thread_id):
            return [token async for token in kernova.stream(goal, thread_id=thread_id)]

        yield Contender(ask, stream)
