"""The request that every transport takes, and the completion that it returns."""

from collections.abc import Awaitable, Callable
from typing import Any

import msgspec
from msgspec import Struct

from kernova_client.protocol.base import Value, fields_of
from kernova_client.protocol.messages import Message
from kernova_client.protocol.models import GenerationOptions, OfferedTool, ProviderRequest
from kernova_client.protocol.runs import Usage
from kernovad.engine import Effect, StepCall

OnText = Callable[[str], None]

BYTES_PER_TOKEN = 4
_TOKENS_PER_IMAGE = 1000


class ModelRequest(GenerationOptions, kw_only=True):
    model: str
    """`provider/model`."""
    messages: list[Message]
    tools: list[OfferedTool] = []
    response_schema: dict[str, Any] | None = None
    on_reasoning: OnText | None = None
    """Is called with each piece of the model's reasoning, where its server shows them."""
    instructions: str = ""
    """The agent's own part of the system message, for a model too slow to read the whole twice."""
    fallbacks: list[str] | None = None
    max_retries: int | None = None
    """For these two, None means the daemon's setting."""
    needs_attachments: bool = False
    """Send them whatever is known of the model, and fail if it refuses them."""


class Tokens(Struct, frozen=True):
    input: int
    output: int
    cache_read: int = 0
    cache_written: int = 0
    """These two are parts of `input`."""
    reasoning: int = 0
    """A part of `output`."""


class Completion(Struct, frozen=True):
    """The outcome of one attempt, before it is priced."""

    message: Message
    finish_reason: str | None
    tokens: Tokens | None
    """None if the provider did not count them."""
    cost_usd: float | None = None
    """What a provider in a client says that it cost."""
    billed_usd: float | None = None
    """What a server says that it cost. A price in the settings comes first."""


Send = Callable[[ModelRequest, OnText | None], Awaitable[Completion]]


class ModelReply(Value, kw_only=True):
    message: Message
    finish_reason: str | None
    model: str
    """The one that answered, which may be a fallback."""
    usage: Usage


Complete = Callable[[StepCall, ModelRequest], Awaitable[Effect[ModelReply]]]
"""Makes a step's model call: `Models.complete`, or the same by way of middleware."""


def rough_tokens(messages: list[Message], tools: list[OfferedTool]) -> int:
    """An estimate, for where no tokenizer is at hand."""
    contents = [(message.content, message.tool_calls) for message in messages]
    images = sum(len(message.attachments) for message in messages)
    return len(msgspec.json.encode([contents, tools])) // BYTES_PER_TOKEN + images * _TOKENS_PER_IMAGE


def provider_request(request: ModelRequest, *, model: str, stream: bool = False) -> ProviderRequest:
    """A request as code in a client is shown it."""
    return ProviderRequest(
        model=model,
        messages=request.messages,
        tools=request.tools,
        response_schema=request.response_schema,
        stream=stream,
        **fields_of(request, GenerationOptions),
    )
