"""Filters on an event's data: dotted paths, each with the value that it must have."""

from collections.abc import Mapping
from typing import Any

ABSENT = object()


def passes(data: Any, filter: Mapping[str, Any]) -> bool:
    return all(_fits(field(data, path), wanted) for path, wanted in filter.items())


def field(data: Any, path: str) -> Any:
    """The value at a path in the data, or else in its `metadata`."""
    value = dig(data, path)
    return dig(data, f"metadata.{path}") if value is ABSENT else value


def dig(value: Any, path: str) -> Any:
    for key in path.split("."):
        if isinstance(value, list) and key.isdecimal() and int(key) < len(value):
            value = value[int(key)]
        elif isinstance(value, dict) and key in value:
            value = value[key]
        else:
            return ABSENT
    return value


def equal(one: object, other: object) -> bool:
    """As JSON has it, where true is not 1."""
    return one == other and isinstance(one, bool) == isinstance(other, bool)


def _fits(value: object, wanted: object) -> bool:
    """A list in a filter also stands for any one of its members."""
    choices = [wanted, *wanted] if isinstance(wanted, list) else [wanted]
    return any(equal(value, each) for each in choices)
