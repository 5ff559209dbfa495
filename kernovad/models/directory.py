"""Resolves a model's name, or the lack of one, to a provider and a model."""

import asyncio
import dataclasses
import functools
from collections.abc import Mapping
from typing import TypeVar

from kernova_client.errors import ModelNotConfigured
from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.models import ModelChoice, ModelRef, Provider
from kernovad.config import Settings
from kernovad.config.models import ProviderSettings
from kernovad.definitions import CHANGED, Definition
from kernovad.models import ollama
from kernovad.models.client_providers import PROVIDERS, key_of
from kernovad.models.endpoint import Endpoint
from kernovad.models.endpoints import HOSTED_DEFAULTS, WHERE, Endpoints, canonical
from kernovad.models.local.hub import DEFAULT_CHAT_MODEL
from kernovad.models.local.server import LocalServer
from kernovad.store import Store

T = TypeVar("T")

_OLLAMA_DEFAULT = "llama3.2"


class Directory(Endpoints):
    def __init__(
        self, settings: Settings, environ: Mapping[str, str], store: Store, local: LocalServer
    ) -> None:
        super().__init__(settings, environ)
        self._settings = settings
        self._db = store.reader
        self._local = local
        self._pulled: list[str] = []
        # A turn asks this a dozen times.
        self.defined = functools.lru_cache(maxsize=256)(self._defined)
        store.listen(CHANGED, lambda _named: self.defined.cache_clear())

    async def look_for_ollama(self) -> None:
        """Once, at start-up, so that choosing a model never waits."""
        if self._settings.models.detect_ollama and not (
            self._settings.models.default or self._first_with_key()
        ):
            self._pulled = await asyncio.to_thread(ollama.chat_models, str(self._base_url("ollama")))

    def choose(self, name: ModelRef | None, app: str | None) -> str:
        provider, model = _parts(name)
        if not provider:
            provider, default = _parts(self._settings.models.default or self._detect(app or DEFAULT))
            model = model or default
        if not provider:
            raise ModelNotConfigured(f"The default model names no provider. Write provider/model in {WHERE}.")
        defined = self.defined(provider, app)
        if defined is None:
            provider = canonical(provider)
        model = model or (defined and defined.value.default_model) or self._default_model(provider)
        if defined is None and provider != "local":
            self.endpoint(provider)
        return f"{provider}/{model}"

    def _defined(self, provider: str, app: str | None) -> Definition[Provider] | None:
        """An app's provider replaces the daemon's for that app alone. Other names are open to all apps.

        With no app, any definition of the name will do: the answer only describes, and nothing is called.
        """
        if app is None:
            return next(iter(PROVIDERS.named(self._db, provider)), None)
        return PROVIDERS.find(self._db, app, provider, only_there=self._is_known(provider))

    def extension(self, defined: Definition[Provider]) -> Endpoint:
        """The endpoint of the provider that a definition extends, with the definition's key."""
        provider = canonical(defined.value.extends or "")
        key = key_of(self._db, defined)
        if key is None:
            return self.endpoint(provider)
        return dataclasses.replace(
            self._endpoint(provider, key), key_advice="Check the `api_key` that you passed."
        )

    def _first_with_key(self) -> str | None:
        """A provider that is given a default model in the settings counts too, with or without a key."""
        chosen = (name for name, each in self._providers.items() if each.default_model)
        return next(filter(self._key, HOSTED_DEFAULTS), None) or next(chosen, None)

    def _detect(self, app: str) -> str:
        preferred = (each.name for each in PROVIDERS.all(self._db, app) if each.value.preferred)
        if found := next(preferred, None) or self._first_with_key() or self._settings.models.last_resort:
            return found
        if self._pulled:
            return "ollama"
        if self._settings.env == "production" and not self._local.has(self._default_model("local")):
            raise ModelNotConfigured(
                "No model is chosen, and in production nothing is downloaded unasked. Set models.default in "
                f"kernova.toml, or KERNOVA_MODEL, to provider/model; `local/{DEFAULT_CHAT_MODEL}` allows the download."
            )
        return "local"

    def _default_model(self, provider: str) -> str:
        if configured := self._providers.get(provider, ProviderSettings()).default_model:
            return configured
        if provider == "ollama":
            default = [name for name in self._pulled if name.partition(":")[0] == _OLLAMA_DEFAULT]
            return self._variable("OLLAMA_MODEL") or (default or self._pulled or [_OLLAMA_DEFAULT])[0]
        if model := (HOSTED_DEFAULTS | {"local": DEFAULT_CHAT_MODEL}).get(provider):
            return model
        raise ModelNotConfigured(
            f"`{provider}` is neither a model nor a provider with a default one. Write provider/model in {WHERE}."
        )


def by_model(table: Mapping[str, T]) -> dict[str, T]:
    """A table from the settings, with each provider under the one name that `choose` gives it."""
    parts = ((*_parts(name), value) for name, value in table.items())
    return {f"{canonical(provider)}/{model}": value for provider, model, value in parts}


def _parts(name: ModelRef | None) -> tuple[str, str]:
    """The provider and the model, either of which may be left to the default."""
    if isinstance(name, ModelChoice):
        if name.provider or "/" not in (name.model or ""):
            return name.provider or "", name.model or ""
        name = name.model
    provider, _, model = (name or "").strip().partition("/")
    return provider, model
