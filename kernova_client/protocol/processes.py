"""Processes: stateful work that a tool leaves running in its client."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import (
    Count,
    Failure,
    Input,
    Keyed,
    Listing,
    Method,
    Name,
    Owned,
    Page,
    Params,
    Timeout,
    Value,
)
from kernova_client.protocol.messages import Attachment

ProcessStatus = Literal["running", "waiting", "suspended", "completed", "failed", "cancelled"]

HOLD = "process"
"""The `kind` of the handler call in which a client holds a process. Its `name` is the starting tool's."""
USE = "process.tool"
"""The `kind` of a call to one of a process's own tools."""
APPLET = "Web Applet"
"""The `type` of a process that is a Web Applet. No class can have this name."""

WebUrl = Annotated[str, Meta(pattern=r"^https?://\S+$", max_length=8192)]


class Window(Input):
    """What a process shows beside the chat in the browser app. Give one of `url`, `html` and `file`."""

    title: str = ""
    url: WebUrl | None = None
    html: str | None = None
    """A whole page. Its scripts run, but it can load nothing."""
    file: Attachment | None = None
    """A PDF, an image or text. Any other file is offered as a download."""

    def __post_init__(self) -> None:
        if [self.url, self.html, self.file].count(None) != 2:
            raise InvalidParams("A window shows exactly one of `url`, `html` and `file`.", field="window")


class ProcessTool(Input, kw_only=True):
    name: Name
    description: str = ""
    parameters: dict[str, Any] | None = None
    requires_approval: bool = False
    idempotent: bool = False
    timeout_ms: Timeout | None = None


class Snapshot(Input, kw_only=True):
    state: Any = None
    description: str = ""
    tools: list[ProcessTool] = []
    revision: Count = 0
    """The client's own count, handed back with the state."""
    window: Window | None = None


class ProcessInfo(Value, kw_only=True):
    id: str
    """Also the id of its run."""
    type: str
    tool: str
    """The tool that started it, with `arguments`, in the call `callId`."""
    arguments: dict[str, Any]
    call_id: str
    status: ProcessStatus
    """`waiting` means that no client holds it."""
    description: str
    state: Any
    revision: int
    tools: list[str]
    owner: str
    app: str
    thread_id: str | None
    output: Any
    error: Failure | None
    created_at: datetime
    saved_at: datetime
    ended_at: datetime | None
    window: Window | None = None


class StartProcess(Params, kw_only=True):
    type: Name
    tool: Name
    arguments: dict[str, Any] = {}
    snapshot: Snapshot


class ProcessStarted(Value):
    process_id: str


class SaveProcess(Params, kw_only=True):
    snapshot: Snapshot


class Saved(Value):
    proceed: bool
    """False tells the client to stop: the process is suspended, has ended, or is held by another."""


class ProcessExit(Value):
    """The result of a `process` call. One that is not `done` is later restored from its snapshot."""

    done: bool
    output: Any = None


class Use(Value):
    """The input of a `process.tool` call."""

    process_id: str
    tool: str
    arguments: dict[str, Any]


class GetProcess(Owned):
    id: Name


class ChangeProcess(Keyed):
    id: Name


class ListProcesses(Listing, kw_only=True):
    thread_id: Name | None = None
    ended: bool | None = None
    """Only those that have ended, or only those that have not."""


START = Method(
    "process.start", StartProcess, ProcessStarted, "worker", "From inside a tool's call, start its process."
)
SAVE = Method("process.save", SaveProcess, Saved, "worker", "From inside a process, store its snapshot.")
GET = Method("process.get", GetProcess, ProcessInfo, "user", "Show a process with its last snapshot.")
LIST = Method("process.list", ListProcesses, Page[ProcessInfo], "user", "List processes, newest first.")
SUSPEND = Method("process.suspend", ChangeProcess, ProcessInfo, "user", "Stop a process, and keep its state.")
RESUME = Method("process.resume", ChangeProcess, ProcessInfo, "user", "Restore a suspended process.")
KILL = Method("process.kill", ChangeProcess, ProcessInfo, "user", "End a process, unless it has ended.")
