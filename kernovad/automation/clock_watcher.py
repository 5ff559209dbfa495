"""Noticing that the clock was set or that the machine slept, and keeping a time that is safe to delete by."""

import asyncio
import logging
from collections.abc import Iterator
from datetime import timedelta

from kernova_client.protocol.daemon import Problem
from kernovad import clock
from kernovad.store import Reader

log = logging.getLogger(__name__)

_INTERVAL_S = 2.0
_JITTER_MS = 2000
# A clock that has moved further than this is taken to be wrong, until it has stayed there for an hour.
_MAX_FORWARD_MS = 60 * 86_400_000
_MAX_BACK_MS = 300_000
_TRUSTED_AFTER_MS = 3_600_000


class ClockWatcher:
    def __init__(self, db: Reader) -> None:
        now = clock.now()
        last_written = db.value("SELECT time FROM events ORDER BY seq DESC LIMIT 1") or now
        self._boot_time: int = last_written - clock.uptime()
        """When the machine started, by the clock as it was last trusted."""
        self._untrusted_since: int | None = None
        # A long absence looks like a clock that is ahead. Retention waits, but nobody needs to be told.
        self._may_be_absence = now - last_written > _MAX_FORWARD_MS

    def trusted_now(self) -> int:
        """The time, or if the clock is far ahead, what the time would be had it not been set."""
        return clock.now() - max(self._error_ms(), 0)

    def problems(self) -> Iterator[Problem]:
        if (error_ms := self._error_ms()) and not self._may_be_absence:
            yield Problem(
                "clock_jumped",
                f"The clock went {'forward' if error_ms > 0 else 'back'} by "
                f"{timedelta(seconds=round(abs(error_ms) / 1000))}.",
                "Check it with `timedatectl`. If it is right, this clears within an hour.",
            )

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()
        with clock.filtered() as readings:
            while True:
                wall, looped, steps = clock.now(), loop.time(), readings.steps
                await asyncio.sleep(_INTERVAL_S)
                # Timers run by the loop's clock, which follows neither a step nor a sleep.
                drift_ms = clock.now() - wall - (loop.time() - looped) * 1000
                if abs(drift_ms) > _JITTER_MS or readings.steps != steps:
                    clock.recheck_timers()
                self._error_ms()

    def _error_ms(self) -> int:
        """How far off the clock seems to be, or 0 if it is trusted."""
        now, uptime = clock.now(), clock.uptime()
        step = now - uptime - self._boot_time
        if not -_MAX_BACK_MS <= step <= _MAX_FORWARD_MS:
            if self._untrusted_since is None:
                self._untrusted_since = uptime
                log.warning(
                    "The clock reads %s, where %s was expected", *map(clock.moment, (now, now - step))
                )
            if uptime - self._untrusted_since < _TRUSTED_AFTER_MS:
                return step
        self._boot_time += step
        self._untrusted_since, self._may_be_absence = None, False
        return 0
