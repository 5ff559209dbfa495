"""A run's own messages, rebuilt from its step records so that they are stored only once."""

import itertools
from collections.abc import Iterable, Mapping, Sequence

from kernova_client.errors import InvalidParams
from kernova_client.protocol.agent_runs import RunMessage
from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.agents.turn import Heard, Turn
from kernovad.engine import StepCall
from kernovad.engine.steps import Record
from kernovad.kinds.ask import AskInput
from kernovad.models import ModelReply
from kernovad.store import dump, load
from kernovad.tools.programs import Attempt, ToolResult

_NO_RESULT = "Error: the run ended before this call gave a result. It may or may not have taken effect."


def opening(ask: AskInput) -> list[Message]:
    return list(ask.messages) or [Message("user", ask.goal)]


def of_turn(call: StepCall, turn: Turn) -> list[Message]:
    """The run's messages so far, as its model is shown them."""
    messages = opening(turn.ask) + _said(turn.heard.get(0))
    for count, each in enumerate(turn.exchanges, 1):
        results = (call.result(key, ToolResult) for key in each.results)
        messages += exchange(call.result(each.reply, ModelReply), results)
        if each.objection:
            # Providers refuse an empty message in a history.
            messages[-1].content = messages[-1].content or "(no answer)"
            messages.append(Message("user", each.objection))
        messages += _said(turn.heard.get(count))
    return messages


def _said(heard: list[Heard] | None) -> list[Message]:
    return [Message("user", each.text) for each in heard or ()]


def without_tools(messages: Sequence[Message]) -> list[Message]:
    """Calls and results as plain text, for a request that offers no tools. Some providers refuse them there."""

    def plain(message: Message) -> Message:
        if message.role == "tool":
            return Message("user", f"[The tool returned]\n{message.content}")
        calls = [f"[Called {call.name} with {call.arguments}]" for call in message.tool_calls]
        return Message("assistant", "\n".join([message.content, *calls]).strip()) if calls else message

    return [plain(message) for message in messages]


def given(conversation: Sequence[RunMessage]) -> list[Message]:
    """A caller's conversation, in which each call must have exactly one result."""
    messages = []
    for at, message in enumerate(conversation):
        calls = [
            ToolCall(call.id or new_id("call"), call.name, _text(call.arguments))
            for call in message.tool_calls
        ]
        answered = [result.id or call.id for call, result in zip(calls, message.tool_results, strict=False)]
        is_paired = len(calls) == len(message.tool_results) and sorted(answered) == sorted(
            {c.id for c in calls}
        )
        if not is_paired or (calls and message.role != "assistant"):
            raise InvalidParams(
                f"messages[{at}]: only an assistant calls tools, and each call needs one of its `toolResults`.",
                field=f"messages[{at}]",
            )
        messages.append(Message(message.role, message.content, calls))
        for id, result in zip(answered, message.tool_results, strict=True):
            messages.append(Message("tool", _text(result.output), tool_call_id=id))
    return messages


def _text(value: object) -> str:
    return value if isinstance(value, str) else dump(value)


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
    """All that a run said and was told, however far it got, less the answers that went to review."""
    results: dict[str, ToolResult] = {}
    for record in records.values():
        if record.key.startswith("tool:") and record.result and record.name.startswith("tool."):
            attempt: Attempt = load(record.result, Attempt)
            if isinstance(attempt, ToolResult):
                results[":".join(record.key.split(":")[:3])] = attempt

    messages: list[Message] = []
    for turn in itertools.count():
        if hearing := records.get(f"hear:{turn}"):
            messages += _said(load(hearing.result, list[Heard]))
        model_call = records.get(f"model:{turn}")
        if model_call is None or model_call.result is None:
            break
        if records.keys() & {f"check:{turn}", f"reflect:{turn}"}:
            continue
        reply = load(model_call.result, ModelReply)
        messages += exchange(
            reply, (results.get(f"tool:{turn}:{n}") for n in range(len(reply.message.tool_calls)))
        )
    return messages
