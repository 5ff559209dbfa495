"""Wall time, in milliseconds since the epoch. Every stored time and deadline comes from here."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from time import CLOCK_BOOTTIME, clock_gettime_ns

# The loop's own clock stands still while a laptop sleeps, so no alarm trusts it for longer than this.
_RECHECK_S = 30.0
# A step forward would expire approvals and fire every timer, so a large one is accepted only once it has lasted.
_LARGE_STEP_MS = 60_000
_ACCEPT_STEP_AFTER_MS = 10_000

_offset_ms = 0
_skipped_ms = 0
_alarms: set["Alarm"] = set()

on_jump: list[Callable[[], object]] = []
"""For timers that read the system's clock themselves."""


class StepFilter:
    """Follows the system's clock, except through the first seconds of a large step forward."""

    def __init__(self) -> None:
        self.lag_ms = 0
        """How far the system's clock is ahead of the time that `read` gives."""
        self.steps = 0
        """Counts each time that the system's clock moves away from that time, or the two meet again."""
        self._boot_time = _system_ms() - uptime()
        self._ignoring_since: int | None = None

    def read(self) -> int:
        system, up = _system_ms(), uptime()
        step = system - up - self._boot_time
        if step > _LARGE_STEP_MS and self._ignoring_since is None:
            self._ignoring_since = up
            self.steps += 1
        if self._ignoring_since is not None:
            if step > _LARGE_STEP_MS and up - self._ignoring_since < _ACCEPT_STEP_AFTER_MS:
                self.lag_ms = step
                return system - step
            self._ignoring_since, self.lag_ms = None, 0
            self.steps += 1
        self._boot_time += step
        return system


_filter: StepFilter | None = None


@contextlib.contextmanager
def filtered() -> Iterator[StepFilter]:
    """While this is open, a brief wrong reading of the system's clock has no effect on `now`."""
    global _filter
    opened = _filter = StepFilter()
    try:
        yield opened
    finally:
        _filter = None


def _system_ms() -> int:
    return time.time_ns() // 1_000_000


def uptime() -> int:
    """How long the machine has been up, with the time that it slept."""
    return clock_gettime_ns(CLOCK_BOOTTIME) // 1_000_000


def now() -> int:
    return (_filter.read() if _filter else _system_ms()) + _offset_ms


def monotonic() -> int:
    """For rates. It never goes back; `jump` moves it only forward."""
    return uptime() + _skipped_ms


def from_system(ms: int) -> int:
    """A time from the system's clock, such as a file's, on this one."""
    return ms + _difference()


def to_system(ms: int) -> int:
    return ms - _difference()


def _difference() -> int:
    now()
    return _offset_ms - (_filter.lag_ms if _filter else 0)


def moment(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def optional_moment(ms: int | None) -> datetime | None:
    return None if ms is None else moment(ms)


def jump(ms: int) -> None:
    """Move this process's clock, and fire the alarms that it passes. This is how tests set the time."""
    global _offset_ms, _skipped_ms
    _offset_ms += ms
    _skipped_ms += max(ms, 0)
    recheck_timers()


def recheck_timers() -> None:
    for alarm in list(_alarms):
        alarm.recheck()
    for listener in on_jump:
        listener()


class Alarm:
    """Calls back once, at the earliest time that it has been set for."""

    def __init__(self, callback: Callable[[], object]) -> None:
        self._callback = callback
        self._due: int | None = None
        self._timer: asyncio.TimerHandle | None = None

    def set(self, due: int | None) -> None:
        if due is not None and (self._due is None or due < self._due):
            self._due = due
            _alarms.add(self)
            self.recheck()

    def clear(self) -> None:
        self._due = None
        _alarms.discard(self)
        if self._timer:
            self._timer.cancel()

    def recheck(self) -> None:
        if self._timer:
            self._timer.cancel()
        if self._due is not None:
            delay = min(max(self._due - now(), 0) / 1000, _RECHECK_S)
            self._timer = asyncio.get_running_loop().call_later(delay, self._wake)

    def _wake(self) -> None:
        if self._due is not None and self._due <= now():
            self.clear()
            self._callback()
        else:
            self.recheck()
