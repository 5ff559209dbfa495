"""The event log."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import (
    Callback,
    Count,
    Done,
    Keyed,
    Listing,
    Method,
    Name,
    Owned,
    Page,
    Params,
    Value,
)


class Event(Value):
    seq: int
    type: str
    timestamp: datetime
    data: Any
    run_id: str | None
    owner: str | None
    caused_by: int | None


class Delivery(Event):
    subscription_id: str


class Publish(Keyed):
    type: Annotated[str, Meta(pattern=r"^[^\s*]+$", max_length=256)]
    data: Any = {}


class Subscribe(Owned, kw_only=True):
    pattern: Name = "*"
    """An admin who subscribes to `approval.*` is taken to answer approvals: those of `app`, if it is given."""
    after: Count | None = None
    subscription_id: Name | None = None


class Subscribed(Value):
    subscription_id: str
    after: int


class Lost(Value):
    subscription_id: str
    message: str


class Unsubscribe(Owned):
    subscription_id: Name


class ListEvents(Listing, kw_only=True):
    pattern: Name = "*"
    after: Count | None = None
    run_id: str | None = None
    newest_first: bool = False


class SetHeartbeat(Params, kw_only=True):
    interval_ms: Annotated[int, Meta(ge=10, le=10**13)]


PUBLISH = Method("event.publish", Publish, Event, "admin", "Append an event of your own type.")
SUBSCRIBE = Method(
    "event.subscribe", Subscribe, Subscribed, "user", "Follow the log, from now or from `after`."
)
UNSUBSCRIBE = Method("event.unsubscribe", Unsubscribe, Done, "user", "End a subscription.")
LIST = Method("event.list", ListEvents, Page[Event], "user", "List events, oldest first.")
HEARTBEAT = Method(
    "daemon.setHeartbeat",
    SetHeartbeat,
    Done,
    "admin",
    "Set the heartbeat's interval while this connection lasts.",
)

EVENT = Callback("event", Delivery, "An event that matches a subscription.")
LOST = Callback("event.lost", Lost, "A subscription has ended, because it fell behind what is retained.")
