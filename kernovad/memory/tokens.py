"""Counting tokens with no tokenizer, since every model has its own."""

import string

from kernova_client.protocol.messages import Message

_LETTERS = (string.ascii_letters + " ").encode()
_ASCII = bytes(range(128))
_PER_MESSAGE = 4
_PER_IMAGE = 1000
_CUT = "\n[Cut to fit the model's context.]"


def count(text: str) -> int:
    """Four letters to a token; a token for each digit or sign; two bytes to a token in other scripts."""
    data = text.encode()
    others = data.translate(None, _LETTERS)
    foreign = len(others.translate(None, _ASCII))
    return (len(data) - len(others) + 3) // 4 + len(others) - foreign // 2


def of_message(message: Message) -> int:
    calls = sum(_PER_MESSAGE + count(call.id + call.name + call.arguments) for call in message.tool_calls)
    return _PER_MESSAGE + count(message.content) + calls + _PER_IMAGE * len(message.attachments)


def clip(text: str, most: int) -> str:
    """The text, or as much of its start as fits, with a note that it was cut."""
    size = count(text)
    if size <= most:
        return text
    room = max(most - count(_CUT), 0)
    while size > room:
        text = text[: len(text) * room // size]
        size = count(text)
    return text + _CUT
