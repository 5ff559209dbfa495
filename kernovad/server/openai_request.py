"""Reading a Chat Completions request as a request to an agent."""

import base64
from typing import Any, Literal

from msgspec import Struct

from kernova_client._json import camel_keys
from kernova_client._wire import checked
from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import Starting
from kernova_client.protocol.messages import Attachment, Message
from kernova_client.protocol.requests import RequestOptions

# The request's own fields say these, and its `type` would mean nothing.
_NOT_PASSED = {*Starting.__struct_fields__, "agent", "model", "thread_id", "type"} - {"priority"}
_THINKING_LEVELS = ("minimal", "low", "medium", "high")
# Many models refuse a request that ends with their own message, so they are asked to go on.
_CONTINUE = (
    "[Continue your last message from exactly where it stops. What you write is appended to it, so begin with a "
    "space or a line break if one is needed. Repeat none of its text, and no action that you have already taken.]"
)


class _ImageUrl(Struct):
    url: str


class _File(Struct):
    file_data: str
    filename: str = "file"


class _Audio(Struct):
    data: str
    format: str


class _Part(Struct):
    type: str
    text: str = ""
    image_url: _ImageUrl | str | None = None
    file: _File | None = None
    input_audio: _Audio | None = None

    def attachment(self) -> Attachment:
        if self.image_url:
            url = self.image_url if isinstance(self.image_url, str) else self.image_url.url
            if not url.startswith("data:"):
                raise InvalidParams(
                    "Send an image as a `data:` URL. The daemon fetches no address for a caller."
                )
            return _decoded("image", url)
        if self.file:
            return _decoded(self.file.filename, self.file.file_data)
        if self.input_audio:
            return _decoded(f"audio.{self.input_audio.format}", self.input_audio.data)
        raise InvalidParams(
            f"A message has a part of the type `{self.type}`. Send text, images, files or audio."
        )


class _ChatMessage(Struct):
    role: Literal["system", "developer", "user", "assistant", "tool"]
    content: str | list[_Part] | None = None

    def message(self) -> Message:
        parts = self.content if isinstance(self.content, list) else [_Part("text", self.content or "")]
        files = [part.attachment() for part in parts if part.type != "text"]
        if files and self.role != "user":
            raise InvalidParams("Only a user's message has images or files.")
        role = "system" if self.role == "developer" else self.role
        return Message(role, "\n".join(part.text for part in parts if part.type == "text"), attachments=files)


class _StreamOptions(Struct):
    include_usage: bool = False


class ChatRequest(Struct):
    """Any option of a request to an agent may stand beside these. Other fields, such as `tools`, are ignored."""

    model: str
    messages: list[_ChatMessage]
    stream: bool | None = None
    stream_options: _StreamOptions | None = None
    max_completion_tokens: int | None = None
    reasoning_effort: str | None = None
    user: str | None = None
    n: Literal[1] | None = None
    response_format: dict[str, Any] | None = None

    def conversation(self) -> tuple[list[Message], Message]:
        """The earlier messages, and the one to answer. Calls to the client's own tools are left out."""
        given = [each.message() for each in self.messages if each.role != "tool"]
        said = [each for each in given if not _is_empty(each)]
        ending = self.messages[-1].role if self.messages else None
        if ending == "user" and not _is_empty(given[-1]):
            return said[:-1], said[-1]
        if ending == "assistant" and any(each.role == "user" for each in said):
            # A reply that was stopped before its first word leaves the user's message to be answered.
            return (said[:-1], said[-1]) if said[-1].role == "user" else (said, Message("user", _CONTINUE))
        raise InvalidParams(
            "`messages` must end with a user's message that has some text, or with a reply to one, to be continued."
        )

    def options(self, body: dict[str, Any]) -> dict[str, Any]:
        """The request's options under their names on the wire, not yet checked."""
        own = {name: body.get(name) for name in RequestOptions.__struct_fields__ if name not in _NOT_PASSED}
        settings = own["model_settings"]
        translated = {
            "max_tokens": self.max_completion_tokens,
            "thinking_level": self.reasoning_effort if self.reasoning_effort in _THINKING_LEVELS else None,
            "output": self._output_schema(),
            # OpenAI's clients expect the text of a reply that was cut off, with `finish_reason` to say so.
            "allow_partial": True if own["allow_partial"] is None else None,
            "model_settings": camel_keys(settings) if isinstance(settings, dict) else None,
        }
        given = [*own.items(), *translated.items()]
        # To llama.cpp and Ollama, and so to their clients, -1 tokens means no limit.
        return camel_keys(
            {
                name: value
                for name, value in given
                if value is not None and (name, value) != ("max_tokens", -1)
            }
        )

    def _output_schema(self) -> object:
        match self.response_format or {"type": "text"}:
            case {"type": "text"}:
                return None
            case {"type": "json_object"}:
                return {"type": "object"}
            case {"type": "json_schema", "json_schema": {"schema": schema}}:
                return schema
        raise InvalidParams(
            "`response_format` must be `text`, `json_object`, or `json_schema` with a `schema`."
        )


def _is_empty(message: Message) -> bool:
    return not (message.content.strip() or message.attachments)


def _decoded(name: str, text: str) -> Attachment:
    """From base64, bare or in a `data:` URL."""
    head, _, data = text.rpartition(",")
    try:
        decoded = base64.b64decode(data, validate=True)
    except ValueError:
        raise InvalidParams(f"The attachment `{name}` is not base64.", field="messages") from None
    media_type = head.removeprefix("data:").partition(";")[0] or None
    return checked({"name": name, "data": decoded, "mediaType": media_type}, Attachment)
