"""Models that are given to `Kernova.create` as objects."""

from collections.abc import Mapping
from typing import Any

import msgspec

from kernova_client import providers
from kernova_client._app.core import AppCore
from kernova_client._link.link import Link
from kernova_client._wire import checked
from kernova_client.mock import MockModel
from kernova_client.protocol.models import ModelChoice
from kernova_client.providers import HostedModel, ModelProvider


class Providing(AppCore):
    def __init__(self, link: Link) -> None:
        super().__init__(link)
        self._providers: dict[str, list[ModelProvider]] = {}
        """Those that this app has named, by their `id`."""
        self._listed_providers: list[ModelProvider | HostedModel] = []
        self._models_in_settings: list[ModelProvider | HostedModel] = []

    def _adopt(self, settings: dict[str, Any]) -> dict[str, Any]:
        settings = dict(super()._adopt(settings))
        if isinstance(settings.get("providers"), list | tuple):
            self._listed_providers = list(settings.pop("providers"))
            for provider in self._listed_providers:
                providers.name_in(self, provider)
        if isinstance(settings.get("models"), Mapping):
            if isinstance(settings["models"].get("default"), MockModel):
                # A test with a mock downloads nothing, and that goes for the embedder too.
                settings["memory"] = {"embedder": "mock", **settings.get("memory", {})}
            settings["models"] = self._adopt_models(dict(settings["models"]))
        return settings

    def _opened(self) -> None:
        super()._opened()
        for provider in self._listed_providers:
            providers.define(self, provider, preferred=True)
        for provider in self._models_in_settings:
            providers.define(self, provider)

    def _adopt_models(self, models: dict[str, Any]) -> dict[str, Any]:
        default = models.get("default")
        if isinstance(default, Mapping | ModelChoice):
            default = checked(msgspec.to_builtins(providers.model_reference(self, default)), ModelChoice)
            if default.fallbacks is not None:
                models.setdefault("fallbacks", default.fallbacks)
        if isinstance(default, HostedModel | ModelChoice) and default.max_retries is not None:
            models.setdefault("max_retries", default.max_retries)
        if default is not None:
            models["default"] = self._model_name(default)
        if isinstance(models.get("fallbacks"), list | tuple):
            models["fallbacks"] = [self._model_name(model) for model in models["fallbacks"]]
        return models

    def _model_name(self, model: str | ModelChoice | ModelProvider | HostedModel) -> str:
        if isinstance(model, str):
            return model
        if isinstance(model, ModelChoice):
            return "/".join(filter(None, (model.provider, model.model)))
        self._models_in_settings.append(model)
        return providers.full_name(self, model)
