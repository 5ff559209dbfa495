"""Workarounds for tool use: names that servers reject, and calls that a model writes as text."""

import functools
import hashlib
import re
from typing import Any

import msgspec
from msgspec import structs

from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.models.request import Completion, ModelRequest, OnText, Send
from kernovad.store import dump

# What OpenAI, Anthropic and Gemini all accept.
_ACCEPTED = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,62}")
_CALL_OPENING = '{"name"'


class _WrittenCall(msgspec.Struct, forbid_unknown_fields=True):
    name: str
    arguments: dict[str, Any] | str | None = None
    parameters: dict[str, Any] | None = None
    """What Llama models call the arguments."""


async def complete_with_tools(send: Send, request: ModelRequest, on_text: OnText | None) -> Completion:
    names = {wire_name(tool.name): tool.name for tool in request.tools}
    may_write_call = bool(names) and request.response_schema is None
    gate = _CallTextBuffer(on_text) if on_text and may_write_call else None
    completion = await send(_with_wire_names(request), gate.write if gate else on_text)

    message = completion.message
    if may_write_call and not message.tool_calls and (call := _written_call(message.content, names)):
        message.content, message.tool_calls = "", [call]
    elif gate:
        gate.open()
    for call in message.tool_calls:
        call.name = names.get(call.name, call.name)
    return completion


@functools.lru_cache(maxsize=1024)
def wire_name(name: str) -> str:
    """It depends on the name alone, so a thread's history stays right when the tools on offer change."""
    if _ACCEPTED.fullmatch(name):
        return name
    readable = re.sub(r"[^A-Za-z0-9_-]|^(?=[0-9-])", "_", name)[:54]
    return f"{readable}_{hashlib.sha256(name.encode()).hexdigest()[:8]}"


def _with_wire_names(request: ModelRequest) -> ModelRequest:
    def renamed(message: Message) -> Message:
        calls = [structs.replace(call, name=wire_name(call.name)) for call in message.tool_calls]
        return structs.replace(message, tool_calls=calls)

    return structs.replace(
        request,
        messages=[renamed(message) if message.tool_calls else message for message in request.messages],
        tools=[structs.replace(tool, name=wire_name(tool.name)) for tool in request.tools],
    )


def _written_call(text: str, names: dict[str, str]) -> ToolCall | None:
    if not text.lstrip().startswith("{"):
        return None
    try:
        written = msgspec.json.decode(text, type=_WrittenCall)
    except (msgspec.DecodeError, RecursionError):
        return None
    arguments = written.parameters if written.arguments is None else written.arguments
    if arguments is None or wire_name(written.name) not in names:
        return None
    return ToolCall(
        new_id("call"), written.name, arguments if isinstance(arguments, str) else dump(arguments)
    )


class _CallTextBuffer:
    """Holds streamed text back for as long as it may turn out to be a call."""

    def __init__(self, on_text: OnText) -> None:
        self._on_text = on_text
        self._held: list[str] | None = []
        self._opening = ""

    def write(self, text: str) -> None:
        if self._held is None:
            self._on_text(text)
            return
        self._held.append(text)
        self._opening = (self._opening + "".join(text.split()))[: len(_CALL_OPENING)]
        if not _CALL_OPENING.startswith(self._opening):
            self.open()

    def open(self) -> None:
        held, self._held = self._held, None
        if held:
            self._on_text("".join(held))
