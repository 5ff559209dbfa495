"""Test a value, and take one of two branches. A branch is another step's id, or a list of steps."""

import operator
import re
from collections.abc import Callable
from typing import Any

from msgspec import UNSET, field

from kernova_client.protocol.base import Input, Name
from kernova_client.protocol.workflows import BadReference
from kernovad.events.filters import equal
from kernovad.kinds import preview
from kernovad.store import dump
from kernovad.workflows.visit import StepType, Visit

Branch = Name | list[Any]


class Config(Input):
    value: Any
    equals: Any = UNSET
    not_equals: Any = UNSET
    greater_than: Any = UNSET
    less_than: Any = UNSET
    at_least: Any = UNSET
    at_most: Any = UNSET
    contains: Any = UNSET
    one_of: Any = UNSET
    then: Branch = []
    else_: Branch = field(default_factory=list, name="else")

    def __post_init__(self) -> None:
        if not self.then and not self.else_:
            raise ValueError("It needs a `then` or an `else`")


_NUMBER = re.compile(r"[-+]?\d{1,100}(\.\d{1,100})?")
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def _read(value: Any) -> Any:
    """The number or the boolean that a text spells, since a form gives everything as text."""
    if not isinstance(value, str):
        return value
    if number := _NUMBER.fullmatch(value.strip()):
        return float(value) if number[1] else int(value)
    return _BOOLEANS.get(value.strip().lower(), value)


def _equal(value: Any, other: Any) -> bool:
    """Two texts are compared as they are, so "007" is not "7"."""
    if isinstance(value, str) and isinstance(other, str):
        return value == other
    return equal(_read(value), _read(other))


def _ordered(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def test(value: Any, other: Any) -> bool:
        numbers = [_read(each) for each in (value, other)]
        return (
            compare(*numbers)
            if all(type(each) in (int, float) for each in numbers)
            else compare(value, other)
        )

    return test


def _contains(whole: Any, part: Any) -> bool:
    return any(_equal(each, part) for each in whole) if isinstance(whole, list) else part in whole


_TESTS: dict[str, Callable[[Any, Any], bool]] = {
    "equals": _equal,
    "not_equals": lambda value, other: not _equal(value, other),
    "greater_than": _ordered(operator.gt),
    "less_than": _ordered(operator.lt),
    "at_least": _ordered(operator.ge),
    "at_most": _ordered(operator.le),
    "contains": _contains,
    "one_of": lambda value, choices: _contains(choices, value),
}


async def perform(visit: Visit, config: Config) -> bool:
    value = visit.fill(config.value)
    tests = {name: other for name in _TESTS if (other := getattr(config, name)) is not UNSET}
    is_true = (
        all(_test(name, value, visit.fill(other)) for name, other in tests.items())
        if tests
        else bool(_read(value))
    )
    branch, block = (config.then, visit.node.blocks[0]) if is_true else (config.else_, visit.node.blocks[1])
    if isinstance(branch, str):
        visit.jump = branch
    await visit.run_block(block, visit.scope)
    return is_true


def _test(name: str, value: Any, other: Any) -> bool:
    try:
        return _TESTS[name](value, other)
    except TypeError:
        raise BadReference(
            f"`{name}` cannot compare {preview(dump(value))} with {preview(dump(other))}."
        ) from None


TYPE = StepType(
    Config,
    perform,
    sets_previous=False,
    blocks=lambda config: [
        branch if isinstance(branch, list) else [] for branch in (config.then, config.else_)
    ],
    jumps=lambda config: [branch for branch in (config.then, config.else_) if isinstance(branch, str)],
)
