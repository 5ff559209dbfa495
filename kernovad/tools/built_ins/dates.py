"""`date-time`."""

import asyncio
from datetime import UTC, datetime, timedelta, tzinfo
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kernova_client.protocol.tools import ToolFailed
from kernovad import clock, timezones
from kernovad.config.zone_names import zone_name
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.source import Call


class DateTime(Arguments):
    """Get the current date and time, or shift an ISO date."""

    timezone: str = ""
    date: str = ""
    add_days: int = 0
    add_hours: float = 0


def _zone(name: str) -> tzinfo:
    try:
        return UTC if name.upper() == "UTC" else ZoneInfo(zone_name(name))
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ToolFailed(f"`{name}` is not a time zone. Use a name such as Europe/Paris.") from None


def _date_time(arguments: DateTime, zone: tzinfo) -> dict[str, Any]:
    try:
        is_now = arguments.date.lower() in ("", "now", "today")
        moment = clock.moment(clock.now()) if is_now else datetime.fromisoformat(arguments.date)
        moment = moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)
        # Days keep the time on the wall across a change of the clocks. Hours are time that passes.
        moment += timedelta(days=arguments.add_days)
        moment = (moment.astimezone(UTC) + timedelta(hours=arguments.add_hours)).astimezone(zone)
    except ValueError:
        raise ToolFailed(f"`{arguments.date}` is not an ISO date, such as 2030-01-31T09:00.") from None
    except OverflowError:
        raise ToolFailed("The date would lie outside the years 1 to 9999.") from None
    return {
        "iso": moment.isoformat(timespec="seconds"),
        "weekday": moment.strftime("%A"),
        "timezone": str(zone),
        "unix": int(moment.timestamp()),
    }


def date_time_tool(zones: timezones.Timezones) -> BuiltIn[DateTime]:
    async def run(call: Call, arguments: DateTime) -> dict[str, Any]:
        if arguments.timezone.lower() in ("", "local"):
            return _date_time(arguments, timezones.zone(zones.name_of(call.run.owner, call.run.guest)))
        return _date_time(arguments, await asyncio.to_thread(_zone, arguments.timezone))

    return BuiltIn("date-time", DateTime, run)
