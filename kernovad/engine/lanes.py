"""Counts the slots of each lane, and so decides how many of its runs may start now."""

import resource
import sys
import time
from collections import Counter

from kernovad.config.settings import EngineSettings
from kernovad.engine.lifecycle import BACKGROUND, FOREGROUND, NESTED
from kernovad.store import Tx

# Quick tasks would fill the loop and every commit, and an agent would wait behind them at each of its steps. So
# for a moment after an agent has made a step, each handler's lane starts only so many runs in an interval.
_PACED_FOR_S = 0.25
_PACED_STARTS = 8
PACING_INTERVAL_S = 0.02
_UNPACED = (FOREGROUND, BACKGROUND, NESTED)


class Lanes:
    def __init__(self, settings: EngineSettings) -> None:
        self.ready: set[str] = set()
        """The lanes in which a run may be waiting for a slot."""
        self._capacity = {
            FOREGROUND: min(settings.max_concurrent_runs, _runs_within_descriptor_limit()),
            BACKGROUND: settings.max_background_runs,
            NESTED: sys.maxsize,
        }
        self._used: Counter[str] = Counter()
        self._reserved: Counter[str] = Counter()
        """Slots that the open commit has claimed. If it succeeds, they are in use before the next one opens."""
        self._reserved_in = 0
        self._paced_until = self._interval_end = 0.0
        self._started_in_interval: Counter[str] = Counter()

    def set_capacity(self, lane: str, slots: int) -> None:
        self._capacity[lane] = slots
        if not slots:
            del self._capacity[lane]

    def is_closed(self, lane: str) -> bool:
        return lane not in self._capacity

    def free(self, lane: str) -> int:
        return self._capacity.get(lane, 0) - self._used[lane]

    def allowance(self, lane: str) -> int:
        """How many more runs the pacing lets this lane start in the current interval."""
        if lane in _UNPACED or (now := time.monotonic()) > self._paced_until:
            return sys.maxsize
        if now >= self._interval_end:
            self._interval_end = now + PACING_INTERVAL_S
            self._started_in_interval.clear()
        return _PACED_STARTS - self._started_in_interval[lane]

    def claimable(self, tx: Tx, lane: str) -> int:
        if tx.batch != self._reserved_in:
            self._reserved_in = tx.batch
            self._reserved.clear()
        return max(min(self.free(lane) - self._reserved[lane], self.allowance(lane)), 0)

    def reserve(self, lane: str, count: int) -> None:
        """Call this in the transaction that asked `claimable`."""
        self._reserved[lane] += count
        if time.monotonic() < self._interval_end:
            self._started_in_interval[lane] += count

    def occupy(self, lane: str) -> None:
        self._used[lane] += 1

    def release(self, lane: str) -> None:
        self._used[lane] -= 1
        if not self._used[lane]:
            del self._used[lane]

    def note_agent_step(self) -> None:
        self._paced_until = time.monotonic() + _PACED_FOR_S


def _runs_within_descriptor_limit() -> int:
    """A model call takes a socket. Half of the descriptors are left for clients, children and files."""
    limit, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
    return sys.maxsize if limit == resource.RLIM_INFINITY else max(limit // 2 - 32, 1)
