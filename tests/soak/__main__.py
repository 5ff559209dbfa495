"""A mixed load on one daemon, with short retention. It fails unless everything that it measures levels off.

    python -m tests.soak [--minutes 20] [--retention-s 20] [--pace 1] [--samples FILE]

`--retention-s 0` keeps every run and event, and so shows it failing.
"""

import argparse
import asyncio
import collections
import json
import logging
import os
import sys
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.soak import gauges, load
from tests.support.daemons import DaemonProcess
from tests.support.model_server import ModelServer
from tests.support.resources import cpu_seconds

_SAMPLES = 240
_JOB_LIMIT_S = 60
# What rules start has no caller to check it.
_EXPECTED_EVENTS = ("schedule.fired", "trigger.fired", "watcher.fired", "channel.message.hook")


async def repeat(job, mix, period_s, end, done):
    """A job that is late is not made up for, so a stall of the machine is followed by no burst."""
    while (start := time.monotonic()) < end:
        async with asyncio.timeout(_JOB_LIMIT_S):
            await job(mix, done[job.__name__])
        done[job.__name__] += 1
        await asyncio.sleep(min(start + period_s, end) - time.monotonic())


async def soak(daemon, seconds, pace):
    """Return the samples, how often each job was done, and the events that were seen."""
    samples, done = [], collections.Counter()
    async with Kernova.create(url=daemon.url, name="soak") as app:
        mix = load.Load(daemon, app)
        await mix.define()
        end = time.monotonic() + seconds
        async with asyncio.TaskGroup() as group:
            for job, period_s in load.JOBS.items():
                group.create_task(repeat(job, mix, period_s / pace, end, done))
            while time.monotonic() < end or len(samples) < 3:
                samples.append(gauges.read(daemon))
                await asyncio.sleep(max(seconds / _SAMPLES, 1))
    return samples, done, mix.seen


def report(trends):
    print(f"{'':28}{'middle third':>14}{'last third':>14}{'allowed':>14}")
    for each in trends:
        if not each.gauge.startswith(gauges.ROWS) or each.last >= 100 or not each.is_level:
            figures = "".join(f"{figure:14.1f}" for figure in (each.middle, each.last, each.allowed))
            print(f"{each.gauge:28}{figures}{'' if each.is_level else '  GROWS'}")


async def main(folder, options):
    daemon, seconds = DaemonProcess(folder / "data"), options.minutes * 60
    async with ModelServer() as model:
        await load.start(daemon, model, options.retention_s)
        try:
            samples, done, seen = await soak(daemon, seconds, options.pace)
            cores = [cpu_seconds(pid) / seconds for pid in (daemon.process.pid, os.getpid())]
        finally:
            await daemon.stop()
            if "Traceback" in daemon.log:
                print(daemon.log)

    if options.samples:
        options.samples.write_text(json.dumps(samples))
    trends = list(gauges.trends(samples))
    print(
        f"{done.total()} jobs and {seen.total()} events: {', '.join(f'{n} {job}' for job, n in done.items())}."
    )
    print(f"The daemon used {cores[0]:.0%} of a core, and the client with the model {cores[1]:.0%}.")
    report(trends)
    faults = [f"{each.gauge} did not level off" for each in trends if not each.is_level]
    faults += [f"no {type} event came" for type in _EXPECTED_EVENTS if not seen[type]]
    faults += [f"the model was sent {violation}" for violation in model.violations]
    faults += ["the daemon logged a traceback"] * ("Traceback" in daemon.log)
    print(f"Failed: {'; '.join(faults)}." if faults else "Passed.")
    return bool(faults)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--minutes", type=float, default=20)
    parser.add_argument("--retention-s", type=int, default=20)
    parser.add_argument("--pace", type=float, default=1, help="2 starts each job twice as often")
    parser.add_argument("--samples", type=Path, help="a JSON file to write every sample to")
    # The load has a task that fails on purpose.
    logging.getLogger("kernova").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(main(Path(scratch), parser.parse_args())))
