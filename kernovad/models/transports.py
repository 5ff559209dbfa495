"""One attempt at a model that the daemon calls itself. Each transport is loaded on first need."""

import asyncio
import functools
import importlib
from types import ModuleType
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from kernova_client.errors import ModelError
from kernovad.config.models import ModelSettings
from kernovad.models import errors, model_info, ollama
from kernovad.models.anthropic_format import MessagesReader
from kernovad.models.endpoint import Endpoint
from kernovad.models.local.llama import Llama
from kernovad.models.local.server import LocalServer
from kernovad.models.local.tool_emulation import complete_locally
from kernovad.models.reply_text import TextCleaner
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.responses_format import ResponsesReader
from kernovad.models.ticks import TickLimiter
from kernovad.models.tool_calls import complete_with_tools

if TYPE_CHECKING:
    from kernovad.models.direct import DirectTransport
    from kernovad.models.litellm_transport import LitellmTransport

_WRITES_PER_TICK = 4


class Transports:
    def __init__(self, settings: ModelSettings, local: LocalServer) -> None:
        self.ollama = ollama.Contexts()
        self.cleaner = TextCleaner()
        self._settings = settings
        self._local = local
        self._direct: DirectTransport | None = None
        self._litellm: LitellmTransport | None = None
        self._imports: dict[str, asyncio.Future[ModuleType]] = {}
        self._write_limiter = TickLimiter(_WRITES_PER_TICK)
        self._without_responses: set[str | None] = set()
        """The addresses of gateways to OpenAI that have turned out to serve only Chat Completions."""

    async def remote(self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None) -> Completion:
        send = functools.partial(self.cleaner.complete, functools.partial(self._send, endpoint))
        return await complete_with_tools(send, request, on_text)

    async def embedded(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        direct = await self.direct()
        async with self._local.serving(request.model.removeprefix("local/")) as endpoint:
            send = functools.partial(complete_locally, Llama(direct, endpoint, request.model))
            return await self.cleaner.complete(send, request, on_text)

    def preload(self, endpoint: Endpoint, model: str) -> None:
        """If this model needs litellm, start to import it, so that the first ask need not wait for that."""
        if not endpoint.direct or self._takes_responses(endpoint, model):
            self._import("litellm_requests")

    async def direct(self) -> "DirectTransport":
        if self._direct is None:
            module = await self._import("direct")
            self._direct = self._direct or module.DirectTransport(self._settings)
        return self._direct

    async def close(self) -> None:
        for transport in (self._direct, self._litellm):
            if transport:
                await transport.close()

    async def _send(self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None) -> Completion:
        if endpoint.provider == "anthropic" and not endpoint.direct:
            body, headers = (await self._writer()).messages_request(endpoint, request)
            reader = MessagesReader(request, on_text)
            return await (await self.direct()).send(endpoint, "v1/messages", body, reader, headers)
        if self._takes_responses(endpoint, request.model):
            body = (await self._writer()).responses_request(endpoint, request, stream=on_text is not None)
            try:
                return await (await self.direct()).send(
                    endpoint, "responses", body, ResponsesReader(request, on_text)
                )
            except ModelError as error:
                if _is_openai(endpoint) or not errors.is_missing_route(error):
                    raise
            completion = await self._send_chat(endpoint, request, on_text)
            self._without_responses.add(endpoint.base_url)
            return completion
        return await self._send_chat(endpoint, request, on_text)

    async def _send_chat(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None
    ) -> Completion:
        if endpoint.direct:
            return await (await self.direct()).complete(endpoint, request, on_text)
        options = (
            {"num_ctx": await self._ollama_context(endpoint, request)}
            if endpoint.provider == "ollama"
            else {}
        )
        if self._litellm is None:
            await self._import("litellm_requests")
            module = await self._import("litellm_transport")
            self._litellm = self._litellm or module.LitellmTransport(self._settings)
        return await self._litellm.complete(endpoint, request, on_text, **options)

    def _takes_responses(self, endpoint: Endpoint, model: str) -> bool:
        """OpenAI's models that reason need Responses for tools. So do, presumably, those too new to be known."""
        if endpoint.provider != "openai" or endpoint.base_url in self._without_responses:
            return False
        if info := model_info.about(model):
            return bool(info.get("supports_reasoning")) or info.get("mode") == "responses"
        return _is_openai(endpoint) and not model.startswith("openai/ft:")

    async def _writer(self) -> ModuleType:
        """Writing a request takes about a millisecond, so a crowd of them takes turns with the loop's other work."""
        module = await self._import("litellm_requests")
        await self._write_limiter.enter()
        return module

    def _import(self, name: str) -> asyncio.Future[ModuleType]:
        """Imports in a thread. Calls that arrive meanwhile wait here, and not in threads that others need."""
        if name not in self._imports:
            self._imports[name] = asyncio.get_running_loop().run_in_executor(
                None, importlib.import_module, f"kernovad.models.{name}"
            )
        return asyncio.shield(self._imports[name])

    async def _ollama_context(self, endpoint: Endpoint, request: ModelRequest) -> int:
        model = request.model
        if model not in self.ollama.limits:
            question = {"model": model.partition("/")[2]}
            self.ollama.learn(model, await (await self.direct()).post(endpoint, "api/show", model, question))
        return self.ollama.size_for(request, self._settings.context_sizes.get(model))


def _is_openai(endpoint: Endpoint) -> bool:
    """Whether it is OpenAI's own service, in any region."""
    return f".{urlsplit(endpoint.base_url or '').hostname}".endswith(".api.openai.com")
