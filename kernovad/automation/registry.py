"""What rules can start: each kind of target, the daemon's own schedules, and the actions of watchers."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import msgspec

from kernova_client.protocol.events import Event
from kernova_client.protocol.rules import Target
from kernovad.engine import RunOptions, start
from kernovad.kinds import Program
from kernovad.kinds.files import FileChange
from kernovad.store import Tx

A = TypeVar("A")


class FiringContext(NamedTuple):
    """Why a target is being started."""

    rule: str
    """`schedule`, `trigger` or `watcher`."""
    name: str
    event: Event | None = None
    """The event that a trigger matched."""


Starter = Callable[[Tx, Target, FiringContext, RunOptions], str]


class WatcherAction(NamedTuple):
    kind: str
    existing: bool


class Registry:
    def __init__(self) -> None:
        self.starters: dict[str, Starter] = {}
        self.schedules: dict[str, tuple[str, Target]] = {}
        self.watcher_actions: dict[str, WatcherAction] = {}

    def target(self, kind: str, starter: Starter) -> None:
        self.starters[kind] = starter

    def program(self, program: Program[Any, Any]) -> None:
        """Make a target of a program that takes the target's input as it is."""

        def starter(tx: Tx, target: Target, _firing: FiringContext, options: RunOptions) -> str:
            return start(tx, program, msgspec.convert(target.input, program.input), options)

        self.target(program.kind, starter)

    def schedule(self, name: str, cron: str, program: Program[A, Any], input: A) -> None:
        """Add one of the daemon's own schedules."""
        self.program(program)
        self.schedules[name] = (cron, Target(program.kind, msgspec.to_builtins(input)))

    def watcher_action(self, name: str, program: Program[FileChange, Any], *, existing: bool = False) -> None:
        """Run a program for each changed file; with `existing`, also for those that a new watcher finds."""
        self.program(program)
        self.watcher_actions[name] = WatcherAction(program.kind, existing)
