"""What many triggers and schedules cost to define, and what they add to an ask that has nothing to do with them."""

import asyncio
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support.daemons import DaemonProcess
from tests.support.model_server import ModelServer

COUNTS = (1000, 10_000)
MAX_DEFINE_RATIO, MAX_ASK_RATIO = 12, 1.25
ROUNDS, ASKS = 10, 100


def cpu_s(daemon):
    """To the nanosecond, over all its threads."""
    threads = Path(f"/proc/{daemon.process.pid}/task").iterdir()
    return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9


async def define(app, daemon, count):
    """The seconds, and the daemon's CPU seconds, until it has the rules and has gone quiet."""
    began, cpu = time.perf_counter(), cpu_s(daemon)
    for n in range(count):
        # A third each: a type of its own, a wildcard, and a filter on an event that every ask makes.
        pattern, wanted = [(f"order.{n}", {}), (f"shop.{n}.*", {}), ("intent.completed", {"name": f"a{n}"})][
            n % 3
        ]
        app.trigger(f"t{n}", pattern, goal="Look.", filter=wanted)
        app.schedule(f"s{n}", f"{n % 60} {n % 24} 29 2 *", goal="Report.")
    await app.ready()
    while True:
        ended, before = time.perf_counter(), cpu_s(daemon)
        await asyncio.sleep(0.05)
        if cpu_s(daemon) - before < 0.002:
            return ended - began, before - cpu


async def ask_ms(app, daemon):
    before = cpu_s(daemon)
    for _ in range(ASKS):
        assert (await app.ask("Hello")).success
    return (cpu_s(daemon) - before) * 1000 / ASKS


async def main(folder):
    daemons = {count: DaemonProcess(folder / str(count)) for count in (0, *COUNTS)}
    apps, defined = {}, {}
    async with ModelServer() as model:
        os.environ.update(OPENAI_BASE_URL=model.url, KERNOVA_MODEL="openai/scripted", KERNOVA_EMBEDDER="mock")
        try:
            for count, daemon in daemons.items():
                await daemon.start(rate_limits__requests_per_minute=0)
                apps[count] = await Kernova.create(url=daemon.url, name="bench")
                await ask_ms(apps[count], daemon)
                defined[count] = await define(apps[count], daemon, count)
            costs = [
                [await ask_ms(apps[count], daemons[count]) for count in (0, COUNTS[1])] for _ in range(ROUNDS)
            ]
        finally:
            for count, daemon in daemons.items():
                await (apps[count].close() if count in apps else asyncio.sleep(0))
                await daemon.kill()

    for count in COUNTS:
        print(
            f"{count:,} triggers and as many schedules: {defined[count][0]:.2f} s, {defined[count][1]:.2f} s of CPU"
        )
    define_ratio = defined[COUNTS[1]][0] / defined[COUNTS[0]][0]
    alone, beside = map(statistics.median, zip(*costs, strict=True))
    print(f"Defining: {define_ratio:.1f} times as long (at most {MAX_DEFINE_RATIO})")
    print(
        f"An ask: {alone:.2f} ms of CPU alone, {beside:.2f} beside them: "
        f"{beside / alone:.2f} times (at most {MAX_ASK_RATIO})"
    )
    return define_ratio <= MAX_DEFINE_RATIO and beside / alone <= MAX_ASK_RATIO


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(not asyncio.run(main(Path(scratch))))
