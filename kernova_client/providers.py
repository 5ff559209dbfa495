"""Model providers that an app brings: written in Python, or a hosted one with a key of its own."""

import contextlib
import hashlib
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol, cast, runtime_checkable

import msgspec

from kernova_client._functions import call_function, to_json
from kernova_client._wire import failure_of
from kernova_client.context import Context
from kernova_client.errors import DaemonUnavailable, HandlerFailed, InvalidParams, ModelError
from kernova_client.protocol import models as rpc
from kernova_client.protocol.apps import Named
from kernova_client.protocol.models import ModelChoice, ModelRef, ProviderReply, ProviderRequest

if TYPE_CHECKING:
    from kernova_client._app.core import AppCore
    from kernova_client._app.providing import Providing

_UNNAMED_MODEL = "default"


@runtime_checkable
class ModelProvider(Protocol):
    """Serves the models `<id>/...` from this process. It may also have `default_model` and `context_size`."""

    id: str

    def complete(self, request: ProviderRequest, /) -> Any:
        """Give text, a `ProviderReply` or a dictionary of its fields. May be plain or async.

        To stream, be a generator of text, which may end with a reply that holds tool calls or usage.
        Raise `ModelUnavailable` to be retried.
        """


@dataclass(frozen=True)
class HostedModel:
    """A hosted model that carries its own key."""

    provider: str
    model: str
    api_key: str | None = field(repr=False)
    max_retries: int | None


Model = ModelRef | Mapping[str, Any] | ModelProvider | HostedModel
"""Whatever is accepted where a model is."""


def google(
    model_id: str, *, api_key: str | None = None, retry: int | Mapping[str, int] | None = None
) -> HostedModel:
    """A Gemini model. With no key, the daemon reads `GEMINI_API_KEY`, then `GOOGLE_API_KEY`.

    `retry` is a number of retries, or `{"max_retries": n}`.
    """
    if isinstance(retry, Mapping):
        if unknown := retry.keys() - {"max_retries"}:
            raise InvalidParams(f"`retry` takes only max_retries, and not {min(unknown)}.", field="retry")
        retry = retry.get("max_retries")
    return HostedModel("gemini", model_id, api_key, retry)


def model_reference(app: "AppCore", model: Model | None) -> Any:
    """A model as the daemon takes it. One that is an object is defined here."""
    if isinstance(model, HostedModel):
        define(app, model)
        return ModelChoice(provider=name_in(app, model), model=model.model, max_retries=model.max_retries)
    if isinstance(model, Mapping):
        return _camel_keys(model)
    if model is None or isinstance(model, str | ModelChoice):
        return model
    define(app, model)
    return full_name(app, model)


def name_in(app: "AppCore", provider: ModelProvider | HostedModel) -> str:
    """The provider's name in this app. A script that starts again arrives at the same names."""
    if isinstance(provider, HostedModel):
        if not provider.api_key:
            return provider.provider
        return f"{provider.provider}-{hashlib.sha256(provider.api_key.encode()).hexdigest()[:12]}"
    if not isinstance(provider, ModelProvider):
        raise InvalidParams(
            f"{provider!r} is not a model. Give provider/model, or an object with `id` and `complete`.",
            field="model",
        )
    namesakes = cast("Providing", app)._providers.setdefault(provider.id, [])
    place = next((at for at, known in enumerate(namesakes) if known is provider), len(namesakes))
    namesakes[place : place + 1] = [provider]
    return f"{provider.id}-{place + 1}" if place else provider.id


def full_name(app: "AppCore", provider: ModelProvider | HostedModel) -> str:
    return f"{name_in(app, provider)}/{_default_model(provider)}"


def define(app: "AppCore", provider: ModelProvider | HostedModel, *, preferred: bool = False) -> None:
    name = name_in(app, provider)
    named = Named("provider", name)
    if named in app._defined:
        return
    params = rpc.DefineProvider(name=name, default_model=_default_model(provider), preferred=preferred)
    if not isinstance(provider, HostedModel):
        params.context_size = getattr(provider, "context_size", None)
        params.mock = getattr(provider, "_is_mock", False)
        app._define(rpc.DEFINE, params, named, lambda input, context: _serve(provider, input, context))
    elif provider.api_key or preferred:
        params.extends, params.api_key = provider.provider, provider.api_key
        app._define(rpc.DEFINE, params, named)


def as_reply(given: object) -> ProviderReply:
    if isinstance(given, str):
        return ProviderReply(text=given)
    fields = to_json(given)
    if isinstance(fields, dict):
        fields = _camel_keys(fields)
        if isinstance(fields.get("usage"), dict):
            fields["usage"] = _camel_keys(fields["usage"])
    try:
        return msgspec.convert(fields, ProviderReply)
    except msgspec.ValidationError as error:
        raise InvalidParams(f"A reply is text or {{text, tool_calls, usage}}: {error}.") from None


def _default_model(provider: ModelProvider | HostedModel) -> str:
    if isinstance(provider, HostedModel):
        return provider.model
    return getattr(provider, "default_model", None) or _UNNAMED_MODEL


def _camel_keys(fields: Mapping[str, Any]) -> dict[str, Any]:
    def camel(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(word.title() for word in rest)

    return {camel(name): value for name, value in fields.items()}


async def _serve(provider: ModelProvider, input: Any, context: Context) -> ProviderReply:
    request = msgspec.convert(input, ProviderRequest)
    try:
        given = await call_function(provider.complete, request)
        if inspect.isgenerator(given):
            given = _off_the_loop(given)
        return await _collect(given, request, context) if hasattr(given, "__aiter__") else as_reply(given)
    except ModelError as error:
        # As data, because a handler's exception reaches the daemon without its code.
        return ProviderReply(error=failure_of(error))
    except InvalidParams as error:
        raise HandlerFailed(error.message) from None


async def _off_the_loop(pieces: Iterator[Any]) -> AsyncIterator[Any]:
    end = object()
    while (piece := await call_function(next, pieces, end)) is not end:
        yield piece


async def _collect(pieces: AsyncIterable[Any], request: ProviderRequest, context: Context) -> ProviderReply:
    reply, text = ProviderReply(), ""
    async for piece in pieces:
        if not isinstance(piece, str):
            reply = as_reply(piece)
            piece = "" if text else reply.text
        if piece and request.stream:
            token = rpc.ProviderToken(call_id=context.call_id, text=piece, offset=len(text))
            with contextlib.suppress(DaemonUnavailable):
                await context._app._link.send(rpc.TOKEN, token, repeat=False)
        text += piece
    reply.text = text
    return reply
