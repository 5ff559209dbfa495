"""What `agent.run` reports of a run, and of the runs beneath it."""

from datetime import datetime
from typing import Any

from kernova_client.protocol.approvals import Approval
from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.runs import Usage


class _Occurrence(Value, kw_only=True):
    seq: int
    """Only rises, across interruptions and restarts too."""
    agent: str
    run_id: str
    timestamp: datetime

    @property
    def type(self) -> str:
        return str(self.__struct_config__.tag)


class LifecycleEvent(_Occurrence, tag="lifecycle", kw_only=True):
    status: str
    """`started`, `resumed`, `retried` or `completed`."""


class ConfigEvent(_Occurrence, tag="config", kw_only=True):
    model: str
    tools: list[str]


class TranscriptEvent(_Occurrence, tag="transcript_init", kw_only=True):
    messages: int
    goal: str


class LlmCallEvent(_Occurrence, tag="llm_call", kw_only=True):
    model: str
    text: str
    tool_calls: list[str]
    usage: Usage


class ThoughtEvent(_Occurrence, tag="thought", kw_only=True):
    text: str


class ToolCallEvent(_Occurrence, tag="tool_call", kw_only=True):
    tool: str
    call_id: str
    arguments: dict[str, Any]
    dry_run: bool = False


class ToolResultEvent(_Occurrence, tag="tool_result", kw_only=True):
    tool: str
    call_id: str
    output: str | None = None
    error: Failure | None = None


class DelegationEvent(_Occurrence, tag="delegation", kw_only=True):
    member: str
    task: str
    child_run_id: str


class InterruptEvent(_Occurrence, tag="interrupt", kw_only=True):
    approval: Approval


class ReflectionEvent(_Occurrence, tag="reflection", kw_only=True):
    score: float
    feedback: str


class NotificationEvent(_Occurrence, tag="notification", kw_only=True):
    message: str


class OutputEvent(_Occurrence, tag="structured_output", kw_only=True):
    output: Any


class KillEvent(_Occurrence, tag="kill", kw_only=True):
    pass


class ErrorEvent(_Occurrence, tag="error", kw_only=True):
    error: Failure


AgentEvent = (
    LifecycleEvent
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
