"""From `memory.embedder` to an embedder."""

from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from kernova_client.errors import ConfigError
from kernova_client.protocol.daemon import Notice
from kernovad.config import Settings
from kernovad.config.models import ProviderSettings
from kernovad.config.section import Secret
from kernovad.memory.embedders.base import Embedder
from kernovad.memory.embedders.local import LocalEmbedder
from kernovad.memory.embedders.mock import MockEmbedder
from kernovad.memory.embedders.remote import RemoteEmbedder
from kernovad.models.local import hub

_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "text-embedding-3-small"),
    "voyage": ("https://api.voyageai.com/v1", "voyage-3.5-lite"),
    "ollama": ("http://127.0.0.1:11434", "nomic-embed-text"),
}


def choose_embedder(
    settings: Settings, environ: Mapping[str, str], tell: Callable[[Notice], None]
) -> Embedder | None:
    wish = settings.memory.embedder
    if wish == "none":
        return None
    if wish == "mock":
        return MockEmbedder()
    if wish is None or wish in ("local", LocalEmbedder.name):
        cache = hub.cache_folder(settings.models.local.cache_dir, environ)
        return LocalEmbedder(cache, tell, may_download=wish is not None or settings.env != "production")
    return _remote(wish, settings, environ)


def _remote(wish: str, settings: Settings, environ: Mapping[str, str]) -> Embedder:
    provider, _, model = wish.partition("/")
    if provider not in _PROVIDERS:
        raise ConfigError(
            f"`{wish}` is not an embedder. Set memory.embedder to local, {', '.join(_PROVIDERS)}, mock or none.",
            key="memory.embedder",
        )
    usual_url, usual_model = _PROVIDERS[provider]
    configured = settings.providers.get(provider, ProviderSettings())
    if provider == "ollama":
        url = _ollama_url(configured.base_url or environ.get("OLLAMA_HOST") or usual_url)
        model = model or environ.get("OLLAMA_EMBED_MODEL", "")
    else:
        url = configured.base_url or environ.get(f"{provider.upper()}_BASE_URL") or usual_url
    key = environ.get(f"{provider.upper()}_API_KEY", "").strip()
    return RemoteEmbedder(
        provider, model or usual_model, url, configured.api_key or (Secret(key) if key else None)
    )


def _ollama_url(host: str) -> str:
    """OLLAMA_HOST may leave out the scheme, and then the port."""
    if "://" not in host:
        host = f"http://{host}" if urlsplit(f"//{host}").port else f"http://{host}:11434"
    return f"{host.rstrip('/').removesuffix('/v1')}/v1"
