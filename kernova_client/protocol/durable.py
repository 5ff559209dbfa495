"""Durable Python: the sleeps and signals of a workflow's function, or of an agent's own code.

When such code only waits, its handler ends with `{"suspended": Suspension}`. The daemon invokes it again once there
is something to go on with, and it is replayed from its records.
"""

from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import (
    Done,
    Failure,
    Input,
    Keyed,
    Method,
    Milliseconds,
    Name,
    Params,
    Value,
)

WORKFLOW_KIND = "workflow"
"""The kind of the handler that serves a workflow's function. It returns `{"output": …}`."""

SUSPENDED = "suspended"


class Wait(Input, kw_only=True):
    key: Annotated[str, Meta(pattern=r"^(sleep|receive):", max_length=2048)]
    """The same each time that the code is replayed."""
    signal: Name | None = None
    """None for a sleep."""
    timeout_ms: Milliseconds | None = None
    """Counted from when this key was first given."""


class Poll(Params, kw_only=True):
    waits: list[Wait] = []
    run_ids: list[Name] = []
    """The child runs that the code is waiting for too."""


class Recorded(Value, omit_defaults=True):
    """How a wait or a step ended."""

    key: str
    """A wait's key, or a step's run id."""
    ended_at: int
    output: Any = None
    error: Failure | None = None


class Polled(Value, kw_only=True):
    ended: Recorded | None = None
    """The wait that was ready first. The others stay open, so one that is given up takes no signal."""
    is_idle: bool = False
    """None of the child runs is at work."""
    due_in_ms: int | None = None


class Records(Value):
    items: list[Recorded]


class Replayed(Params, kw_only=True):
    run_ids: list[Name]


class Suspension(Input):
    """What the code waits for. With neither, it is invoked again at once."""

    waits: list[str] = []
    run_ids: list[str] = []


class Signal(Keyed):
    run_id: Name
    name: Name
    data: Any = True


POLL = Method(
    "handler.poll", Poll, Polled, "worker", "From durable code, start waits, and end the first that is ready."
)
RECORDS = Method(
    "handler.records", Params, Records, "worker", "From durable code, get its ended waits and steps."
)
REPLAYED = Method(
    "handler.replayed", Replayed, Done, "worker", "From durable code, say which steps it has replayed."
)
SIGNAL = Method(
    "run.signal", Signal, Done, "user", "Send a run a signal, which is kept until it is received."
)
