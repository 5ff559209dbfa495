"""Wall time, in milliseconds since the epoch. Every stored time and deadline comes from here."""

import asyncio
import time
from collections.abc import Callable
from datetime import UTC, datetime

# The loop's own clock stands still while a laptop sleeps, so no alarm trusts it for longer than this.
_RECHECK_S = 30.0

_offset_ms = 0
_alarms: set["Alarm"] = set()

on_jump: list[Callable[[], object]] = []
"""For timers that read the system's clock themselves."""


def now() -> int:
    return time.time_ns() // 1_000_000 + _offset_ms


def from_system(ms: int) -> int:
    """A time from the system's clock, such as a file's, on this one."""
    return ms + _offset_ms


def to_system(ms: int) -> int:
    return ms - _offset_ms


def moment(ms: int) -> datetime:
    return datetime.fromtimestamp(ms / 1000, UTC)


def optional_moment(ms: int | None) -> datetime | None:
    return None if ms is None else moment(ms)


def jump(ms: int) -> None:
    """Move this process's clock, and ring the alarms that it passes. This is how tests set the time."""
    global _offset_ms
    _offset_ms += ms
    for alarm in list(_alarms):
        alarm.recheck()
    for listener in on_jump:
        listener()


class Alarm:
    """Calls back once, at the earliest time that it has been set for."""

    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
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
            self._ring()
        else:
            self.recheck()
