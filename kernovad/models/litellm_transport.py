"""The litellm transport. Importing this module takes seconds, so it is done in a thread."""

import contextlib
import contextvars
import gc
import itertools
import logging
import os
import re
from collections.abc import AsyncIterator
from typing import Any

import httpx

from kernova_client.errors import KernovaError, ModelError, ModelUnavailable
from kernovad.causes import causes
from kernovad.config.models import ModelSettings
from kernovad.models import errors, model_info
from kernovad.models.chat_format import ChatReader, extra_body, request_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.limits import Watchdog
from kernovad.models.reader import Json
from kernovad.models.replies import normalized_finish_reason
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.ticks import TickLimiter

# Without these, importing litellm fetches files from the web, and loads any `.env` in a parent folder.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
# The engine limits the calls in flight. litellm would make all but 500 to one host wait.
os.environ.update(AIOHTTP_CONNECTOR_LIMIT="0", AIOHTTP_CONNECTOR_LIMIT_PER_HOST="0")
# Reach OpenAI as other providers are reached, and not through its SDK, which would parse each reply once more.
os.environ.update(EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER="true")

import litellm as litellm
from litellm.llms.custom_httpx import aiohttp_transport

litellm.suppress_debug_info = True
# Where a provider reports no usage, the estimate is ours.
litellm.disable_token_counter = True
litellm.disable_hf_tokenizer_download = True
# Its log quotes requests, and every failure reaches the run anyway.
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
# Each full collection would otherwise walk litellm's objects, and stall the loop.
gc.freeze()

_PREFIXES = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception)(?::| -) +)+")
# A few chunks of one stream at a time reach its reader in one message, which costs less than one for each.
_STREAMS_PER_TICK, _CHUNKS_AT_A_TIME = 2, 4
_END_CHUNKS = 4
# Claude caches only what is marked, wherever it is hosted: here the system message, and the conversation so far.
_CACHE_MARKS: list[Json] = [{"location": "message", "role": "system"}, {"location": "message", "index": -1}]

_watchdog: contextvars.ContextVar[Watchdog] = contextvars.ContextVar("watchdog")


class _CountedBody(aiohttp_transport.AiohttpResponseStream):  # type: ignore[misc]
    """litellm reads a body of any size, and has no setting for that. All its providers read through this class."""

    async def __aiter__(self) -> AsyncIterator[bytes]:
        watchdog = _watchdog.get(None)
        async for data in super().__aiter__():
            if watchdog:
                watchdog.count_bytes(len(data))
            yield data


aiohttp_transport.AiohttpResponseStream = _CountedBody


