"""Models, and the providers that apps define."""

from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import ModelError
from kernova_client.protocol.base import (
    Count,
    Defined,
    Done,
    Failure,
    Input,
    Keyed,
    Listing,
    Method,
    Name,
    Page,
    Params,
    Remove,
    Value,
)
from kernova_client.protocol.messages import Message

ProviderName = Annotated[str, Meta(pattern=r"^[^/\s]+$", max_length=128)]
ThinkingLevel = Literal["minimal", "low", "medium", "high"]
FinishReason = Literal["stop", "length"]


class ModelNotFound(ModelError):
    """The provider has no model of that name."""

    code = "model_not_found"


class ContextTooLong(ModelError):
    """The request does not fit the model's context."""

    code = "context_too_long"


class ReplyTruncated(ModelError):
    """The reply was cut off at a token limit. `data.text` holds what came."""

    code = "reply_truncated"


class ModelRefused(ModelError):
    """The model declined to answer, or its provider's filter stopped the reply."""

    code = "model_refused"


class EmptyReply(ModelError):
    """The model gave neither text nor a tool call, however often it was asked."""

    code = "empty_reply"


class ModelChoice(Input, kw_only=True):
    provider: Name | None = None
    model: Name | None = None
    fallbacks: list[Name] | None = None
    """Models to try when this one is unavailable, in place of `models.fallbacks`."""
    max_retries: Count | None = None


ModelRef = Name | ModelChoice
"""`"provider/model"`, a provider alone for its default model, or the two apart."""


class DefineProvider(Keyed, kw_only=True):
    name: ProviderName
    extends: ProviderName | None = None
    """A provider that the daemon calls itself, with `apiKey`. Without it, this connection serves the calls."""
    api_key: str | None = None
    default_model: Name | None = None
    context_size: Annotated[int, Meta(ge=1, le=10**9)] | None = None
    preferred: bool = False
    """Whether it is its app's default when `models.default` is not set."""
    mock: bool = False


class Provider(Value, kw_only=True):
    name: str
    app: str
    extends: str | None = None
    default_model: str | None = None
    context_size: int | None = None
    preferred: bool = False
    mock: bool = False


class OfferedTool(Value):
    name: str
    description: str
    parameters: dict[str, Any]


class ModelSettings(Input, kw_only=True):
    """Further parameters of a model call. One that the model is known not to take is left out."""

    top_p: Annotated[float, Meta(ge=0, le=1)] | None = None
    stop: str | list[str] | None = None
    seed: Annotated[int, Meta(ge=-(2**63), le=2**63 - 1)] | None = None
    tool_choice: Name | dict[str, Any] | None = None
    """`auto`, `none`, `required` or a tool's name. A forced choice holds until a tool has been called."""
    parallel_tool_calls: bool | None = None
    extra_body: dict[str, Any] | None = None
    """Added to the request's body as it is, in the provider's own format."""


class GenerationOptions(Value, kw_only=True):
    """How a model writes its reply. Each is taken by name from the request, or else from the agent."""

    temperature: float | None = None
    max_tokens: int | None = None
    thinking_level: ThinkingLevel | None = None
    model_settings: ModelSettings | None = None
    allow_partial: bool | None = None


class ProviderRequest(GenerationOptions, kw_only=True):
    """The input of a `provider` handler."""

    model: str
    """Without the provider's name."""
    messages: list[Message]
    tools: list[OfferedTool] = []
    response_schema: dict[str, Any] | None = None
    stream: bool = False


class ProviderCall(Input):
    name: str
    arguments: dict[str, Any] | str = {}
    id: str | None = None


class ProviderUsage(Input):
    input_tokens: Annotated[int, Meta(ge=0, le=10**12)] = 0
    output_tokens: Annotated[int, Meta(ge=0, le=10**12)] = 0
    cost_usd: Annotated[float, Meta(ge=0, le=10**12)] | None = None


class ProviderReply(Input, kw_only=True):
    """The result of a `provider` handler."""

    text: str = ""
    tool_calls: list[ProviderCall] = []
    usage: ProviderUsage | None = None
    finish_reason: str | None = None
    extra: dict[str, Any] = {}
    """Given back, as `Message.extra`, in later requests."""
    error: Failure | None = None
    """In place of a reply. `model_unavailable` is retried."""


class ProviderToken(Params, kw_only=True):
    call_id: str
    text: str
    offset: Count
    """Characters of this reply before `text`."""


DEFINE = Method(
    "provider.define", DefineProvider, Defined, "admin", "Store a provider, and serve it on this connection."
)
LIST = Method("provider.list", Listing, Page[Provider], "admin", "List the providers that apps have defined.")
REMOVE = Method("provider.remove", Remove, Done, "admin", "Remove a provider, with its key.")
TOKEN = Method("provider.token", ProviderToken, Done, "worker", "Stream a piece of a provider's reply.")
