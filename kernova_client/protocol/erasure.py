"""Listing, exporting and removing owners."""

from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import Done, Listing, Method, Name, Page, Params, Value


class OwnerSummary(Value):
    owner: str
    memories: int
    documents: int
    threads: int
    runs: int


class ExportOwner(Params):
    owner: Name
    cursor: Annotated[str, Meta(pattern=r"^[0-9]{1,3}(\.[0-9]{1,18}){2}$")] | None = None


class OwnerRecord(Value):
    type: str
    """Such as `memory`, `message` or `run`. An `attachment` or a `file` comes in pieces, each with its `offset`."""
    fields: dict[str, Any]


class RemoveOwner(Params):
    owner: Name


class OwnerRemoved(Done):
    backups: list[str] = []
    """The earlier backups, and the folders that a restore set aside, that still have the owner."""
    kept_workspace: str | None = None
    """The `sandbox_dir` of `default`, if it lies outside the data folder and so was left alone."""


LIST = Method("owner.list", Listing, Page[OwnerSummary], "admin", "List owners, by name.")
EXPORT = Method(
    "owner.export",
    ExportOwner,
    Page[OwnerRecord],
    "admin",
    "Give all that is stored for an owner. A page may be empty before the last.",
)
REMOVE = Method(
    "owner.remove", RemoveOwner, OwnerRemoved, "admin", "Cancel an owner's runs, and erase all that it has."
)
