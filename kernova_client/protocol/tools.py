"""Tools."""

from typing import Any

from kernova_client.protocol.base import (
    Defined,
    Done,
    Keyed,
    Listing,
    Method,
    Name,
    Page,
    Remove,
    Timeout,
    Value,
)


class Tool(Value, kw_only=True):
    name: str
    description: str
    parameters: dict[str, Any]
    source: str
    app: str | None = None
    requires_approval: bool = False
    idempotent: bool = False
    timeout_ms: int | None = None


class DefineTool(Keyed, kw_only=True):
    name: Name
    description: str = ""
    parameters: dict[str, Any] | None = None
    requires_approval: bool = False
    idempotent: bool = False
    timeout_ms: Timeout | None = None


DEFINE = Method("tool.define", DefineTool, Defined, "admin", "Store a tool, and serve it on this connection.")
LIST = Method("tool.list", Listing, Page[Tool], "admin", "List tools.")
REMOVE = Method("tool.remove", Remove, Done, "admin", "Remove a tool.")
