"""When a schedule is due: by a cron line, or at every multiple of a period."""

import re
from datetime import datetime, tzinfo
from typing import Protocol
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from kernova_client.errors import InvalidParams
from kernovad import clock

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_TICK = re.compile(r"schedule\.([1-9][0-9]{0,5})([smhd])")
_UNIT_MS = {"s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000}


class Rhythm(Protocol):
    def after(self, ms: int) -> int | None:
        """The first due time that is later than `ms`."""


class Cron:
    def __init__(self, line: str, timezone: str | None) -> None:
        self._line = _ALIASES.get(line.strip().lower(), line)
        self._zone = _zone(timezone)
        try:
            is_possible = self.after(clock.now()) is not None
        except (CronSimError, ValueError) as error:
            raise InvalidParams(
                f"`{line}` is not a possible cron line: {str(error).lower()}. "
                "Give minute, hour, day of month, month and day of week, such as `0 9 * * 1-5`.",
                field="cron",
            ) from None
        if not is_possible:
            raise InvalidParams(f"The cron line `{line}` names no time that will come.", field="cron")

    def after(self, ms: int) -> int | None:
        times = CronSim(self._line, datetime.fromtimestamp(ms // 1000, self._zone))
        # From inside a repeated hour, cronsim gives a fixed time's first occurrence, which has passed.
        return next((due for time in times if (due := int(time.timestamp()) * 1000) > ms), None)


class Every:
    def __init__(self, period_ms: int) -> None:
        self._period_ms = period_ms

    def after(self, ms: int) -> int:
        return (ms // self._period_ms + 1) * self._period_ms


class Once:
    def after(self, ms: int) -> None:
        return None


def tick_period(event_type: str) -> int | None:
    """The period of an event such as `schedule.5m`."""
    match = _TICK.fullmatch(event_type)
    return int(match[1]) * _UNIT_MS[match[2]] if match else None


def due_times(rhythm: Rhythm, first: int | None, through: float, most: int) -> list[int]:
    times: list[int] = []
    while first is not None and first <= through and len(times) < most:
        times.append(first)
        first = rhythm.after(first)
    return times


def _zone(name: str | None) -> tzinfo:
    try:
        if name is None:
            from tzlocal import get_localzone

            return get_localzone()
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        problem = f"There is no time zone `{name}`." if name else "This machine's time zone is unknown."
        raise InvalidParams(
            f"{problem} Give an IANA name, such as `Europe/Paris`.", field="timezone"
        ) from None
