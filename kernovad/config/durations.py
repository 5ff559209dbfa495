"""Durations as people type them: `500ms`, `5m`, `1h30m` or `2 days`."""

import re

_UNITS = {
    1: "ms millisecond milliseconds",
    1000: "s sec secs second seconds",
    60_000: "m min mins minute minutes",
    3_600_000: "h hr hrs hour hours",
    86_400_000: "d day days",
    604_800_000: "w week weeks",
}
_MS_BY_UNIT = {unit: ms for ms, units in _UNITS.items() for unit in units.split()}
_PART = re.compile(r"(\d{1,15}(?:\.\d{1,15})?) *([a-z]+) *")


def duration_ms(text: str) -> int | None:
    """None unless the text is one or more numbers, each with its unit."""
    typed = text.strip().lower()
    parts = _PART.findall(typed)
    if not parts or _PART.sub("", typed) or any(unit not in _MS_BY_UNIT for _, unit in parts):
        return None
    return round(sum(float(number) * _MS_BY_UNIT[unit] for number, unit in parts))
