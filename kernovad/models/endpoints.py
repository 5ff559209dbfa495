"""Each provider's address, key and transport, from the settings and the environment."""

import re
from collections.abc import Mapping

from kernova_client.errors import ModelAuthError, ModelNotConfigured
from kernovad.config import Settings
from kernovad.config.models import ProviderSettings
from kernovad.config.proxies import proxy_for
from kernovad.config.section import Secret
from kernovad.models import model_info, ollama
from kernovad.models.endpoint import Endpoint

HOSTED_DEFAULTS = {"anthropic": "claude-sonnet-5-5", "openai": "gpt-6-sol", "gemini": "gemini-3.8-flash"}
"""In the order in which their keys are looked for."""

ALIASES = {"google": "gemini", "ollama_chat": "ollama"}
WHERE = "`model=`, models.default or KERNOVA_MODEL"

# The providers that speak plain Chat Completions with a bearer key. Those with no address are servers of one's own.
_DIRECT_URLS = {
    "openai": "https://api.openai.com/v1",
    "cerebras": "https://api.cerebras.ai/v1",
    "deepinfra": "https://api.deepinfra.com/v1/openai",
    "deepseek": "https://api.deepseek.com",
    "groq": "https://api.groq.com/openai/v1",
    "mistral": "https://api.mistral.ai/v1",
    "moonshot": "https://api.moonshot.ai/v1",
    "openrouter": "https://openrouter.ai/api/v1",
    "sambanova": "https://api.sambanova.ai/v1",
    "together_ai": "https://api.together.xyz/v1",
    "xai": "https://api.x.ai/v1",
    **dict.fromkeys(("hosted_vllm", "llamafile", "lm_studio", "vllm")),
}
_ANTHROPIC_URL = "https://api.anthropic.com"
_HEADER = re.compile(r"[\w-]+: [^\x00-\x1f\x7f]*", re.ASCII)


class Endpoints:
    def __init__(self, settings: Settings, environ: Mapping[str, str]) -> None:
        self._environ = environ
        self._providers = {canonical(name): each for name, each in settings.providers.items()}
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
        if not self._is_known(provider) or not (base_url or _litellm_serves(provider)):
            raise ModelNotConfigured(
                f"There is no provider `{provider}`. Check {WHERE}. For a Chat Completions server of your own, "
                f"set providers.{provider}.base_url or {_prefix(provider)}_BASE_URL."
            )
        if provider in HOSTED_DEFAULTS and not (key or base_url):
            raise ModelAuthError(f"The provider `{provider}` has no API key. {advice}")

        transport = self._providers.get(provider, ProviderSettings()).transport
        if transport:
            direct = transport == "direct"
        elif provider in _DIRECT_URLS:
            # With neither, it is left to litellm, which knows other variables for them.
            direct = bool(base_url or (key and _DIRECT_URLS[provider]))
        else:
            direct = provider not in model_info.providers()

        if provider == "anthropic":
            base_url = (base_url or _ANTHROPIC_URL).removesuffix("/v1/messages")
        elif direct or provider == "openai":
            base_url = base_url or _DIRECT_URLS.get(provider)
        if direct and not base_url:
            raise ModelNotConfigured(f"The direct transport needs providers.{provider}.base_url.")
        if base_url and provider in ("anthropic", "ollama"):
            base_url = base_url.removesuffix("/v1") + "/v1" * direct
        if key and not _HEADER.fullmatch(f"key: {key.reveal()}"):
            raise ModelAuthError(
                f"The API key of `{provider}` has a line break or a control character. {advice}"
            )
        proxy = proxy_for(base_url, self._environ) if base_url else None
        return Endpoint(provider, base_url, key, advice, direct, self._headers(provider), proxy)

    def _headers(self, provider: str) -> dict[str, str]:
        given = self._providers.get(provider, ProviderSettings()).headers
        headers = {name.lower(): value.reveal().strip() for name, value in given.items()}
        if provider == "openai" and (organization := self._variable("OPENAI_ORGANIZATION", "OPENAI_ORG_ID")):
            headers.setdefault("openai-organization", organization)
        for name, value in headers.items():
            if not _HEADER.fullmatch(f"{name}: {value}"):
                raise ModelNotConfigured(
                    f"{name!r} in providers.{provider}.headers has a character that no header can hold."
                )
        return headers

    def _is_known(self, provider: str) -> bool:
        if provider in (*HOSTED_DEFAULTS, *ALIASES, "ollama", "local") or provider in self._providers:
            return True
        return bool(self._variable(f"{_prefix(provider)}_BASE_URL")) or provider in model_info.providers()

    def _base_url(self, provider: str) -> str | None:
        setting = self._providers.get(provider, ProviderSettings()).base_url
        url = setting or self._variable(f"{_prefix(provider)}_BASE_URL")
        if provider in _DIRECT_URLS or provider == "anthropic":
            url = url or self._variable(f"{_prefix(provider)}_API_BASE")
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


def canonical(provider: str) -> str:
    """The one name of a provider, under which its prices are listed. A name of the user's own keeps its case."""
    lower = provider.lower()
    if lower != provider and not (lower in ALIASES or lower == "local" or lower in model_info.providers()):
        return provider
    return ALIASES.get(lower, lower)


def _litellm_serves(provider: str) -> bool:
    """litellm's `vllm` is a library in the same process, and no server."""
    return provider != "vllm" and provider in model_info.providers()


def _prefix(provider: str) -> str:
    return re.sub(r"\W", "_", provider).upper()


def _key_variables(provider: str) -> tuple[str, ...]:
    return ("GEMINI_API_KEY", "GOOGLE_API_KEY") if provider == "gemini" else (f"{_prefix(provider)}_API_KEY",)
