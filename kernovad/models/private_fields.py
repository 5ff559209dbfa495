"""A model's own fields, such as reasoning and signatures, go back to that model and to no other."""

import hashlib
import re

from msgspec import structs

from kernova_client.protocol.messages import Message, ToolCall

_PORTABLE_ID = re.compile(r"[A-Za-z0-9_-]{1,40}")
_MISTRAL_ID = re.compile(r"[A-Za-z0-9]{9}")


def signed(message: Message, model: str) -> Message:
    return structs.replace(message, model=model) if message.extra or message.tool_calls else message


def for_model(messages: list[Message], model: str) -> list[Message]:
    """Leave out what other models wrote for themselves, and rename their calls if this one would refuse the ids."""
    if all(message.model in (None, model) for message in messages):
        return messages
    accepted = _MISTRAL_ID if model.startswith("mistral/") else _PORTABLE_ID
    new_ids: dict[str | None, str] = {}

    def portable(message: Message) -> Message:
        if message.tool_call_id in new_ids:
            return structs.replace(message, tool_call_id=new_ids.pop(message.tool_call_id))
        if message.model in (None, model):
            return message
        message = _bare(message)
        for call in message.tool_calls:
            if not accepted.fullmatch(call.id):
                new_ids[call.id] = hashlib.sha256(call.id.encode()).hexdigest()[:9]
                call.id = new_ids[call.id]
        return message

    return list(map(portable, messages))


def without(messages: list[Message]) -> list[Message]:
    return list(map(_bare, messages))


def _bare(message: Message) -> Message:
    calls = [ToolCall(call.id, call.name, call.arguments) for call in message.tool_calls]
    return structs.replace(message, tool_calls=calls, extra={})
