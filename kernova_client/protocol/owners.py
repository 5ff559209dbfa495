"""An owner's own settings."""

from typing import Annotated

from msgspec import Meta

from kernova_client.protocol.base import Method, Owned, Value


class UpdateOwner(Owned, kw_only=True):
    timezone: Annotated[str, Meta(max_length=100)] | None = None
    """An IANA name, such as `Europe/Oslo`. An empty one goes back to the daemon's."""


class Owner(Value):
    owner: str
    timezone: str
    """The zone in force: the owner's own, or else the daemon's."""


UPDATE = Method("owner.update", UpdateOwner, Owner, "user", "Change an owner's settings, and show them.")
