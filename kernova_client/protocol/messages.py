"""The one shape of a conversation, that of Chat Completions."""

from typing import Any, Literal

from kernova_client.protocol.base import Value


class ToolCall(Value, omit_defaults=True):
    id: str
    name: str
    arguments: str
    """As the model wrote them, which may not be JSON."""
    extra: dict[str, Any] = {}


class Message(Value, omit_defaults=True):
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_calls: list[ToolCall] = []
    tool_call_id: str | None = None
    images: list[str] = []
    """`data:` URLs, on a user's message."""
    extra: dict[str, Any] = {}
    """The provider's own fields, such as reasoning and signatures, sent back to it unchanged."""
