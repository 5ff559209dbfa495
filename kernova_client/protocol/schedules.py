"""Schedules."""

from datetime import datetime
from typing import Annotated, Literal

from msgspec import Meta

from kernova_client.protocol.base import (
    Defined,
    Done,
    Keyed,
    Listing,
    Method,
    Milliseconds,
    Name,
    Page,
    Params,
    Remove,
    Timeout,
)
from kernova_client.protocol.rules import DefineRule, Firing, ListFirings, Rule

Misfire = Literal["once", "skip", "all"]
Overlap = Literal["skip", "queue", "allow"]


class DefineSchedule(DefineRule, kw_only=True):
    """With neither `goal` nor `workflow`, it calls the handler of its name, which this connection offers."""

    cron: Name | None = None
    delay_ms: Milliseconds | None = None
    timezone: Name | None = None
    misfire: Misfire = "once"
    overlap: Overlap = "skip"
    idempotent: bool = False
    timeout_ms: Timeout | None = None
    rearm: bool = True
    """Whether defining a one-shot again, after it has fired, makes it fire again."""


class Schedule(Rule, kw_only=True):
    cron: str | None = None
    delay_ms: int | None = None
    timezone: str | None = None
    """None means the daemon's machine's."""
    misfire: Misfire = "once"
    overlap: Overlap = "skip"
    paused: bool = False
    next_at: datetime | None = None
    backoff_until: datetime | None = None
    last: Firing | None = None


class ChangeSchedule(Keyed):
    name: Name


class Preview(Params, kw_only=True):
    cron: Name
    timezone: Name | None = None
    after: Annotated[datetime, Meta(tz=True)] | None = None
    count: Annotated[int, Meta(ge=1, le=1000)] = 5


DEFINE = Method("schedule.define", DefineSchedule, Defined, "admin", "Store a schedule.")
LIST = Method("schedule.list", Listing, Page[Schedule], "admin", "List schedules.")
REMOVE = Method("schedule.remove", Remove, Done, "admin", "Remove a schedule.")
PAUSE = Method("schedule.pause", ChangeSchedule, Schedule, "admin", "Stop a schedule until it is resumed.")
RESUME = Method("schedule.resume", ChangeSchedule, Schedule, "admin", "Resume from the next due time.")
FIRE = Method("schedule.fire", ChangeSchedule, Firing, "admin", "Start a schedule's run now.")
PREVIEW = Method("schedule.preview", Preview, list[datetime], "user", "The next due times of a cron line.")
HISTORY = Method("schedule.history", ListFirings, Page[Firing], "admin", "List firings, newest first.")
