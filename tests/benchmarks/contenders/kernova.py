"""An app that serves the tool, and the daemon of its data folder, which it starts if none is running."""

import contextlib
import functools

from kernova_client import Kernova
from tests.benchmarks.contenders import INSTRUCTIONS, MODEL, Contender, add


@contextlib.asynccontextmanager
async def _kernova(transport, model_url, folder):
    async with Kernova.create(
        data_dir=folder,
        models={"default": f"openai/{MODEL}"},
        providers={"openai": {"base_url": model_url, "api_key": "none", "transport": transport}},
        rate_limits={"requests_per_minute": 0},
    ) as app:
        app.agent("adder", instructions=INSTRUCTIONS, tools=[add])

        async def ask(goal, thread_id):
            return (await app.ask(goal, thread_id=thread_id)).answer

        async def stream(goal, thread_id):
            return [token async for token in app.stream(goal, thread_id=thread_id)]

        yield Contender(ask, stream)


direct = functools.partial(_kernova, "direct")
through_litellm = functools.partial(_kernova, "litellm")
