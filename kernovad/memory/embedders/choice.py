"""From `memory.embedder` to an embedder."""

from collections.abc import Callable, Mapping
from pathlib import Path

from kernova_client.protocol.daemon import Notice
from kernovad.config import Settings
from kernovad.config.memory import split_embedder
from kernovad.config.models import ProviderSettings
from kernovad.config.section import Secret
from kernovad.memory.embedders.base import Embedder
from kernovad.memory.embedders.local import ENGLISH, MULTILINGUAL, LocalEmbedder
from kernovad.memory.embedders.mock import MockEmbedder
from kernovad.memory.embedders.remote import RemoteEmbedder
from kernovad.models import ollama
from kernovad.models.embedding_meter import EmbeddingMeter

_PROVIDERS = {
    "openai": ("https://api.openai.com/v1", "text-embedding-3-small"),
    "voyage": ("https://api.voyageai.com/v1", "voyage-3.5-lite"),
    "ollama": ("http://127.0.0.1:11434", "nomic-embed-text"),
}


def choose_embedders(
    settings: Settings,
    environ: Mapping[str, str],
    notify: Callable[[Notice], None],
    meter: EmbeddingMeter | None,
) -> list[Embedder]:
    """None, one, or by default two: one for English, and one for every other language."""
    name = settings.memory.embedder
    provider, model = split_embedder(name or "local")
    if provider == "none":
        return []
    if provider == "mock":
        return [MockEmbedder()]
    if provider != "local":
        return [_remote(provider, model, settings, environ, meter)]
    if model.startswith(("/", "~")):
        model = str(Path(model).expanduser())
    is_allowed = name is not None or settings.env != "production"
    return [
        LocalEmbedder(each, settings.models.local.cache_dir, environ, notify, is_download_allowed=is_allowed)
        for each in ([model] if model else [ENGLISH, MULTILINGUAL])
    ]


def _remote(
    provider: str, model: str, settings: Settings, environ: Mapping[str, str], meter: EmbeddingMeter | None
) -> Embedder:
    default_url, default_model = _PROVIDERS[provider]
    configured = settings.providers.get(provider, ProviderSettings())
    if provider == "ollama":
        host = ollama.address(configured.base_url or environ.get("OLLAMA_HOST") or default_url)
        url = f"{host.rstrip('/').removesuffix('/v1')}/v1"
        model = model or environ.get("OLLAMA_EMBED_MODEL", "")
    else:
        variables = (
            environ.get(f"{provider.upper()}_{name}", "").strip() for name in ("BASE_URL", "API_BASE")
        )
        url = configured.base_url or next(filter(None, variables), default_url)
    key = environ.get(f"{provider.upper()}_API_KEY", "").strip()
    return RemoteEmbedder(
        provider, model or default_model, url, configured.api_key or (Secret(key) if key else None), meter
    )
