"""What the readers of the three wire formats share."""

import abc
from typing import Any, ClassVar

from kernova_client.protocol.base import new_id
from kernova_client.protocol.messages import Message, ToolCall
from kernovad.models.request import Completion, ModelRequest, OnText, Tokens

Json = dict[str, Any]

_MAX_TOKENS = 10**12


class ServerError(Exception):
    """An error that a server sent in place of the rest of its reply. Its argument is the error as it came."""


class ReplyReader(abc.ABC):
    """Folds a stream's events into a reply. A whole reply is treated as a stream of one event.

    An event of the wrong shape raises whatever Python raises for it, and the transport reports that.
    """

    format: ClassVar[str]

    def __init__(self, request: ModelRequest, on_text: OnText | None) -> None:
        self.request = request
        self.size = 0
        """How much content has come, in characters. A keep-alive adds nothing."""
        self.tokens: Tokens | None = None
        self.finish_reason: str | None = None
        self.is_done = False
        """Whether the format's last event has come."""
        self._on_text = on_text
        self._text: list[str] = []

    @abc.abstractmethod
    def add(self, event: Json) -> None: ...

    @abc.abstractmethod
    def completion(self) -> Completion: ...

    def _add_text(self, text: str) -> None:
        self.size += len(as_text(text))
        self._text.append(text)
        if text and self._on_text:
            self._on_text(text)

    def _add_reasoning(self, text: str) -> None:
        self.size += len(as_text(text))
        if text and self.request.on_reasoning:
            self.request.on_reasoning(text)

    def _completion(self, calls: list[ToolCall], extra: Json) -> Completion:
        seen: set[str] = set()
        for call in calls:
            if not call.id or call.id in seen:
                call.id = new_id("call")
            seen.add(call.id)
        message = Message("assistant", "".join(self._text), calls, extra=extra)
        has_counts = self.tokens and (self.tokens.input or self.tokens.output)
        return Completion(message, self.finish_reason, self.tokens if has_counts else None)


def as_text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected text, and got {type(value).__name__}")
    return value


def token_count(table: Json | None, name: str) -> int:
    if not table or name not in table:
        return 0
    number = max(int(table[name] or 0), 0)
    if number > _MAX_TOKENS:
        raise ValueError(f"`{name}` is beyond any real count")
    return number
