"""One attempt at a model that the daemon calls itself. Each transport is loaded on first need."""

import asyncio
import functools
import importlib
from typing import TYPE_CHECKING

from kernovad.config.models import ModelSettings
from kernovad.models import ollama
from kernovad.models.endpoint import Endpoint
from kernovad.models.local.llama import Llama
from kernovad.models.local.server import LocalServer
from kernovad.models.local.tool_emulation import complete_locally
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.tool_calls import complete_with_tools

if TYPE_CHECKING:
    from kernovad.models.direct import DirectTransport
    from kernovad.models.litellm_transport import LitellmTransport


class Transports:
    def __init__(self, settings: ModelSettings, local: LocalServer) -> None:
        self.ollama = ollama.Contexts()
        self._settings = settings
        self._local = local
        self._direct: DirectTransport | None = None
        self._hosted: LitellmTransport | None = None
        # Calls that arrive during an import wait here, and not in threads that others need.
        self._importing_direct = asyncio.Lock()
        self._importing_hosted = asyncio.Lock()

    async def remote(self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None) -> Completion:
        if endpoint.direct:
            send = functools.partial((await self.direct()).complete, endpoint)
        elif endpoint.provider == "ollama":
            size = await self._ollama_context(endpoint, request)
            send = functools.partial((await self._litellm()).complete, endpoint, num_ctx=size)
        else:
            send = functools.partial((await self._litellm()).complete, endpoint)
        return await complete_with_tools(send, request, on_text)

    async def embedded(self, request: ModelRequest, on_text: OnText | None) -> Completion:
        direct = await self.direct()
        async with self._local.serving(request.model.removeprefix("local/")) as endpoint:
            return await complete_locally(Llama(direct, endpoint, request.model), request, on_text)

    async def direct(self) -> "DirectTransport":
        async with self._importing_direct:
            if self._direct is None:
                module = await asyncio.to_thread(importlib.import_module, "kernovad.models.direct")
                self._direct = module.DirectTransport(self._settings.timeout_ms)
            return self._direct

    async def close(self) -> None:
        for transport in (self._direct, self._hosted):
            if transport:
                await transport.close()

    async def _litellm(self) -> "LitellmTransport":
        async with self._importing_hosted:
            if self._hosted is None:
                module = await asyncio.to_thread(importlib.import_module, "kernovad.models.litellm_transport")
                self._hosted = module.LitellmTransport(self._settings.timeout_ms)
            return self._hosted

    async def _ollama_context(self, endpoint: Endpoint, request: ModelRequest) -> int:
        model = request.model
        if model not in self.ollama.limits:
            question = {"model": model.partition("/")[2]}
            self.ollama.learn(model, await (await self.direct()).post(endpoint, "api/show", model, question))
        return self.ollama.size_for(request, self._settings.context_sizes.get(model))
