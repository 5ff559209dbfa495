"""How long an ask takes while another client floods the queue.

    python -m tests.benchmarks.task_flood

An ask is two model calls and a tool call, against a model that answers at once. One follows another.
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.benchmarks import instant_model
from tests.benchmarks.contenders import MODEL
from tests.support.daemons import DaemonProcess, script

TASKS, QUIET_ASKS = 20_000, 200

FLOODER = """
import asyncio, sys
from kernova_client import Kernova

async def main(url, tasks, in_flight):
    async with Kernova.create(url=url, name="flood") as app:
        @app.task(concurrency=64)
        async def nothing():
            pass

        async def produce():
            for _ in numbers:
                await app.get_kernel().runs.wait(await app.enqueue("nothing"))

        await app.ready()
        numbers = iter(range(int(tasks)))
        print("begun")
        await asyncio.gather(*(produce() for _ in range(int(in_flight))))

asyncio.run(main(*sys.argv[1:]))
"""


async def report(label, app, is_over):
    times, began = [], time.perf_counter()
    while not is_over(times):
        asked = time.perf_counter()
        assert (await app.ask("What is 2 + 3?")).success
        times.append((time.perf_counter() - asked) * 1000)
    print(
        f"{label}: median {statistics.median(times):.0f} ms, slowest {max(times):.0f} ms, "
        f"of {len(times)} asks in {time.perf_counter() - began:.1f} s",
        flush=True,
    )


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
                await report("No tasks", app, lambda times: len(times) == QUIET_ASKS)
                for in_flight in (64, TASKS):
                    async with script(FLOODER, daemon.url, str(TASKS), str(in_flight)) as flooder:
                        await flooder.stdout.readline()
                        label = f"{TASKS} tasks, {in_flight} in flight"
                        await report(label, app, lambda _: flooder.returncode is not None)
                        assert flooder.returncode == 0
        finally:
            await daemon.stop()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        asyncio.run(main(Path(scratch)))
