"""How long an ask takes while another client floods the queue.

    python -m tests.benchmarks.task_flood

An ask is two model calls and a tool call, against a model that answers at once.
Each task does nothing, and is replaced as soon as it ends.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.benchmarks import instant_model
from tests.benchmarks.contenders import MODEL
from tests.support.daemons import DaemonProcess, script

IN_FLIGHT, BURST = 64, 20_000
BACK_TO_BACK, APART = ("One ask after another", 300, 0), ("Asks half a second apart", 21, 0.5)
"""A label, a number of asks, and the pause before each."""

FLOODER = """
import asyncio, signal, sys
from kernova_client import Kernova

async def main(url, in_flight):
    async with Kernova.create(url=url, name="flood") as app:
        @app.task(concurrency=64)
        async def nothing():
            pass

        async def produce():
            while not stop.is_set():
                await app.get_kernel().runs.wait(await app.enqueue("nothing"))

        await app.ready()
        stop = asyncio.Event()
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)
        print("begun")
        await asyncio.gather(*(produce() for _ in range(int(in_flight))))

asyncio.run(main(*sys.argv[1:]))
"""


async def median_ms(label, app, asks, pause_s):
    times = []
    for _ in range(asks):
        await asyncio.sleep(pause_s)
        asked = time.perf_counter()
        assert (await app.ask("What is 2 + 3?")).success
        times.append((time.perf_counter() - asked) * 1000)
    median = statistics.median(times)
    print(f"{label}: median {median:.1f} ms, slowest {max(times):.0f} ms", end="", flush=True)
    return median


async def ratio_beside(tasks_in_flight, app, url, label, asks, pause_s):
    """How many times longer an ask takes beside the flood."""
    idle = await median_ms(f"{label}, no tasks", app, asks, pause_s)
    async with script(FLOODER, url, str(tasks_in_flight)) as flooder:
        await flooder.stdout.readline()
        before, began = await finished(app), time.perf_counter()
        busy = await median_ms(f"; {tasks_in_flight} in flight", app, asks, pause_s)
        rate = (await finished(app) - before) / (time.perf_counter() - began)
        print(f"; ratio {busy / idle:.2f}, with {rate:.0f} tasks/s")
        flooder.terminate()
        assert await flooder.wait() == 0
    return busy / idle


async def finished(app):
    return (await app.get_kernel().queue.stats()).completed


async def main(folder):
    async with instant_model.running() as model_url:
        daemon = await DaemonProcess(folder / "data").start(
            models__detect_ollama="false",
            models__default=f"openai/{MODEL}",
            providers__openai__base_url=model_url,
            rate_limits__requests_per_minute=0,
        )
        try:
            async with Kernova.create(url=daemon.url, name="asker") as app:
                await app.tool("add", execute=lambda params: params["a"] + params["b"]).ask("Warm up.")
                ratio = await ratio_beside(IN_FLIGHT, app, daemon.url, *BACK_TO_BACK)
                await ratio_beside(IN_FLIGHT, app, daemon.url, *APART)
                await ratio_beside(BURST, app, daemon.url, *BACK_TO_BACK)
        finally:
            await daemon.stop()
    verdict = "Holds " if ratio <= 2 else "MISSED"
    print(f"{verdict} One after another, beside {IN_FLIGHT} tasks, an ask takes at most twice its idle time")
    return ratio <= 2


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch))))
