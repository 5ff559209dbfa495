"""The litellm transport. Importing this module takes seconds, so it is done in a thread, on first need."""

import gc
import logging
import os
import re
from collections.abc import Iterator
from typing import Any

from kernova_client.errors import KernovaError, ModelError, ModelUnavailable
from kernovad.models import errors
from kernovad.models.chat_format import Json, ReplyBuilder, request_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.tick_limiter import TickLimiter

# Without these, importing litellm fetches files from the web, and loads any `.env` in a parent folder.
os.environ.update(LITELLM_OFFLINE_MODE="true", LITELLM_LOCAL_MODEL_COST_MAP="True", LITELLM_MODE="PRODUCTION")
# The engine limits the calls in flight. litellm would make all but 500 to one host wait.
os.environ.update(AIOHTTP_CONNECTOR_LIMIT="0", AIOHTTP_CONNECTOR_LIMIT_PER_HOST="0")
# Reach OpenAI as other providers are reached, and not through its SDK, which would parse each reply once more.
os.environ.update(EXPERIMENTAL_OPENAI_BASE_LLM_HTTP_HANDLER="true")

import litellm

litellm.suppress_debug_info = True
litellm.disable_hf_tokenizer_download = True
# Its log quotes requests, and every failure reaches the run anyway.
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)
# Each full collection would otherwise walk litellm's objects, and stall the loop.
gc.freeze()

_PREFIXES = re.compile(r"^(?:(?:litellm\.)?\w+(?:Error|Exception)(?::| -) +)+")
_PIECES_PER_TURN = 8


class LitellmTransport:
    def __init__(self, timeout_ms: int) -> None:
        self._timeout_s = timeout_ms / 1000
        self._registered: set[str] = set()
        self._tick_limiter = TickLimiter(_PIECES_PER_TURN)

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()

    async def complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None, **options: object
    ) -> Completion:
        arguments = request_body(request, stream=on_text is not None) | self._address(endpoint, request.model)
        builder = ReplyBuilder(request.model, on_text, request.on_reasoning)
        await self._tick_limiter.enter()
        try:
            response = await litellm.acompletion(
                **arguments, **options, timeout=self._timeout_s, max_retries=0, drop_params=True
            )
            if on_text is None:
                builder.add(response.model_dump(exclude_none=True, warnings=False))
                return builder.completion()
            return await _read_stream(endpoint, response, builder, self._tick_limiter)
        except KernovaError:
            raise
        except Exception as error:
            raise _translated(endpoint, request.model, error) from None

    def _address(self, endpoint: Endpoint, model: str) -> Json:
        provider, name = endpoint.provider, model.partition("/")[2]
        if provider == "ollama":
            provider = "ollama_chat"
            self._register(f"{provider}/{name}")
        elif provider not in litellm.provider_list and endpoint.base_url:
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
            facts = {"mode": "chat", "input_cost_per_token": 0, "output_cost_per_token": 0}
            litellm.model_cost[model] = facts | {"litellm_provider": "ollama_chat"}
            litellm.register_model({model: litellm.model_cost[model]})


async def _read_stream(
    endpoint: Endpoint, stream: Any, builder: ReplyBuilder, tick_limiter: TickLimiter
) -> Completion:
    thoughts = []
    try:
        async for chunk in stream:
            await tick_limiter.enter()
            builder.add(chunk.model_dump(exclude_none=True, warnings=False))
            if chunk.choices and getattr(chunk.choices[0].delta, "thinking_blocks", None):
                thoughts.append(chunk)
    finally:
        await stream.aclose()
    # litellm ends every stream with a finish reason, of its own making if the provider gave none.
    if not (stream.received_finish_reason or stream.intermittent_finish_reason):
        raise errors.broken_off(endpoint)
    completion = builder.completion()
    if thoughts:
        # A signature holds only for its whole block, and the block came in pieces.
        whole = litellm.stream_chunk_builder(thoughts).choices[0].message
        completion.message.extra["thinking_blocks"] = whole.thinking_blocks
    return completion


def _translated(endpoint: Endpoint, model: str, error: Exception) -> ModelError:
    said = _PREFIXES.sub("", str(getattr(error, "message", None) or error))
    if lost := next((cause for cause in _causes(error) if isinstance(cause, OSError)), None):
        # litellm would report this as a 500 from a server that never answered.
        return errors.unreachable(endpoint, re.sub(r" ssl:<.*?>", "", str(lost)) or type(lost).__name__)
    if isinstance(error, litellm.ContextWindowExceededError):
        return errors.too_long(model, f"{endpoint} answered: {errors.explanation(endpoint, said)}.")
    if isinstance(error, litellm.APIConnectionError | litellm.Timeout):
        return errors.unreachable(endpoint, said)
    status = getattr(error, "status_code", None)
    if not isinstance(status, int) or status < 400:
        return ModelUnavailable(
            f"Cannot read the reply from {endpoint}: {errors.explanation(endpoint, said)}."
        )
    headers = getattr(error, "litellm_response_headers", None) or {}
    return errors.refusal(endpoint, model, status, said, headers.get("retry-after"))


def _causes(error: BaseException) -> Iterator[BaseException]:
    seen: list[BaseException] = []
    cause: BaseException | None = error
    while cause and cause not in seen:
        seen.append(cause)
        yield cause
        cause = cause.__cause__ or cause.__context__
