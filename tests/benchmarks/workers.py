"""What Temporal gives and what it costs.

    python -m tests.benchmarks.workers [--beside CHECKOUT]

First, asks that are bound by the engine: the model answers at once. Then asks that are bound by the workers' slots:
the model takes a fixed time. Another checkout runs the first part of this file, with its own daemon, client and test
support.
"""

import argparse
import asyncio
import contextlib
import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support.daemons import ROOT, DaemonProcess
from tests.support.gateway import gateway_url, new_token
from tests.support.model_server import ModelServer
from tests.support.temporal import TemporalServer, WorkerProcess

SLOTS, MODEL_S, ROUNDS = 4, 2.0, 5
ALONE, IN_CROWD, AT_ONCE = 15, 200, 50


@contextlib.asynccontextmanager
async def fleet(reply, backend, worker_slots):
    """An app on a new daemon, with a Temporal server of its own. Given workers, the daemon makes no call itself."""
    async with contextlib.AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        model = await stack.enter_async_context(ModelServer())
        model.default = reply
        engine = {"engine__model_slots": 0} if worker_slots else {}
        if backend == "temporal":
            address = engine["engine__address"] = stack.enter_context(TemporalServer()).address
        daemon = DaemonProcess(folder / "home")
        stack.push_async_callback(daemon.kill)
        await daemon.start(
            models__default="openai/scripted",
            models__detect_ollama="false",
            providers__openai__base_url=model.url,
            rate_limits__requests_per_minute=0,
            memory__embedder="none",
            gateway__port=0,
            engine__backend=backend,
            **engine,
        )
        app = await stack.enter_async_context(Kernova.create(url=daemon.url))
        await app.agent("assistant", tools=[]).ready()
        url, token = await gateway_url(app, "ws"), await new_token(app, "admin")
        for number, slots in enumerate(worker_slots):
            worker = WorkerProcess(folder / f"worker-{number}", url, token, address)
            await worker.start(f"--slots={slots}", OPENAI_BASE_URL=model.url)
            stack.push_async_callback(worker.kill)
        yield app


async def asks_a_second(app, count, at_once):
    remaining = iter(range(count))

    async def ask_in_turn():
        for _ in remaining:
            assert (await app.ask("go")).answer == "ok"

    started = time.perf_counter()
    await asyncio.gather(*(ask_in_turn() for _ in range(at_once)))
    return count / (time.perf_counter() - started)


async def bound_by_engine(where, backend, worker_slots=()):
    async with fleet("ok", backend, worker_slots) as app:
        await asks_a_second(app, 12, 4)
        alone = statistics.median([1000 / await asks_a_second(app, 1, 1) for _ in range(ALONE)])
        rate = await asks_a_second(app, IN_CROWD, AT_ONCE)
    return {f"{where}: one ask, ms": alone, f"{where}: {AT_ONCE} at a time, asks/s": rate}


async def bound_by_slots(workers):
    async def slowly(_request):
        await asyncio.sleep(MODEL_S)
        return "ok"

    async with fleet(slowly, "temporal", [SLOTS] * workers) as app:
        await asks_a_second(app, workers * SLOTS, workers * SLOTS)
        return await asks_a_second(app, workers * SLOTS * ROUNDS, 36)


async def measure_cost():
    figures = await bound_by_engine("SQLite", "sqlite")
    figures |= await bound_by_engine("Temporal, no worker", "temporal")
    return figures | await bound_by_engine("Temporal, every call on a worker", "temporal", [64])


async def measure_scaling():
    one, three = [await bound_by_slots(workers) for workers in (1, 3)]
    return {
        f"One worker of {SLOTS} slots, a model of {MODEL_S:g} s, asks/s": one,
        "Three such workers, asks/s": three,
        "Three over one": three / one,
    }


def measure_cost_in(checkout):
    command = [checkout / "scripts/python", "-P", __file__, "--json"]
    environ = os.environ | {"PYTHONPATH": str(checkout)}
    return json.loads(subprocess.check_output(command, cwd=checkout, env=environ))


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks.workers", description=__doc__)
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="measure that checkout too")
    parser.add_argument("--json", action="store_true", help="print only the first part, as JSON")
    options = parser.parse_args()
    if options.json:
        print(json.dumps(asyncio.run(measure_cost())))
        return
    if options.beside and not (options.beside / "scripts/python").exists():
        parser.error(f"{options.beside} is not a checkout of Kernova")
    ours = measure_cost_in(ROOT)
    theirs = measure_cost_in(options.beside.resolve()) if options.beside else None
    print(f"{'':<58}{'this':>9}" + (f"{'other':>9}{'ratio':>9}" if theirs else ""))
    for name, figure in ours.items():
        beside = f"{theirs[name]:>9.2f}{figure / theirs[name]:>9.2f}" if theirs else ""
        print(f"{name:<58}{figure:>9.2f}{beside}", flush=True)
    for name, figure in asyncio.run(measure_scaling()).items():
        print(f"{name:<58}{figure:>9.2f}")


if __name__ == "__main__":
    main()
