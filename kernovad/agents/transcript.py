"""A run's own messages, rebuilt from its step records so that they are stored only once."""

import itertools
from collections.abc import Iterable, Mapping

from kernova_client.protocol.messages import Message
from kernovad.engine.steps import Record
from kernovad.models import ModelReply
from kernovad.store import load
from kernovad.tools.programs import Attempt, ToolResult

_NO_RESULT = "Error: the run ended before this call gave a result. It may or may not have taken effect."


def exchange(reply: ModelReply, results: Iterable[ToolResult | None]) -> list[Message]:
    """A reply, followed by exactly one result for each of its calls."""
    answers = zip(reply.message.tool_calls, results, strict=True)
    return [
        reply.message,
        *(
            Message("tool", result.text if result else _NO_RESULT, tool_call_id=call.id)
            for call, result in answers
        ),
    ]


def recorded(records: Mapping[str, Record]) -> list[Message]:
    """All that a run said and was told, however far it got."""
    results: dict[str, ToolResult] = {}
    for record in records.values():
        if record.key.startswith("tool:") and record.result and record.name.startswith("tool."):
            attempt: Attempt = load(record.result, Attempt)
            if isinstance(attempt, ToolResult):
                results[":".join(record.key.split(":")[:3])] = attempt

    messages: list[Message] = []
    for turn in itertools.count():
        model_call = records.get(f"model:{turn}")
        if model_call is None or model_call.result is None:
            break
        reply = load(model_call.result, ModelReply)
        messages += exchange(
            reply, (results.get(f"tool:{turn}:{n}") for n in range(len(reply.message.tool_calls)))
        )
    return messages
