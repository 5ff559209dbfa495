"""What every transport takes and gives."""

from collections.abc import Callable
from typing import Any, Protocol

from msgspec import Struct

from kernova_client.protocol.base import Value
from kernova_client.protocol.messages import Message
from kernova_client.protocol.runs import Usage

OnText = Callable[[str], None]


class ToolSpec(Struct, frozen=True):
    name: str
    description: str
    parameters: dict[str, Any]


class ModelRequest(Struct, frozen=True, kw_only=True):
    model: str
    """`provider/model`."""
    messages: list[Message]
    tools: list[ToolSpec] = []
    temperature: float | None = None
    max_tokens: int | None = None
    response_schema: dict[str, Any] | None = None


class ModelReply(Value, kw_only=True):
    message: Message
    finish_reason: str | None
    model: str
    usage: Usage


class Transport(Protocol):
    async def complete(self, request: ModelRequest, on_text: OnText | None) -> ModelReply:
        """Make one attempt, streamed if `on_text` is given. `ModelUnavailable` means that another may work."""
