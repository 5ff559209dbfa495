"""Tools."""

from typing import Any

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import (
    Defined,
    Defining,
    Done,
    Failure,
    Listing,
    Method,
    Name,
    Page,
    Remove,
    Starting,
    Timeout,
    Value,
)
from kernova_client.protocol.messages import Attachment


class ToolFailed(KernovaError):
    """A built-in, made or MCP tool could not do what it was asked."""

    code = "tool_failed"


class Tool(Value, kw_only=True):
    name: str
    description: str
    parameters: dict[str, Any]
    source: str
    """`client`, `built-in`, `made` or `mcp`."""
    app: str | None = None
    requires_approval: bool = False
    has_approval_rule: bool = False
    approval_timeout_ms: int | None = None
    idempotent: bool = False
    timeout_ms: int | None = None
    opt_in: bool = False
    """Offered only to an agent whose `tools` name or match it."""
    acts_as: str | None = None
    """For a made tool, the built-in whose rights it uses. A policy must allow both."""
    untrusted_server: str | None = None
    """Its MCP server, if the tool needs approval because it may write and that server is not `trusted`."""


class DefineTool(Defining, kw_only=True):
    name: Name
    description: str = ""
    parameters: dict[str, Any] | None = None
    requires_approval: bool = False
    has_approval_rule: bool = False
    """Its client is sent a `check-arguments` call first, and may waive the approval."""
    approval_timeout_ms: Timeout | None = None
    idempotent: bool = False
    timeout_ms: Timeout | None = None


class InvokeTool(Starting, kw_only=True):
    name: Name
    arguments: dict[str, Any] = {}
    dry_run: bool = False


class InvokeResult(Value, kw_only=True):
    success: bool
    output: Any = None
    error: Failure | None = None
    run_id: str
    attachments: list[Attachment] = []


DEFINE = Method("tool.define", DefineTool, Defined, "admin", "Store a tool, and serve it on this connection.")
LIST = Method("tool.list", Listing, Page[Tool], "admin", "List the tools of every source.")
REMOVE = Method("tool.remove", Remove, Done, "admin", "Remove a client's tool, or one that an agent made.")
INVOKE = Method(
    "tool.invoke", InvokeTool, InvokeResult, "worker", "Call a tool as a run, under policy and approval."
)
