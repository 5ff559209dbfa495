"""A mixed load on one daemon, with short retention. It fails unless everything that it measures levels off.

    python -m tests.soak [--minutes 20] [--retention-s 20] [--pace 1] [--samples FILE] [--leak python] [--leak native]

`--retention-s 0` keeps every run and event, and `--leak` plants a leak in the daemon and the client.
Each shows it failing.
"""

import argparse
import asyncio
import collections
import itertools
import json
import logging
import os
import sys
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.soak import allocations, gauges, load
from tests.support.daemons import DaemonProcess
from tests.support.model_server import ModelServer
from tests.support.resources import cpu_seconds
from tests.support.waiting import eventually

_ROUNDS = 60
_MIN_ROUND_S = 8
_STORAGE_EVERY_S = 1.7
# Only to end a soak in which a job hangs. Speed is not under test.
_JOB_LIMIT_S = 240
_TABLES_SHOWN = [gauges.ROWS + table for table in ("runs", "events", "attachments")]
# What rules start has no caller to check it.
_EXPECTED_EVENTS = ("schedule.fired", "trigger.fired", "watcher.fired", "channel.message.hook")


class Soak:
    """Rounds of load. Memory is read between them, since work in flight takes more of it on a slow machine."""

    def __init__(self, mix, pace, leaks, file):
        self.done = collections.Counter()
        self._mix, self._pace, self._file = mix, pace, file
        self._planter = allocations.Planter(leaks)
        self._due = dict.fromkeys(load.JOBS, 0.0)

    async def run(self, seconds):
        end = time.monotonic() + seconds
        for count in itertools.count():
            if time.monotonic() > end and count >= 3:
                return
            await self._round(time.monotonic() + max(seconds / _ROUNDS, _MIN_ROUND_S))
            await eventually(self._mix.is_at_rest, _JOB_LIMIT_S)
            self._planter.catch_up(self.done.total())
            self._record(await gauges.of_processes(self._mix.daemon, self.done.total()))

    async def _round(self, end):
        async with asyncio.TaskGroup() as group:
            for job in load.JOBS:
                group.create_task(self._repeat(job, end))
            while time.monotonic() < end:
                await asyncio.sleep(min(_STORAGE_EVERY_S, end - time.monotonic()))
                self._record(gauges.of_storage(self._mix.daemon))

    async def _repeat(self, job, end):
        """A job that is late is not made up for, so a stall of the machine is followed by no burst."""
        while max(self._due[job], time.monotonic()) < end:
            await asyncio.sleep(self._due[job] - time.monotonic())
            self._due[job] = time.monotonic() + load.JOBS[job] / self._pace
            async with asyncio.timeout(_JOB_LIMIT_S):
                await job(self._mix, self.done[job.__name__])
            self.done[job.__name__] += 1

    def _record(self, values):
        """In a file, where the samples take no memory."""
        sample = gauges.Sample(time.monotonic(), self.done, values)
        print(json.dumps(sample), file=self._file, flush=True)


def report(trends):
    print(f"{'':28}{'middle third':>14}{'last third':>14}{'allowed':>14}")
    for each in trends:
        if each.gauge in _TABLES_SHOWN or not each.gauge.startswith(gauges.ROWS) or not each.is_level:
            figures = "".join(f"{figure:14,.1f}" for figure in (each.middle, each.last, each.allowed))
            print(f"{each.gauge:28}{figures}{'' if each.is_level else '  GROWS'}")


async def main(folder, options):
    daemon, started = DaemonProcess(folder / "data"), time.monotonic()
    samples = options.samples or folder / "samples.jsonl"
    async with ModelServer() as model:
        await load.start(daemon, model, options.retention_s, options.leaks)
        try:
            async with Kernova.create(url=daemon.url, name="soak") as app:
                mix = load.Load(daemon, app)
                await mix.define()
                with samples.open("w") as file:
                    soak = Soak(mix, options.pace, options.leaks, file)
                    await soak.run(options.minutes * 60)
            seconds = time.monotonic() - started
            cores = [cpu_seconds(pid) / seconds for pid in (daemon.process.pid, os.getpid())]
        finally:
            await daemon.stop()
            if "Traceback" in daemon.log:
                print(daemon.log)

    trends = list(
        gauges.trends([gauges.Sample(*json.loads(line)) for line in samples.read_text().splitlines()])
    )
    seen = mix.seen
    print(
        f"{soak.done.total():,} jobs of {len(soak.done)} kinds and {seen.total():,} events, in {seconds:.0f} s."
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
    parser.add_argument("--samples", type=Path, help="a file to write every sample to, as a line of JSON")
    parser.add_argument(
        "--leak",
        dest="leaks",
        action="append",
        default=[],
        choices=allocations.LEAKS,
        help="plant one for each job",
    )
    # The load has a task that fails on purpose.
    logging.getLogger("kernova").setLevel(logging.CRITICAL)
    with tempfile.TemporaryDirectory() as scratch:
        sys.exit(asyncio.run(main(Path(scratch), parser.parse_args())))
