"""Finds a running Ollama and its models, and sizes `num_ctx` for each request."""

import contextlib
import http.client
import time
import urllib.request
from typing import Any

import msgspec

from kernovad.models import errors
from kernovad.models.request import ModelRequest, rough_tokens

_PORT = 11434
_PROBE_S = 1.0
_ALL_PROBES_S = 3.0
_PROBE_FAULTS = (OSError, ValueError, http.client.HTTPException, msgspec.DecodeError)
_MIN_CONTEXT = 4096
_REPLY_TOKENS = 2048
# Code, digits and other scripts take more tokens than the estimate allows.
_HEADROOM = 1.5


class _Model(msgspec.Struct):
    name: str = ""
    capabilities: list[str] | None = None
    """Older versions list none."""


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
    """The chat models that a running Ollama has pulled: those that can call tools, or else all. This blocks."""
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    deadline = time.monotonic() + _ALL_PROBES_S

    def fetch(path: str, body: object = None) -> bytes:
        data = None if body is None else msgspec.json.encode(body)
        request = urllib.request.Request(f"{base_url}/api/{path}", data, {"Content-Type": "application/json"})
        with opener.open(request, timeout=_PROBE_S) as response:
            return bytes(response.read())

    try:
        models = msgspec.json.decode(fetch("tags"), type=_Tags).models
    except _PROBE_FAULTS:
        return []
    for model in models:
        if model.capabilities is None and time.monotonic() < deadline:
            with contextlib.suppress(*_PROBE_FAULTS):
                model.capabilities = msgspec.json.decode(
                    fetch("show", {"model": model.name}), type=_Model
                ).capabilities
    with_tools = [
        model.name for model in models if "tools" in (model.capabilities or ()) and _can_chat(model)
    ]
    return with_tools or [model.name for model in models if _can_chat(model)]


def _can_chat(model: _Model) -> bool:
    if model.capabilities is None:
        return not any(word in model.name for word in ("embed", "minilm", "bge-"))
    return "completion" in model.capabilities


class Contexts:
    """Ollama silently drops whatever does not fit `num_ctx`, and reloads the model whenever that changes."""

    def __init__(self) -> None:
        self.limits: dict[str, int | None] = {}
        """The most that each model takes, once Ollama has been asked."""
        self._sizes: dict[str, int] = {}

    def learn(self, model: str, shown: dict[str, Any]) -> None:
        """Take in the reply of `/api/show`."""
        info = shown.get("model_info")
        limit = (
            info.get(f"{info.get('general.architecture')}.context_length") if isinstance(info, dict) else None
        )
        self.limits[model] = limit if isinstance(limit, int) and limit > 0 else None

    def size_for(self, request: ModelRequest, configured_limit: int | None) -> int:
        limit = configured_limit or self.limits[request.model]
        prompt = rough_tokens(request.messages, request.tools)
        if limit and prompt > limit:
            summary = (
                f"It has about {prompt:,} tokens, and the limit is {limit:,} (see models.context_sizes)."
            )
            raise errors.too_long(request.model, summary, limit)
        size = self._sizes.get(request.model, _MIN_CONTEXT)
        while size < prompt * _HEADROOM + (request.max_tokens or _REPLY_TOKENS):
            size *= 2
        size = self._sizes[request.model] = min(size, limit or size)
        return size
