"""What is read off a daemon, and the rule that says whether it has levelled off."""

import asyncio
import contextlib
import json
import os
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import apsw

from tests.soak import allocations
from tests.support.resources import descendants, descriptors, resident_mb, threads

ROWS = "rows in "
# How far the median of a soak's last third may lie above that of its middle third: an amount, plus a share.
# Whatever grows steadily from nothing rises by two thirds between them.
_ALLOWED = {
    "daemon objects": (4000, 0),
    "daemon heap, kB": (250, 0),
    "client objects": (4000, 0),
    "client heap, kB": (250, 0),
    # Resident sizes swing by megabytes. They catch fragmentation, and memory that is mapped directly.
    "daemon resident, MB": (10, 0),
    "client resident, MB": (10, 0),
    # A second reader comes and goes: two processes, with their pipes.
    "children resident, MB": (70, 0),
    "descriptors": (8, 0),
    "threads": (2, 0),
    "child processes": (4, 0),
}
# Retention keeps the last seconds of work, so these also rise when a busy machine turns quiet and does more.
# Each erasure empties the WAL, which then grows back to the 4.1 MB at which SQLite checkpoints it.
_ALLOWED_AT_ONE_PACE = {"database, MB": (0.3, 0.2), "WAL, MB": (4.2, 0.1), ROWS: (10, 0.3)}


class Sample(NamedTuple):
    time: float
    jobs: dict[str, int]
    """How many of each kind have been done."""
    values: dict[str, float]


@dataclass(frozen=True)
class Trend:
    gauge: str
    middle: float
    last: float
    allowed: float

    @property
    def is_level(self):
        return self.last <= self.allowed


def probe_socket(daemon):
    return daemon.data_dir.with_name("probe.sock")


async def _daemon_allocations(daemon, jobs):
    reader, writer = await asyncio.open_unix_connection(probe_socket(daemon))
    with contextlib.closing(writer):
        writer.write(str(jobs).encode())
        return json.loads(await reader.read())


def _resident_mb_if_alive(pid):
    try:
        return resident_mb(pid)
    except (OSError, TypeError):
        return 0


async def of_processes(daemon, jobs=0):
    """The client is this process, which serves the handlers all the while."""
    pid = daemon.process.pid
    live = {"daemon": await _daemon_allocations(daemon, jobs), "client": allocations.live()}
    children = descendants(pid)
    return {
        **{f"{role} {name}": value for role, values in live.items() for name, value in values.items()},
        "daemon resident, MB": resident_mb(pid),
        "client resident, MB": resident_mb(os.getpid()),
        "children resident, MB": sum(map(_resident_mb_if_alive, children)),
        "descriptors": descriptors(pid),
        "threads": threads(pid),
        "child processes": len(children),
    }


def of_storage(daemon):
    database = daemon.data_dir / "kernova.db"
    sizes = {
        "database, MB": database.stat().st_size / 1e6,
        "WAL, MB": Path(f"{database}-wal").stat().st_size / 1e6,
    }
    with contextlib.closing(apsw.Connection(str(database), apsw.SQLITE_OPEN_READONLY)) as db:
        db.set_busy_timeout(10_000)
        tables = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type != 'virtual'")
        return sizes | {
            ROWS + name: db.execute(f"SELECT count(*) FROM {name}").get for (name,) in list(tables)
        }


def _thirds(series):
    """The middle and the last. The first is the warm-up."""
    third = len(series) // 3
    return series[third:-third], series[-third:]


def _speedup(samples):
    """The most that any kind of job sped up. Load slows some kinds far more than others."""

    def pace(part, kind):
        # The extra jobs keep a rare kind's rounding from counting as a change.
        return (part[-1].jobs[kind] - part[0].jobs.get(kind, 0) + 10) / (part[-1].time - part[0].time)

    middle, last = _thirds(samples)
    return max([1, *(pace(last, kind) / pace(middle, kind) for kind in middle[-1].jobs)])


def trends(samples):
    """Medians, because retention makes a saw's teeth of most gauges."""
    for gauge in dict.fromkeys(gauge for sample in samples for gauge in sample.values):
        series = [sample.values[gauge] for sample in samples if gauge in sample.values]
        middle, last = map(statistics.median, _thirds(series))
        if gauge in _ALLOWED:
            (amount, share), speedup = _ALLOWED[gauge], 1
        else:
            amount, share = _ALLOWED_AT_ONE_PACE[ROWS if gauge.startswith(ROWS) else gauge]
            speedup = _speedup(samples)
        yield Trend(gauge, middle, last, middle * speedup * (1 + share) + amount)
