"""The kinds of run. They are declared here so that any package can start one without importing its program."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

A = TypeVar("A")
R = TypeVar("R")

BUILT_IN_APP = "kernova"
"""The app of the daemon's own housekeeping, which lists leave out unless it is asked for."""

SUMMARY_KIND = "thread.summarise"
"""A thread's next turn waits for such a run, so no limit on unattended work makes it wait."""

BUDGET_TOPIC = "a budget for the day"
"""What an unattended run waits on once such a budget is used up."""

REMOVED = "[removed]"
"""What stands in the place of text that has been erased."""

_PREVIEW_CHARS = 500


def preview(text: str, chars: int = _PREVIEW_CHARS) -> str:
    """The start of a text, for an event. The run holds the whole."""
    return text if len(text) <= chars else text[:chars] + "…"


def _nothing(_value: object) -> dict[str, Any]:
    return {}


@dataclass(frozen=True)
class Program(Generic[A, R]):
    """A kind of run. A change to the keys or order of its steps needs a new `version`, bound beside the old."""

    kind: str
    input: type[A]
    output: type[R]
    version: int = 1
    event: str = "run"
    """Its events are `<event>.<created>`, `.completed`, `.failed`, `.cancelled` and `.retried`."""
    created: str = "created"
    describe_input: Callable[[A], dict[str, Any]] = _nothing
    describe_output: Callable[[R], dict[str, Any]] = _nothing
    lane: Callable[[A], str] | None = None
    """The lane of its runs, whoever starts them."""
    works_in_client: bool = False
    """It only calls a handler, so it is never suspected of having crashed the daemon."""
    endless: bool = False
    """It may run for ever, and carries on in its client, so a stop does not wait for it."""
    joins_triggers: bool = False
    """A child that a trigger has already started, on the event that caused this run, is that same run."""
