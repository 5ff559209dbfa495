"""When a schedule is due: by a cron line, or at every multiple of a period."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from datetime import datetime, timedelta, tzinfo
from typing import Protocol
from zoneinfo import ZoneInfo

from cronsim import CronSim

from kernova_client.errors import InvalidParams
from kernovad.config import cron_lines
from kernovad.config.zone_names import zone_name

_TICK = re.compile(r"schedule\.([1-9][0-9]{0,5})([smhd])")
_UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


class Recurrence(Protocol):
    def after(self, ms: int) -> int | None:
        """The first due time that is later than `ms`."""


class Cron:
    def __init__(self, line: str, timezone: str | None) -> None:
        self._line = cron_lines.normalize(line)
        self._zone = _zone(timezone)
        # As in Debian's cron, a fixed time of day comes once when the clocks change. Any other follows the clock.
        self._is_fixed = not any(field.startswith("*") for field in self._line.split()[:-3])
        if fault := cron_lines.cron_error(line):
            raise InvalidParams(fault, field="cron")

    def after(self, ms: int) -> int | None:
        now = datetime.fromtimestamp(ms // 1000, self._zone)
        wall = now.replace(tzinfo=None)
        starts = [(wall, now.fold)]
        # In an hour that will be repeated, a time that has just passed may come again before the next one does.
        if not self._is_fixed and (repeated := now.replace(fold=1).timestamp() - now.timestamp()) > 0:
            change = self._change_between(int(now.timestamp()), int(now.timestamp() + repeated))
            starts.append((self._wall(change) - timedelta(seconds=1), 1))
        firsts = (next((due for due in self._times(*start) if due > ms), None) for start in starts)
        return min(filter(None, firsts), default=None)

    def _times(self, after: datetime, fold: int) -> Iterator[int]:
        """cronsim is given no zone, because it takes every change of the clocks for an hour, on the hour."""
        for wall in CronSim(self._line, after):
            first, second = (int(wall.replace(tzinfo=self._zone, fold=each).timestamp()) for each in (0, 1))
            if first <= second:
                is_repeat = fold and not self._is_fixed and wall - after < timedelta(days=1)
                yield 1000 * (second if is_repeat else first)
            elif self._is_fixed:
                yield 1000 * self._change_between(second, first)

    def _wall(self, second: int) -> datetime:
        return datetime.fromtimestamp(second, self._zone).replace(tzinfo=None)

    def _change_between(self, before: int, after: int) -> int:
        """The second at which the clocks change."""

        def offset(second: int) -> timedelta | None:
            return datetime.fromtimestamp(second, self._zone).utcoffset()

        return before + bisect_left(range(before, after), True, key=lambda at: offset(at) != offset(before))


class Every:
    def __init__(self, period_ms: int) -> None:
        self._period_ms = period_ms

    def after(self, ms: int) -> int:
        return (ms // self._period_ms + 1) * self._period_ms


class Once:
    def after(self, ms: int) -> None:
        return None


def check_steps(line: str | None) -> None:
    """For a line that is new. One that is stored goes on firing as it did."""
    if line and (fault := cron_lines.misleading_step_error(line)):
        raise InvalidParams(fault, field="cron")


def tick_period(event_type: str) -> int | None:
    """The period of an event such as `schedule.5m`."""
    match = _TICK.fullmatch(event_type)
    return int(match[1]) * _UNIT_MS[match[2]] if match else None


def due_times(recurrence: Recurrence, first: int | None, through: float, limit: int) -> list[int]:
    times: list[int] = []
    while first is not None and first <= through and len(times) < limit:
        times.append(first)
        first = recurrence.after(first)
    return times


def _zone(name: str | None) -> tzinfo:
    try:
        if name is None:
            from tzlocal import get_localzone

            return get_localzone()
        return ZoneInfo(zone_name(name))
    except (KeyError, ValueError, OSError):
        problem = f"There is no time zone `{name}`." if name else "This machine's time zone is unknown."
        raise InvalidParams(
            f"{problem} Give an IANA name, such as `Europe/Paris`.", field="timezone"
        ) from None
