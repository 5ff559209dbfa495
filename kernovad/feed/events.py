"""From the event log's rows to the typed events of a feed."""

from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol import agent_events as typed
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.approvals import Approval
from kernovad import clock
from kernovad.engine import Run, emit_event
from kernovad.kinds import Program
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Tx, load

Fields = dict[str, str]

_TRACE = "agent.trace."


def lifecycle_types(program: Program[Any, Any]) -> dict[str, Fields]:
    """By their type in the log, what the events of a run's start and end become."""
    return {
        f"{program.event}.{program.created}": {"type": "lifecycle", "status": "started"},
        f"{program.event}.retried": {"type": "lifecycle", "status": "retried"},
        f"{program.event}.completed": {"type": "lifecycle", "status": "completed"},
        f"{program.event}.failed": {"type": "error"},
        f"{program.event}.cancelled": {"type": "kill"},
    }


TYPES: dict[str, Fields] = {
    **lifecycle_types(ASK),
    **{
        _TRACE + name: {"type": name}
        for name in ("config", "transcript_init", "thought", "llm_call", "structured_output")
    },
    "approval.requested": {"type": "interrupt"},
    "approval.decided": {"type": "lifecycle", "status": "resumed"},
    "tool.called": {"type": "tool_call"},
    "tool.completed": {"type": "tool_result"},
    "tool.failed": {"type": "tool_result"},
    "run.progress": {"type": "progress"},
    "agent.delegated": {"type": "delegation"},
    "agent.reflected": {"type": "reflection"},
    "notification": {"type": "notification"},
}


def trace(tx: Tx, run: Run, ask: AskInput, type: str, data: dict[str, Any]) -> None:
    """Log a detail of an agent's run, if its request asked for them."""
    if ask.trace:
        emit_event(tx, run, _TRACE + type, data)


def typed_event(
    fields: Fields, data_json: str, seq: int, time: int, run_id: str, agent: str
) -> AgentEvent | None:
    data = load(data_json, dict[str, Any])
    if fields.get("status") == "resumed" and data["status"] == "cancelled":
        return None
    about = {"seq": seq, "agent": agent, "runId": run_id, "timestamp": clock.moment(time)}
    is_approval = fields["type"] == "interrupt" or fields.get("status") == "resumed"
    event: AgentEvent = msgspec.convert(
        ({"approval": data} if is_approval else data) | fields | about, AgentEvent
    )
    return event


def for_user(event: AgentEvent) -> AgentEvent | None:
    """What a `user` token is shown: text, progress, tools' names, the status of approvals, and the run's end."""
    match event:
        case typed.TextEvent() | typed.ProgressEvent() | typed.ErrorEvent() | typed.KillEvent():
            return event
        case typed.ToolCallEvent():
            return structs.replace(event, arguments={})
        case typed.ToolResultEvent():
            error = event.error and structs.replace(event.error, message="The call failed.", data={})
            return structs.replace(event, output=None, error=error)
        case typed.InterruptEvent() | typed.LifecycleEvent():
            return structs.replace(event, approval=event.approval and status_only(event.approval))
    return None


def status_only(approval: Approval) -> Approval:
    return structs.replace(
        approval, arguments={}, requested_arguments={}, message="", decision_reason=None, decided_by=None
    )
