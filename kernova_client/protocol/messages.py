"""A message of a conversation, in the shape of Chat Completions, and the files attached to it."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import Input, Method, Name, Owned, Value

MAX_ATTACHMENT_BYTES = 20 * 2**20

TOOL_ATTACHMENTS = "$attachments"
"""A tool handler returns files as `{"$attachments": [...], "output": ...}`."""


class Attachment(Input):
    """A file that goes with a message. Give its `data`, or the `id` of one that the same owner has stored."""

    name: Name
    data: bytes = b""
    """Left out where a stored message is listed. `attachment.get` fetches it."""
    media_type: Annotated[str, Meta(pattern=r"^[\w.+-]+/[\w.+-]+( *;[ -~]*)?$", max_length=255)] | None = None
    """By default, it is taken from the content and the name."""
    id: Name | None = None
    size: int | None = None
    """In bytes. The daemon sets it, with `id`."""

    def __post_init__(self) -> None:
        if not isinstance(self.data, bytes | bytearray):
            raise InvalidParams(
                f"The data of the attachment `{self.name}` must be bytes.", field="attachments"
            )
        check_attachment_size(self.name, len(self.data))

    def __repr__(self) -> str:
        return f"Attachment({self.name!r}, {self.size or len(self.data)} bytes, {self.media_type!r})"


Attachments = Annotated[list[Attachment], Meta(max_length=100)]


def check_attachment_size(name: str, size: int) -> None:
    if size > MAX_ATTACHMENT_BYTES:
        raise InvalidParams(
            f"The attachment `{name}` is too large: it has {size:,} bytes, and the limit is "
            f"{MAX_ATTACHMENT_BYTES // 2**20} MiB",
            field="attachments",
        )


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
    attachments: list[Attachment] = []
    """On a user's message or a tool's result."""
    extra: dict[str, Any] = {}
    """The provider's own fields, such as reasoning and signatures, sent back to it unchanged."""
    model: str | None = None
    """Who wrote `extra` and the calls, if there are any. No other model is sent their private fields."""
    status: Literal["running", "awaiting_approval"] | None = None
    """Set on the messages of a turn that has not ended."""


class GetAttachment(Owned):
    id: Name


class AttachmentData(Value):
    data: bytes


GET_ATTACHMENT = Method(
    "attachment.get", GetAttachment, AttachmentData, "user", "Fetch the bytes of a stored attachment."
)
