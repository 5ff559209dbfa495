"""An agent's events as lines of text."""

import json

from kernova_client.protocol import agent_events as events
from kernova_client.protocol.agent_events import AgentEvent

_MAX_CHARS = 200


def format_event(event: AgentEvent) -> str:
    """One line, safe to print: what a model or a tool wrote is cut short, and its control characters escaped."""
    line = f"{event.timestamp.astimezone():%H:%M:%S} #{event.seq} [{event.agent}] {event.type} {event_detail(event)}"
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in line.rstrip(" "))


def event_detail(event: AgentEvent) -> str:
    match event:
        case events.LifecycleEvent():
            return event.status
        case events.ConfigEvent():
            return f"{event.model}, tools: {', '.join(event.tools) or 'none'}"
        case events.TranscriptEvent():
            return f"{event.messages} message{'s' * (event.messages != 1)}: {_preview(event.goal)}"
        case events.LlmCallEvent():
            reply = f"calls {', '.join(event.tool_calls)}" if event.tool_calls else _preview(event.text)
            return f"{event.model}, {event.usage.input_tokens} in, {event.usage.output_tokens} out: {reply}"
        case events.ThoughtEvent() | events.TextEvent() | events.ProgressEvent():
            return _preview(event.text)
        case events.ToolCallEvent():
            return f"{event.tool} {_preview(event.arguments)}" + " (dry run)" * event.dry_run
        case events.ToolResultEvent():
            outcome = (
                f"failed: {_preview(event.error.message)}"
                if event.error
                else f"gave {_preview(event.output)}"
            )
            return f"{event.tool} {outcome}"
        case events.DelegationEvent():
            return f"to {event.member}: {_preview(event.task)}"
        case events.InterruptEvent():
            return f"{event.approval.id}: {_preview(event.approval.message)}"
        case events.ReflectionEvent():
            return f"{event.score:.2f}: {_preview(event.feedback)}"
        case events.NotificationEvent():
            return _preview(event.message)
        case events.OutputEvent():
            return _preview(event.output)
        case events.ErrorEvent():
            return f"{event.error.code}: {_preview(event.error.message)}"
        case events.KillEvent():
            return ""


def _preview(value: object) -> str:
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_CHARS else text[:_MAX_CHARS] + "…"
