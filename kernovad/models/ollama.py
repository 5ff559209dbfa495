"""What is particular to Ollama: finding it, and giving it a context that fits."""

import http.client
import urllib.request
from typing import Any

import msgspec

from kernovad.models import errors
from kernovad.models.request import ModelRequest, rough_tokens

_PORT = 11434
_PROBE_S = 1.0
_MIN_CONTEXT = 4096
_REPLY_TOKENS = 2048
# Code, digits and other scripts take more tokens than the estimate allows.
_HEADROOM = 1.5


class _Model(msgspec.Struct):
    name: str


class _Tags(msgspec.Struct):
    models: list[_Model]


def address(host: str | None) -> str:
    """`OLLAMA_HOST` as a URL. Like Ollama, this takes it with no scheme, and then with no port."""
    if host and "://" in host:
        return host
    name, slash, path = (host or "127.0.0.1").partition("/")
    port = "" if name.rpartition(":")[2].isdigit() and ":" in name else f":{_PORT}"
    return f"http://{'127.0.0.1' * name.startswith(':')}{name}{port}{slash}{path}"


def chat_models(base_url: str) -> list[str]:
    """What a running Ollama has pulled, or nothing if none answers. This blocks."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        with opener.open(f"{base_url}/api/tags", timeout=_PROBE_S) as response:
            tags = msgspec.json.decode(response.read(), type=_Tags)
    except (OSError, ValueError, http.client.HTTPException, msgspec.DecodeError):
        return []
    embedders = ("embed", "minilm", "bge-")
    return [model.name for model in tags.models if not any(word in model.name for word in embedders)]


class Contexts:
    """Ollama silently drops whatever does not fit `num_ctx`, and reloads the model whenever that changes."""

    def __init__(self) -> None:
        self.limits: dict[str, int | None] = {}
        """The most that each model takes, once Ollama has been asked."""
        self._sizes: dict[str, int] = {}

    def learn(self, model: str, shown: dict[str, Any]) -> None:
        """Take in the reply of `/api/show`."""
        info = shown.get("model_info") or {}
        self.limits[model] = info.get(f"{info.get('general.architecture')}.context_length")

    def size_for(self, request: ModelRequest, configured_limit: int | None) -> int:
        limit = configured_limit or self.limits[request.model]
        prompt = rough_tokens(request.messages, request.tools)
        if limit and prompt > limit:
            said = f"It has about {prompt:,} tokens, and the limit is {limit:,} (see models.context_sizes)."
            raise errors.too_long(request.model, said)
        size = self._sizes.get(request.model, _MIN_CONTEXT)
        while size < prompt * _HEADROOM + (request.max_tokens or _REPLY_TOKENS):
            size *= 2
        size = self._sizes[request.model] = min(size, limit or size)
        return size