class LitellmTransport:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._registered: set[str] = set()
        self._tick_limiter = TickLimiter(_STREAMS_PER_TICK)

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()

    async def complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None, **options: object
    ) -> Completion:
        arguments: Json = request_body(request, stream=on_text is not None) | self._address(
            endpoint, request.model
        )
        if additions := extra_body(request):
            arguments["extra_body"] = dict(additions)
        if endpoint.headers:
            arguments["extra_headers"] = dict(endpoint.headers)
        if "claude" in request.model and model_info.about(request.model).get("supports_prompt_caching"):
            arguments["cache_control_injection_points"] = [mark.copy() for mark in _CACHE_MARKS]
        reader = ChatReader(request, on_text)
        watchdog = Watchdog(self._settings, endpoint, reader)
        await self._tick_limiter.enter()
        async with watchdog:
            token = _watchdog.set(watchdog)
            try:
                response = await litellm.acompletion(
                    **arguments,
                    **options,
                    timeout=self._settings.total_timeout_ms / 1000,
                    max_retries=0,
                    drop_params=True,
                )
                if on_text is None:
                    reader.add(_as_json(response))
                    return _with_plain_ids(reader.completion())
                return _with_plain_ids(await self._read_stream(endpoint, response, reader, watchdog))
            except KernovaError:
                raise
            except Exception as error:
                raise watchdog.oversize or _translated(endpoint, request.model, error) from None
            finally:
                _watchdog.reset(token)

    async def _read_stream(
        self, endpoint: Endpoint, stream: Any, reader: ChatReader, watchdog: Watchdog
    ) -> Completion:
        thoughts, counter = [], itertools.count()
        try:
            async for chunk in stream:
                if next(counter) % _CHUNKS_AT_A_TIME == 0:
                    await self._tick_limiter.enter()
                reader.add(_as_json(chunk))
                watchdog.note_progress()
                # litellm keeps every chunk, to join them again at the end. Only those at either end hold the usage.
                del stream.chunks[_END_CHUNKS:-_END_CHUNKS]
                if chunk.choices and getattr(chunk.choices[0].delta, "thinking_blocks", None):
                    thoughts.append(chunk)
        finally:
            await stream.aclose()
        # litellm ends every stream with a finish reason, of its own making if the provider gave none.
        if not (stream.received_finish_reason or stream.intermittent_finish_reason):
            raise errors.broken_off(endpoint)
        completion = reader.completion()
        if thoughts:
            # A signature holds only for its whole block, and the block came in pieces.
            whole = litellm.stream_chunk_builder(thoughts).choices[0].message
            completion.message.extra["thinking_blocks"] = whole.thinking_blocks
        return completion

    def _address(self, endpoint: Endpoint, model: str) -> Json:
        provider, name = endpoint.provider, model.partition("/")[2]
        if provider == "ollama":
            provider = "ollama_chat"
            self._register(f"{provider}/{name}")
        elif (provider == "vllm" or provider not in litellm.provider_list) and endpoint.base_url:
            provider = "openai"
        # Given no key, litellm would send a server of the user's own whichever key it finds in the environment.
        no_key = "none" if endpoint.base_url and provider in ("openai", "anthropic", "gemini") else None
        return {
            "model": f"{provider}/{name}",
            "api_base": endpoint.base_url,
            "api_key": endpoint.api_key.reveal() if endpoint.api_key else no_key,
        }

    def _register(self, model: str) -> None:
        """litellm asks Ollama about a model that it does not know, and blocks the loop meanwhile."""
        if model not in self._registered:
            self._registered.add(model)
            info = {"mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0}
            litellm.model_cost[model] = info | {"litellm_provider": "ollama_chat"}
            litellm.register_model({model: litellm.model_cost[model]})


def _with_plain_ids(completion: Completion) -> Completion:
    """litellm copies Gemini's signature into a call's id, where it could never be left out. `extra` holds it too."""
    for call in completion.message.tool_calls:
        if call.extra:
            call.id = call.id.partition("__thought__")[0]
    return completion


def _as_json(response: Any) -> Json:
    fields: Json = response.model_dump(exclude_none=True, warnings=False)
    for choice in fields.get("choices", ()):
        # litellm says `stop` or `tool_calls` for some replies that the provider broke off.
        native = normalized_finish_reason(
            choice.get("provider_specific_fields", {}).get("native_finish_reason")
        )
        if native in ("length", "content_filter", "error"):
            choice["finish_reason"] = native
    return fields


def _translated(endpoint: Endpoint, model: str, error: Exception) -> ModelError:
    text = _PREFIXES.sub("", str(getattr(error, "message", None) or error))
    if lost := next((cause for cause in causes(error) if isinstance(cause, OSError)), None):
        # litellm would report this as a 500 from a server that never answered.
        return errors.unreachable(endpoint, re.sub(r" ssl:<.*?>", "", str(lost)) or type(lost).__name__)
    if isinstance(error, litellm.ContextWindowExceededError):
        return errors.too_long(
            model, f"{endpoint} answered: {errors.explanation(endpoint, text)}.", errors.context_limit(text)
        )
    if isinstance(error, litellm.APIConnectionError | litellm.Timeout):
        return errors.unreachable(endpoint, text)
    if "Stream ended before" in text:
        return errors.broken_off(endpoint)
    # litellm rewrites a server's status and drops its error codes, so the reply itself is read where it was kept.
    if refused := next((cause for cause in causes(error) if isinstance(cause, httpx.HTTPStatusError)), None):
        response = refused.response
        with contextlib.suppress(httpx.ResponseNotRead):
            return errors.from_response(
                endpoint, model, response.status_code, response.text or text, response.headers
            )
    status = getattr(error, "status_code", None)
    if not isinstance(status, int) or status < 400:
        return ModelUnavailable(
            f"Cannot read the reply from {endpoint}: {errors.explanation(endpoint, text)}."
        )
    headers = getattr(error, "litellm_response_headers", None) or {}
    return errors.from_response(endpoint, model, status, text, headers)
