"""What schedules, triggers and watchers share: a target, and a history of firings."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.protocol.base import Failure, Keyed, Listing, Name, Priority, Text, Value
from kernova_client.protocol.runs import RunStatus

FiringOutcome = Literal[
    "fired", "queued", "missed", "overlap", "backoff", "cooldown", "own_event", "chain_limit", "error"
]


class Target(Value):
    """The kind of run that a rule starts, and what that run is given."""

    kind: str
    input: Any


class DefineRule(Keyed, kw_only=True):
    name: Name
    description: str = ""
    goal: Text | None = None
    agent: Name | None = None
    workflow: Name | None = None
    priority: Priority = "medium"
    deliver_to: Annotated[str, Meta(pattern=r"^[^:]+:.+$")] | None = None


class Rule(Value, kw_only=True):
    name: str
    app: str
    owner: str | None = None
    description: str = ""
    target: Target
    priority: int = 0
    deliver_to: str | None = None


class Firing(Value, kw_only=True):
    time: datetime
    outcome: FiringOutcome
    due_at: datetime | None
    """For a schedule, the time that it was due."""
    event_seq: int | None
    """For a trigger or a watcher, the event that it answered."""
    missed: int
    """Due times that passed with no run of their own, counted up to 1,000."""
    run_id: str | None
    status: RunStatus | None
    error: Failure | None


class ListFirings(Listing, kw_only=True):
    name: Name
