"""The size of a message in tokens, and cutting text to a size."""

from kernova_client.protocol.messages import Message
from kernovad.token_count import count as count

_PER_MESSAGE = 4
_PER_IMAGE = 1000
_CUT = "\n[Cut to fit the model's context.]"


def of_message(message: Message) -> int:
    calls = sum(_PER_MESSAGE + count(call.id + call.name + call.arguments) for call in message.tool_calls)
    return _PER_MESSAGE + count(message.content) + calls + _PER_IMAGE * len(message.attachments)


def clip_middle(text: str, max_tokens: int) -> str:
    """The text, or as much of its start and its end as fits. How a command ended is in the end of its output."""
    if count(text) <= max_tokens:
        return text
    tail = clip(text[::-1], max_tokens // 2).removesuffix(_CUT)[::-1]
    return f"{clip(text, max_tokens - count(tail) - 1)}\n{tail}"


def clip(text: str, max_tokens: int) -> str:
    """The text, or as much of its start as fits, with a note that it was cut."""
    size = count(text)
    if size <= max_tokens:
        return text
    room = max(max_tokens - count(_CUT), 0)
    while size > room:
        text = text[: len(text) * room // size]
        size = count(text)
    return text + _CUT
