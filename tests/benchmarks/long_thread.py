"""What 200 turns of one thread cost in disk and time. A turn is two model calls and a tool call.

scripts/python -m tests.benchmarks.long_thread
"""

import asyncio
import os
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support.daemons import InProcessDaemon
from tests.support.model_server import ModelServer, call, tool_results

SENTENCE = "The shipment left the warehouse on Tuesday and should reach the customer by the weekend. "


def reply(request):
    return call("track", order=7) if request.get("tools") and not tool_results(request) else SENTENCE * 2


def size(daemon):
    db = daemon.core.store.reader.connection
    return db.pragma("page_count") * db.pragma("page_size")


async def main(folder):
    async with ModelServer() as model:
        model.default = reply
        os.environ["OPENAI_BASE_URL"] = model.url
        settings = {"models": {"default": "openai/scripted"}}
        os.environ["KERNOVA_RATE_LIMITS__REQUESTS_PER_MINUTE"] = "0"
        async with InProcessDaemon(folder, settings) as daemon, Kernova.create(url=daemon.url) as app:
            app.tool("track", execute=lambda params: SENTENCE)
            await app.ask("Warm up.")
            before, costs = size(daemon), []
            for _ in range(4):
                started = time.process_time()
                for turn in range(50):
                    assert (await app.ask(f"Where is order {turn}?", thread_id="long")).success
                    model.requests.clear()
                costs.append((time.process_time() - started) * 1000 / 50)
            print(f"The database grew by {(size(daemon) - before) / 1e6:.2f} MB")
    print("CPU ms a turn, with client and model, by fifties:", *(f"{cost:.2f}" for cost in costs))
    print(f"The last fifty cost {costs[3] / costs[2]:.2f} times the fifty before")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        asyncio.run(main(Path(temporary)))
