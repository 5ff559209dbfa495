"""A run's feed: the events of a run and of the runs beneath it, in order."""

from datetime import datetime
from typing import Annotated, Any

from msgspec import Meta

from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import Callback, Count, Done, Failure, Keyed, Method, Name, Owned, Value
from kernova_client.protocol.runs import GetRun, Run, Usage


class _Event(Value, kw_only=True):
    seq: int
    """Its position in the feed, which only rises. Give it as `after` to resume."""
    agent: str
    run_id: str
    timestamp: datetime

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class LifecycleEvent(_Event, tag="lifecycle", kw_only=True):
    status: str
    """`started`, `resumed`, `retried` or `completed`."""
    approval: Approval | None = None
    """For `resumed`, the approval that was decided."""


class TextEvent(_Event, tag="text", kw_only=True):
    text: str
    step: str
    """The model call that wrote it; or `answer`, for an answer that was not streamed."""
    offset: int
    """Characters of this step's text that come before it. A second 0 voids the step's earlier text."""
    pieces: list[int] = []
    """On the wire, pieces that were written together come as one event, with their lengths here."""


class ProgressEvent(_Event, tag="progress", kw_only=True):
    text: str
    call_id: str


class ConfigEvent(_Event, tag="config", kw_only=True):
    model: str
    tools: list[str]


class TranscriptEvent(_Event, tag="transcript_init", kw_only=True):
    messages: int
    goal: str


class LlmCallEvent(_Event, tag="llm_call", kw_only=True):
    model: str
    text: str
    tool_calls: list[str]
    usage: Usage


class ThoughtEvent(_Event, tag="thought", kw_only=True):
    text: str


class ToolCallEvent(_Event, tag="tool_call", kw_only=True):
    tool: str
    call_id: str
    arguments: dict[str, Any]
    dry_run: bool = False


class ToolResultEvent(_Event, tag="tool_result", kw_only=True):
    tool: str
    call_id: str
    output: str | None = None
    error: Failure | None = None


class DelegationEvent(_Event, tag="delegation", kw_only=True):
    member: str
    task: str
    child_run_id: str


class InterruptEvent(_Event, tag="interrupt", kw_only=True):
    approval: Approval


class ReflectionEvent(_Event, tag="reflection", kw_only=True):
    score: float
    feedback: str


class NotificationEvent(_Event, tag="notification", kw_only=True):
    message: str


class OutputEvent(_Event, tag="structured_output", kw_only=True):
    output: Any


class KillEvent(_Event, tag="kill", kw_only=True):
    pass


class ErrorEvent(_Event, tag="error", kw_only=True):
    error: Failure


AgentEvent = (
    LifecycleEvent
    | TextEvent
    | ProgressEvent
    | ConfigEvent
    | TranscriptEvent
    | LlmCallEvent
    | ThoughtEvent
    | ToolCallEvent
    | ToolResultEvent
    | DelegationEvent
    | InterruptEvent
    | ReflectionEvent
    | NotificationEvent
    | OutputEvent
    | KillEvent
    | ErrorEvent
)


class Follow(GetRun, kw_only=True):
    after: Count = 0
    """The `seq` of the last event that the caller has."""
    follow_id: Name | None = None
    """Comes back with each event, to tell apart the followers on one connection."""


class Unfollow(Owned, kw_only=True):
    follow_id: Name
    cancel_run_id: Name | None = None
    """Cancel this run too, if `intent.stream` started it and nobody else follows it."""


class RunEvent(Value):
    run_id: str
    """That of the call, which may be an ancestor of the event's own."""
    follow_id: str | None
    event: AgentEvent


class ReportProgress(Keyed, kw_only=True):
    text: Annotated[str, Meta(max_length=10_000)]


FOLLOW = Method(
    "run.follow", Follow, Run, "user", "Send a run's feed as `run.event`, and return when it ends."
)
UNFOLLOW = Method(
    "run.unfollow", Unfollow, Done, "user", "End a follower, whose call then fails as `cancelled`."
)
PROGRESS = Method(
    "run.progress", ReportProgress, Done, "worker", "From inside a handler, add a line to its run's feed."
)
EVENT = Callback("run.event", RunEvent, "An event of a run's feed.")
