"""What durable Python costs: CPU for a function of ten steps, beside DBOS on SQLite, and memory for sleeping ones.

    python -m tests.benchmarks.durable [--dbos PYTHON] [--runs 200] [--sleepers 10000]

`PYTHON` is an interpreter that has the `dbos` of `contenders/peers.txt`. Both sync their commits to disk, as they do
by default. Kernova's CPU is that of the daemon and of the client together.
"""

import argparse
import asyncio
import gc
import os
import subprocess
import tempfile
from pathlib import Path

from kernova_client import Kernova
from tests.support.daemons import DaemonProcess
from tests.support.resources import cpu_seconds, resident_mb
from tests.support.waiting import eventually

STEPS = 10
WARM_UP = 50
AT_ONCE = (50, 1)

DBOS = f"""
import asyncio, sys, time
from dbos import DBOS

folder, runs, at_once = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
url = f"sqlite:///{{folder}}/dbos{{at_once}}.db"
DBOS(config={{"name": "bench", "system_database_url": url, "log_level": "ERROR"}})

@DBOS.step()
async def increment(number):
    return number + 1

@DBOS.workflow()
async def count():
    number = 0
    for _ in range({STEPS}):
        number = await increment(number)
    return number

async def many(runs):
    for _ in range(runs // at_once):
        assert set(await asyncio.gather(*(count() for _ in range(at_once)))) == {{{STEPS}}}

async def main():
    DBOS.launch()
    await many({WARM_UP})
    before = time.process_time()
    await many(runs)
    print((time.process_time() - before) * 1000 / runs)
    DBOS.destroy()

asyncio.run(main())
"""


async def increment(number):
    return number + 1


async def count(_input, ctx):
    number = 0
    for _ in range(STEPS):
        number = await ctx.step("increment", increment, number)
    return number


async def sleeper(_input, ctx):
    await ctx.step("increment", increment, 0)
    await ctx.sleep("a day", 86_400_000)


async def cpu_ms(app, pids, runs, at_once):
    async def many(runs):
        for _ in range(runs // at_once):
            ended = await asyncio.gather(*(app.run_workflow("count") for _ in range(at_once)))
            assert {each.output for each in ended} == {STEPS}

    await many(WARM_UP)
    before = [cpu_seconds(pid) for pid in pids]
    await many(runs)
    return [(cpu_seconds(pid) - start) * 1000 / runs for pid, start in zip(pids, before, strict=True)]


async def growth_mb(app, pids, sleepers):
    async def all_sleep():
        return (await app.get_kernel().daemon.status()).runs["waiting"] == sleepers

    gc.collect()
    before = [resident_mb(pid) for pid in pids]
    for started in range(0, sleepers, 50):
        await asyncio.gather(*(app.start_workflow("sleeper") for _ in range(min(50, sleepers - started))))
    await eventually(all_sleep, 120)
    return [resident_mb(pid) - start for pid, start in zip(pids, before, strict=True)]


async def main(dbos, runs, sleepers):
    with tempfile.TemporaryDirectory() as folder:
        daemon = await DaemonProcess(Path(folder, "data")).start()
        pids = [daemon.process.pid, os.getpid()]
        try:
            async with Kernova.create(url=daemon.url, name="bench") as app:
                app.workflow(count)
                app.workflow(sleeper)
                for at_once in AT_ONCE:
                    own = await cpu_ms(app, pids, runs, at_once)
                    line = f"{at_once} at once: {sum(own):.1f} ms of CPU (daemon {own[0]:.1f}, client {own[1]:.1f})"
                    if dbos:
                        theirs = float(
                            subprocess.check_output([dbos, "-c", DBOS, folder, str(runs), str(at_once)])
                        )
                        line += f"; DBOS {theirs:.1f} ms; ratio {sum(own) / theirs:.2f}"
                    print(line)
                if sleepers:
                    grown = await growth_mb(app, pids, sleepers)
                    print(f"{sleepers} sleeping: daemon {grown[0]:+.1f} MB, client {grown[1]:+.1f} MB")
        finally:
            await daemon.stop()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--dbos", metavar="PYTHON")
    parser.add_argument("--runs", type=int, default=200)
    parser.add_argument("--sleepers", type=int, default=10_000)
    asyncio.run(main(**vars(parser.parse_args())))
