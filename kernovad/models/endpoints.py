"""Each provider's address, key and transport, from the settings and the environment."""

import re
from collections.abc import Mapping

from kernova_client.errors import ModelAuthError, ModelNotConfigured
from kernovad.config import Settings
from kernovad.config.models import ProviderSettings
from kernovad.config.section import Secret
from kernovad.models import model_info, ollama
from kernovad.models.endpoint import Endpoint

HOSTED_DEFAULTS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-6-sol", "gemini": "gemini-3.8-flash"}
"""In the order in which their keys are looked for."""

ALIASES = {"google": "gemini", "ollama_chat": "ollama"}
WHERE = "`model=`, models.default or KERNOVA_MODEL"

_OPENAI_URL = "https://api.openai.com/v1"


class Endpoints:
    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._providers = {ALIASES.get(name, name): each for name, each in settings.providers.items()}
        self._endpoints: dict[str, Endpoint] = {}

    def endpoint(self, provider: str) -> Endpoint:
        if provider not in self._endpoints:
            self._endpoints[provider] = self._endpoint(provider, self._key(provider))
        return self._endpoints[provider]

    def _endpoint(self, provider: str, key: Secret | None) -> Endpoint:
        base_url = self._base_url(provider)
        advice = (
            f"Set {_key_variables(provider)[0]} in the daemon's environment, or providers.{provider}.api_key."
        )
        if not self._is_known(provider) or not (base_url or provider in model_info.providers()):
            raise ModelNotConfigured(
                f"There is no provider `{provider}`. Check {WHERE}. For a Chat Completions server of your own, "
                f"set providers.{provider}.base_url."
            )
        if provider in HOSTED_DEFAULTS and not (key or base_url):
            raise ModelAuthError(f"The provider `{provider}` has no API key. {advice}")

        transport = self._providers.get(provider, ProviderSettings()).transport
        if transport is None and provider == "openai":
            transport = "litellm" if base_url in (None, _OPENAI_URL) else "direct"
        direct = transport == "direct" if transport else provider not in model_info.providers()
        if direct and provider == "openai":
            base_url = base_url or _OPENAI_URL
        elif direct and not base_url:
            raise ModelNotConfigured(f"The direct transport needs providers.{provider}.base_url.")
        elif base_url and provider in ("anthropic", "ollama"):
            base_url = base_url.removesuffix("/v1") + "/v1" * direct
        return Endpoint(provider, base_url, key, advice, direct)

    def _is_known(self, provider: str) -> bool:
        if provider in (*HOSTED_DEFAULTS, *ALIASES, "ollama", "local") or provider in self._providers:
            return True
        return bool(self._variable(f"{_prefix(provider)}_BASE_URL")) or provider in model_info.providers()

    def _base_url(self, provider: str) -> str | None:
        setting = self._providers.get(provider, ProviderSettings()).base_url
        url = setting or self._variable(f"{_prefix(provider)}_BASE_URL")
        if provider == "ollama":
            url = ollama.address(url or self._variable("OLLAMA_HOST"))
        if url and not re.match(r"https?://[^/\s]", url):
            raise ModelNotConfigured(
                f"The address of `{provider}` must start with http:// or https://. "
                f"Change providers.{provider}.base_url or {_prefix(provider)}_BASE_URL."
            )
        return url and url.rstrip("/")

    def _key(self, provider: str) -> Secret | None:
        setting = self._providers.get(provider, ProviderSettings()).api_key
        key = (setting and setting.reveal().strip()) or self._variable(*_key_variables(provider))
        return Secret(key) if key else None

    def _variable(self, *names: str) -> str | None:
        return next(filter(None, (self._environ.get(name, "").strip() for name in names)), None)


def _prefix(provider: str) -> str:
    return re.sub(r"\W", "_", provider).upper()


def _key_variables(provider: str) -> tuple[str, ...]:
    return ("GEMINI_API_KEY", "GOOGLE_API_KEY") if provider == "gemini" else (f"{_prefix(provider)}_API_KEY",)
