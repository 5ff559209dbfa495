"""What Temporal gives and what it costs.

    python -m tests.benchmarks.workers

First, asks that are bound by the workers' slots: the model takes a fixed time, and the home daemon makes no
call itself. Then asks that are bound by the engine: the model answers at once, on each engine in turn.
"""

import asyncio
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support.daemons import DaemonProcess
from tests.support.gateway import gateway_url, new_token
from tests.support.model_server import ModelServer
from tests.support.temporal import TemporalServer, WorkerProcess

SLOTS, MODEL_S, ROUNDS = 4, 2.0, 10


@contextlib.asynccontextmanager
async def home(folder, model, **engine):
    daemon = await DaemonProcess(folder).start(
        models__default="openai/scripted",
        providers__openai__base_url=model.url,
        rate_limits__requests_per_minute=0,
        memory__embedder="none",
        gateway__port=0,
        **{f"engine__{key}": value for key, value in engine.items()},
    )
    try:
        async with Kernova.create(url=daemon.url) as app:
            await app.agent("assistant", tools=[]).ready()
            yield app
    finally:
        await daemon.kill()


async def asks_a_second(app, count, at_once):
    remaining = iter(range(count))

    async def ask_in_turn():
        for _ in remaining:
            assert (await app.ask("go")).answer == "ok"

    started = time.perf_counter()
    await asyncio.gather(*(ask_in_turn() for _ in range(at_once)))
    return count / (time.perf_counter() - started)


async def bound_by_slots(folder, model, server, count):
    async def slowly(_request):
        await asyncio.sleep(MODEL_S)
        return "ok"

    model.default = slowly
    engine = {"backend": "temporal", "address": server.address, "model_slots": 0}
    async with home(folder / f"home-{count}", model, **engine) as app, contextlib.AsyncExitStack() as stack:
        url, token = await gateway_url(app, "ws"), await new_token(app, "admin")
        for number in range(count):
            worker = WorkerProcess(folder / f"worker-{count}-{number}", url, token, server.address)
            await worker.start(f"--slots={SLOTS}", OPENAI_BASE_URL=model.url)
            stack.push_async_callback(worker.kill)
        await asks_a_second(app, count * SLOTS, count * SLOTS)
        return await asks_a_second(app, count * SLOTS * ROUNDS, 36)


async def bound_by_engine(folder, model, **engine):
    model.default = "ok"
    async with home(folder / engine["backend"], model, **engine) as app:
        await asks_a_second(app, 20, 4)
        alone = statistics.median([1000 / await asks_a_second(app, 1, 1) for _ in range(30)])
        return alone, await asks_a_second(app, 300, 50)


async def main():
    with tempfile.TemporaryDirectory() as name, TemporalServer() as server:
        async with ModelServer() as model:
            one, three = [await bound_by_slots(Path(name), model, server, count) for count in (1, 3)]
            print(
                f"{SLOTS} slots each, a model of {MODEL_S} s: one worker {one:.2f} asks/s, three {three:.2f}"
            )
            print(f"three finish {three / one:.2f} times as much")
            for backend in ("sqlite", "temporal"):
                alone, rate = await bound_by_engine(
                    Path(name), model, backend=backend, address=server.address
                )
                print(f"{backend}: one ask {alone:.1f} ms; 50 at a time, {rate:.1f} asks/s")


if __name__ == "__main__":
    asyncio.run(main())
