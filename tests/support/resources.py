"""What a process is using, as /proc tells it."""

import contextlib
import re
import time
from pathlib import Path


def _status(pid, field):
    return int(re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1])


def resident_mb(pid):
    return _status(pid, "VmRSS") * 1024 / 1e6


@contextlib.contextmanager
def memory_cap(pid, mb):
    """Fail if the process ever holds this much more than it does now."""
    before = reset_peak(pid)
    yield
    growth = peak_mb(pid) - before
    assert growth < mb, f"It grew by {growth:.0f} MB"


def reset_peak(pid):
    Path(f"/proc/{pid}/clear_refs").write_text("5")
    return resident_mb(pid)


def peak_mb(pid):
    return _status(pid, "VmHWM") * 1024 / 1e6


def threads(pid):
    return _status(pid, "Threads")


def descriptors(pid):
    return len(list(Path(f"/proc/{pid}/fd").iterdir()))


def cpu_seconds(pid):
    """Of all its threads. This is the clock that clock_getcpuclockid(3) gives; /proc counts only in ticks."""
    return time.clock_gettime(~pid << 3 | 2)


def descendants(pid):
    """Zombies count too."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            parents[int(stat.parent.name)] = int(stat.read_text().rpartition(")")[2].split()[1])
    found = [pid]
    for parent in found:
        found += [child for child in parents if parents[child] == parent]
    return found[1:]
