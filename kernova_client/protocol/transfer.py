"""Moving memory from one daemon to another."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.base import Count, Input, Keyed, Listing, Method, Name, Page, Value
from kernova_client.protocol.memory import Content, Importance, LayerName, Tags


class PortableMemory(Input, kw_only=True):
    """One line of an export. Vectors are left out: the daemon that imports it makes its own."""

    id: Name | None = None
    """Where it came from. An import gives it a new one."""
    content: Content
    owner: Name | None = None
    layer: LayerName | None = None
    tags: Tags = []
    importance: Importance | None = None
    importance_at: datetime | None = None
    """When it had that importance. Default: when it was created."""
    source: str | None = None
    shared: bool = False
    thread_id: Name | None = None
    metadata: dict[str, Any] = {}
    created_at: datetime | None = None
    expires_at: datetime | None = None
    archived: bool = False
    summary: Name | None = None
    """The `id` of the later entry that summarises it."""
    repeated_at: datetime | None = None
    pinned: bool = False
    replaced: bool = False

    def __post_init__(self) -> None:
        for moment in (self.importance_at, self.created_at, self.expires_at, self.repeated_at):
            if moment and not 1 < moment.year < 9999:
                raise ValueError("Times must be in the years 2 to 9998")


class IncomingMemory(Input):
    entry: PortableMemory
    copies_before: Count = 0
    """How many entries earlier in the same import have its owner, time and content."""
    summarises: list[Name] = []
    """Ids that earlier calls returned."""


class ImportMemories(Keyed):
    entries: Annotated[list[IncomingMemory], Meta(max_length=1000)]


class Imported(Value):
    ids: list[str | None]
    """For each entry, whether it was added or was there already. None if it has expired."""
    added: int


EXPORT = Method(
    "memory.export",
    Listing,
    Page[PortableMemory],
    "admin",
    "List every owner's entries whole, first stored first.",
)
IMPORT = Method(
    "memory.import", ImportMemories, Imported, "admin", "Store exported entries that are not there yet."
)
