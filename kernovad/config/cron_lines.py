"""Cron lines as people type them, for schedules and for the settings that name one."""

import re
from datetime import UTC, datetime

from cronsim import CronSim, CronSimError

_ALIASES = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_DAYS = "sunday monday tuesday wednesday thursday friday saturday".split()  # noqa: SIM905
_MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
# From the last field backwards.
_FIELDS = (
    ("days of the week", 7),
    ("months", 12),
    ("days", 31),
    ("hours", 24),
    ("minutes", 60),
    ("seconds", 60),
)


def normalize(line: str) -> str:
    """The line as cronsim takes it: names as numbers, and no range that runs past the end of the week or year."""
    fields = re.sub(r"\s*,\s*", ",", _ALIASES.get(line.strip().lower(), line)).split()
    if len(fields) >= 5:
        fields[-2:] = _names_to_numbers(fields[-2], _MONTHS, 1), _names_to_numbers(fields[-1], _DAYS, 0)
    return " ".join(fields)


def cron_error(line: str) -> str | None:
    """Why a line cannot be taken, if it cannot."""
    fields = normalize(line).split()
    try:
        if next(CronSim(" ".join(fields), datetime.now(UTC).replace(tzinfo=None)), None) is None:
            return f"The cron line `{line}` names no time that will come."
    except (CronSimError, ValueError) as error:
        return (
            f"`{line}` is not a possible cron line: {str(error).lower()}. "
            "Give minute, hour, day of month, month and day of week, such as `0 9 * * 1-5` or `@hourly`."
        )
    return None


def misleading_step_error(line: str) -> str | None:
    """Why a line such as `*/90 * * * *` would not do what it seems to, if it would not."""
    for field, (unit, period) in zip(reversed(normalize(line).split()), _FIELDS, strict=False):
        if (step := max(map(int, re.findall(r"/(\d{1,9})", field)), default=0)) > period:
            return (
                f"`{line}` would not fire every {step} {unit}, since cron starts to count again after {period}. "
                "For any period, use a trigger on an event such as `schedule.90m`."
            )
    return None


def _names_to_numbers(field: str, names: list[str], first: int) -> str:
    def number(word: re.Match[str]) -> str:
        typed = word[0].lower()
        found = [place for place, name in enumerate(names, first) if name.startswith(typed)]
        return str(found[0]) if found else word[0]

    def unwrapped(span: re.Match[str]) -> str:
        start, end, last = int(span[1]), int(span[2]), first + len(names) - 1
        if start <= end or start > last + (first == 0):
            return span[0]
        return ",".join(map(str, [*range(start, last + 1), *range(first, end + 1)]))

    return re.sub(r"\b(\d{1,2})-(\d{1,2})(?=,|$)", unwrapped, re.sub(r"[A-Za-z]{3,}", number, field))
