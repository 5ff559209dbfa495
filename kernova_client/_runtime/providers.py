"""Handles models that are given as objects. Each is defined as a provider; one written in Python is served here."""

import contextlib
import functools
import hashlib
import inspect
from collections.abc import AsyncIterable, AsyncIterator, Iterator, Mapping
from typing import Any

import msgspec

from kernova_client._functions import call_function
from kernova_client._json import camel_keys
from kernova_client._runtime.registry import Registry
from kernova_client._wire import checked, failure_of
from kernova_client.context import Context
from kernova_client.errors import DaemonUnavailable, HandlerFailed, InvalidParams, ModelError
from kernova_client.mock import MockModel
from kernova_client.protocol import models as rpc
from kernova_client.protocol.apps import Named
from kernova_client.protocol.models import ModelChoice, ProviderReply, ProviderRequest
from kernova_client.providers import HostedModel, Model, ModelProvider, as_reply

_UNNAMED_MODEL = "default"


class Providers:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        self._by_id: dict[str, list[ModelProvider]] = {}
        self._listed_in_settings: list[ModelProvider | HostedModel] = []
        self._models_in_settings: list[ModelProvider | HostedModel] = []

    def reference(self, model: Model | None) -> Any:
        """A model's name for the daemon. If the model is an object, it is defined as a provider first."""
        if isinstance(model, Mapping):
            return camel_keys(model)
        if model is None or isinstance(model, str | ModelChoice):
            return model
        self._define(model)
        if isinstance(model, HostedModel):
            return ModelChoice(provider=self._name(model), model=model.model, max_retries=model.max_retries)
        return self._full_name(model)

    def take_from_settings(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Replace the model objects among the settings of `create` with their names."""
        settings = dict(settings)
        if isinstance(settings.get("providers"), list | tuple):
            self._listed_in_settings = list(settings.pop("providers"))
            for provider in self._listed_in_settings:
                self._name(provider)
        if isinstance(settings.get("models"), Mapping):
            if isinstance(settings["models"].get("default"), MockModel):
                # A test that uses a mock model should download nothing, not even the embedder.
                settings["memory"] = {"embedder": "mock", **settings.get("memory", {})}
            settings["models"] = self._take_models(dict(settings["models"]))
        return settings

    def define_from_settings(self) -> None:
        """Once connected, define what `take_from_settings` took."""
        for provider in self._listed_in_settings:
            self._define(provider, preferred=True)
        for provider in self._models_in_settings:
            self._define(provider)

    def _take_models(self, models: dict[str, Any]) -> dict[str, Any]:
        default = models.get("default")
        if isinstance(default, Mapping | ModelChoice):
            default = checked(msgspec.to_builtins(self.reference(default)), ModelChoice)
            if default.fallbacks is not None:
                models.setdefault("fallbacks", default.fallbacks)
        if isinstance(default, HostedModel | ModelChoice) and default.max_retries is not None:
            models.setdefault("max_retries", default.max_retries)
        if default is not None:
            models["default"] = self._take_model(default)
        if isinstance(models.get("fallbacks"), list | tuple):
            models["fallbacks"] = [self._take_model(model) for model in models["fallbacks"]]
        return models

    def _take_model(self, model: str | ModelChoice | ModelProvider | HostedModel) -> str:
        if isinstance(model, str):
            return model
        if isinstance(model, ModelChoice):
            return "/".join(filter(None, (model.provider, model.model)))
        self._models_in_settings.append(model)
        return self._full_name(model)

    def _name(self, provider: ModelProvider | HostedModel) -> str:
        """The provider's name in this app. It is the same each time that the script runs."""
        if isinstance(provider, HostedModel):
            if not provider.api_key:
                return provider.provider
            return f"{provider.provider}-{hashlib.sha256(provider.api_key.encode()).hexdigest()[:12]}"

        if not isinstance(provider, ModelProvider):
            raise InvalidParams(
                f"{provider!r} is not a model. Give provider/model, or an object with `id` and `complete`.",
                field="model",
            )
        same_id = self._by_id.setdefault(provider.id, [])
        index = next((at for at, known in enumerate(same_id) if known is provider), len(same_id))
        same_id[index : index + 1] = [provider]
        return f"{provider.id}-{index + 1}" if index else provider.id

    def _full_name(self, provider: ModelProvider | HostedModel) -> str:
        return f"{self._name(provider)}/{_default_model(provider)}"

    def _define(self, provider: ModelProvider | HostedModel, *, preferred: bool = False) -> None:
        named = Named("provider", self._name(provider))
        if named in self._registry.defined:
            return
        params = rpc.DefineProvider(
            name=named.name, default_model=_default_model(provider), preferred=preferred
        )
        if not isinstance(provider, HostedModel):
            params.context_size = getattr(provider, "context_size", None)
            params.mock = getattr(provider, "_is_mock", False)
            self._registry.define(rpc.DEFINE, params, named, functools.partial(_serve, provider))
        elif provider.api_key or preferred:
            params.extends, params.api_key = provider.provider, provider.api_key
            self._registry.define(rpc.DEFINE, params, named)


def _default_model(provider: ModelProvider | HostedModel) -> str:
    if isinstance(provider, HostedModel):
        return provider.model
    return getattr(provider, "default_model", None) or _UNNAMED_MODEL


async def _serve(provider: ModelProvider, input: Any, context: Context) -> ProviderReply:
    request = msgspec.convert(input, ProviderRequest)
    try:
        given = await call_function(provider.complete, request)
        if inspect.isgenerator(given):
            given = _iterate_in_thread(given)
        if hasattr(given, "__aiter__"):
            return await _collect(given, request, context)
        reply = as_reply(given)
        reply.text = _valid_text(reply.text)
        return reply
    except ModelError as error:
        # The error is returned as data, because a handler's exception reaches the daemon without its code.
        return ProviderReply(error=failure_of(error))
    except InvalidParams as error:
        raise HandlerFailed(error.message) from None


def _valid_text(text: str) -> str:
    """Half a surrogate pair cannot be sent, so it becomes U+FFFD."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")


async def _iterate_in_thread(pieces: Iterator[Any]) -> AsyncIterator[Any]:
    end = object()
    while (piece := await call_function(next, pieces, end)) is not end:
        yield piece


async def _collect(pieces: AsyncIterable[Any], request: ProviderRequest, context: Context) -> ProviderReply:
    reply, text = ProviderReply(), ""
    async for piece in pieces:
        if not isinstance(piece, str):
            reply = as_reply(piece)
            piece = "" if text else reply.text
        piece = _valid_text(piece)
        if piece and request.stream:
            token = rpc.ProviderToken(call_id=context.call_id, text=piece, offset=len(text))
            with contextlib.suppress(DaemonUnavailable):
                await context._client.connection.send(rpc.TOKEN, token, repeat=False)
        text += piece
    reply.text = text
    return reply
