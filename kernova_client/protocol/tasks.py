"""The queue."""

from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import (
    Defined,
    Defining,
    Done,
    Listing,
    Method,
    Milliseconds,
    Name,
    Owned,
    Page,
    Remove,
    Starting,
    Timeout,
    Value,
)
from kernova_client.protocol.runs import Run, RunStatus, Started


class Enqueue(Starting, kw_only=True):
    handler: Name
    payload: Any = None
    max_retries: Annotated[int, Meta(ge=0, le=10_000)] = 3
    delay_ms: Milliseconds = 0


class DefineTask(Defining, kw_only=True):
    name: Name
    concurrency: Annotated[int, Meta(ge=1, le=100_000)] | None = None
    timeout_ms: Timeout | None = None
    idempotent: bool = False
    public: bool = False
    """A `user` token may start it."""


class ListTasks(Listing, kw_only=True):
    status: RunStatus | None = None
    handler: Name | None = None


class TaskCounts(Value, kw_only=True):
    pending: int = 0
    running: int = 0
    waiting: int = 0
    completed: int = 0
    failed: int = 0
    cancelled: int = 0


class HandlerStats(TaskCounts, kw_only=True):
    handler: str
    clients: int
    """How many connections serve it now. With none, its tasks wait."""
    concurrency: int | None
    """None if no app defines it."""


class QueueStats(TaskCounts, kw_only=True):
    handlers: list[HandlerStats]


ENQUEUE = Method("task.enqueue", Enqueue, Started, "user", "Add a task to the queue. Its id is a run id.")
DEFINE = Method("task.define", DefineTask, Defined, "admin", "Store a task handler, and serve it here.")
REMOVE = Method("task.remove", Remove, Done, "admin", "Remove a task handler. Its tasks wait for another.")
LIST = Method("task.list", ListTasks, Page[Run], "user", "List tasks, newest first.")
STATS = Method("task.stats", Owned, QueueStats, "user", "Count tasks by status, for each handler.")
