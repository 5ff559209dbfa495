"""The names of time zones as people type them: `utc`, `europe/paris` or `America/New York`."""

import functools
import zoneinfo


def zone_name(typed: str) -> str:
    """The IANA name that is meant, or else the text as it is."""
    try:
        return zoneinfo.ZoneInfo(typed).key
    except (KeyError, ValueError, OSError):
        return _by_lower_case().get(typed.strip().lower().replace(" ", "_"), typed)


@functools.cache
def _by_lower_case() -> dict[str, str]:
    return {name.lower(): name for name in zoneinfo.available_timezones()}
