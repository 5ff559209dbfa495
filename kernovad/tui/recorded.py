"""Reads the model's replies and the tools' results from the steps of an agent's run."""

import msgspec

from kernova_client.protocol.base import Failure, Value
from kernova_client.protocol.messages import Message, ToolCall
from kernova_client.protocol.runs import Run, Step, Usage


class Reply(Value):
    message: Message
    model: str
    usage: Usage


_REASONING_FIELDS = ("reasoning_content", "reasoning", "inline_reasoning", "thinking_part")


class Result(Value):
    type: str
    output: object = None
    error: Failure | None = None
    approval_id: str | None = None

    @property
    def held(self) -> bool:
        return self.approval_id is not None


def reply_of(step: Step) -> Reply | None:
    try:
        return msgspec.convert(step.result, Reply)
    except msgspec.ValidationError:
        return None


def result_of(step: Step) -> Result | None:
    try:
        return msgspec.convert(step.result, Result) if step.name.startswith("tool.") else None
    except msgspec.ValidationError:
        return None


def tool_call_of(run: Run, step: Step) -> ToolCall | None:
    """The tool call of a step. `tool:2:0`, and any key with that prefix, is the first call in `model:2`."""
    match step.key.split(":"):
        case ["tool", turn, index, *_] if index.isdigit():
            reply = next((reply_of(each) for each in run.steps if each.key == f"model:{turn}"), None)
            calls = reply.message.tool_calls if reply else []
            return calls[int(index)] if int(index) < len(calls) else None
    return None


def arguments_of(call: ToolCall) -> object:
    try:
        return msgspec.json.decode(call.arguments)
    except (msgspec.DecodeError, RecursionError):
        return call.arguments


def thinking_of(message: Message) -> str:
    thinking = next(filter(None, map(message.extra.get, _REASONING_FIELDS)), None)
    return thinking if isinstance(thinking, str) else ""
