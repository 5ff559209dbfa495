"""The interface between programs and the engine.

A program is a deterministic coroutine: it does no I/O and reads no clock, so running it again against
its recorded steps takes it back to where it was. Keys come from position, never from order of completion.
"""

import random
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Generic, Protocol, TypeVar

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Failure
from kernovad.engine.runs import Run
from kernovad.kinds import Program
from kernovad.store import Tx

A = TypeVar("A")
R = TypeVar("R")
T = TypeVar("T")


@dataclass(frozen=True)
class Step(Generic[A, R]):
    """Something that a program can do. Its body is bound at start-up. Its arguments are never stored."""

    name: str
    args: type[A]
    result: type[R]


class StepFailed(Exception):
    """A step's recorded failure. If it leaves the program, the run fails, and a retry makes the step again."""

    def __init__(self, key: str, failure: Failure) -> None:
        super().__init__(failure.message)
        self.key = key
        self.failure = failure


class Retry(Exception):
    """Raised by a body to be called again later, with a higher `attempt`. The run waits meanwhile."""

    def __init__(self, error: KernovaError, after_ms: int) -> None:
        super().__init__(error.message)
        self.error = error
        self.after_ms = after_ms


class Wait(Exception):
    """Raised by a body that has had no effect yet, to be called again after `Engine.wake(topic)` or at `due`."""

    def __init__(self, topic: str, due: int) -> None:
        super().__init__(topic)
        self.topic = topic
        self.due = due


def backoff_ms(attempt: int, first_ms: int, max_ms: int) -> int:
    """The wait after a failed attempt: doubling, with jitter, so that runs do not all retry at once."""
    return round(min(first_ms * 2 ** min(attempt - 1, 32), max_ms) * random.uniform(0.5, 1))


class Context(Protocol):
    async def step(self, key: str, step: Step[A, R], args: A) -> R:
        """Make a step, or hand back its record. Raises `StepFailed`.

        Its body begins at once, so runs begin a step in the order in which they reach it.
        """

    async def wait(self, key: str, type: type[R], timeout_ms: int | None = None) -> R | None:
        """Wait for the signal with this key, which may already have been sent. None means a timeout."""

    async def drain(self, key: str, inbox: str, type: type[R]) -> list[R]:
        """Take whatever has been posted to an inbox. Never blocks."""

    async def sleep(self, key: str, ms: int) -> None: ...

    async def child(
        self,
        key: str,
        program: Program[A, R],
        input: A,
        name: str = "",
        *,
        app: str | None = None,
        timeout_ms: int | None = None,
    ) -> R:
        """Start a run, by default in this one's app, and wait for its output.

        Raises `StepFailed` if it fails or is cancelled.
        """

    async def spawn(self, key: str, program: Program[A, R], input: A, name: str = "") -> str:
        """Start a run that may outlive this one, and return its id."""

    async def gather(self, branches: Sequence[Awaitable[R]]) -> list[R]:
        """Run branches together, each to its end, then raise the first failure by position."""


class StepCall(Protocol):
    """What a step's body is handed."""

    run: Run
    key: str
    attempt: int
    """Counts from 1."""

    @property
    def call_id(self) -> str:
        """The run's id and the step's key. It holds across restarts."""

    def result(self, key: str, type: type[T]) -> T:
        """The result of an earlier step of this run."""

    def begun(self, type: type[T]) -> T | None:
        """The note that this attempt left with `begin`, if it was then interrupted."""

    async def begin(self, note: object, *, again: bool = False, idempotent: bool = False) -> None:
        """Commit a note before a side effect. `again` starts the next attempt in place of an interrupted one.

        Unless the effect is `idempotent`, this also waits until the replica, if there is one, has the note.
        """

    def on_begin(self, transaction: Callable[[Tx], object]) -> None:
        """Add to the commit of `begin`."""

    def on_record(self, transaction: Callable[[Tx], object]) -> None:
        """Add to the commit that ends this attempt, whatever its outcome."""

    async def until(self, topic: str, due: int | None = None) -> None:
        """Wait for `Engine.wake(topic)`, or until `due`, holding no slot.

        It may return early, so call it in a loop. If the run parks, the body is later called again from its start.
        """


Effect = Callable[[Tx], R]
"""What a body returns once its I/O is done: the writes that commit together with the step's record."""

Body = Callable[[StepCall, A], Awaitable[Effect[R]]]
