"""What is read off a daemon, and the rule that says whether it has levelled off."""

import contextlib
import os
import statistics
from dataclasses import dataclass
from pathlib import Path

import apsw

from tests.support.resources import descendants, descriptors, resident_mb, threads

ROWS = "rows in "
# How far the median of a soak's last third may lie above that of its middle third: an amount, plus a share.
# Whatever grows steadily from nothing rises by two thirds between them.
_ALLOWED = {
    "daemon memory, MB": (2, 0),
    "client memory, MB": (2, 0),
    "descriptors": (4, 0),
    "threads": (2, 0),
    "child processes": (2, 0),
    "database, MB": (0.2, 0.1),
    "WAL, MB": (1, 0.1),
    ROWS: (10, 0.3),
}


@dataclass(frozen=True)
class Trend:
    gauge: str
    middle: float
    last: float
    allowed: float

    @property
    def is_level(self):
        return self.last <= self.allowed


def read(daemon):
    """One sample. The client is this process, which serves the handlers all the while."""
    pid, database = daemon.process.pid, daemon.data_dir / "kernova.db"
    sample = {
        "daemon memory, MB": resident_mb(pid),
        "client memory, MB": resident_mb(os.getpid()),
        "descriptors": descriptors(pid),
        "threads": threads(pid),
        "child processes": len(descendants(pid)),
        "database, MB": database.stat().st_size / 1e6,
        "WAL, MB": Path(f"{database}-wal").stat().st_size / 1e6,
    }
    with contextlib.closing(apsw.Connection(str(database), apsw.SQLITE_OPEN_READONLY)) as db:
        db.set_busy_timeout(10_000)
        tables = db.execute("SELECT name FROM pragma_table_list WHERE schema = 'main' AND type != 'virtual'")
        return sample | {
            ROWS + name: db.execute(f"SELECT count(*) FROM {name}").get for (name,) in list(tables)
        }


def trends(samples):
    """The first third is the warm-up. Medians, because retention makes a saw's teeth of most gauges."""
    third = len(samples) // 3
    for gauge in samples[0]:
        middle, last = (
            statistics.median(sample[gauge] for sample in part)
            for part in (samples[third:-third], samples[-third:])
        )
        amount, share = _ALLOWED[ROWS if gauge.startswith(ROWS) else gauge]
        yield Trend(gauge, middle, last, middle * (1 + share) + amount)
