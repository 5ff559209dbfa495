"""Choosing a model, and calling it as a step."""

import asyncio
import importlib
import re
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from kernova_client.errors import ModelNotConfigured, ModelUnavailable
from kernova_client.protocol.daemon import Notice
from kernova_client.protocol.models import ModelChoice, ModelRef
from kernovad.config import Settings
from kernovad.config.models import ProviderSettings
from kernovad.config.section import Secret
from kernovad.engine import Effect, Retry, StepCall, backoff_ms, charge
from kernovad.models.endpoint import Endpoint
from kernovad.models.local.hub import DEFAULT_CHAT_MODEL
from kernovad.models.local.prompting import complete_locally
from kernovad.models.local.server import LocalServer
from kernovad.models.request import ModelReply, ModelRequest, OnText
from kernovad.store import Tx

if TYPE_CHECKING:
    from kernovad.models.direct import Direct

_USUAL_CONTEXT = 32_768
_LONGEST_RETRY_MS = 600_000


class Models:
    def __init__(
        self, settings: Settings, environ: Mapping[str, str], tell: Callable[[Notice], None]
    ) -> None:
        self.local = LocalServer(settings.models.local, environ, tell)
        self._settings = settings
        self._environ = environ
        self._direct: Direct | None = None

    def choose(self, *wishes: ModelRef | None) -> str:
        """The first model that is wished for, or else the default, as `provider/model`."""
        wish = next((wish for wish in wishes if wish), self._settings.models.default)
        if isinstance(wish, ModelChoice):
            wish = f"{wish.provider}/{wish.model or ''}"
        if wish is None:
            return self._embedded_default()
        provider, _, model = wish.partition("/")
        if not model:
            raise ModelNotConfigured(f"`{wish}` is not a model. Write it as provider/model.")
        if provider != "local":
            self._endpoint(provider)
        return wish

    def context_size(self, model: str) -> int:
        """How many tokens a request to this model may hold, with its reply."""
        return self._settings.models.local.context_size if model.startswith("local/") else _USUAL_CONTEXT

    def needs_download(self, model: str) -> bool:
        return model.startswith("local/") and not self.local.has(model.removeprefix("local/"))

    async def complete(
        self, call: StepCall, request: ModelRequest, on_text: OnText | None = None
    ) -> Effect[ModelReply]:
        """The body of any step that calls a model. The run is charged in the step's commit."""
        try:
            reply = await self._attempt(request, on_text)
        except ModelUnavailable as error:
            if call.attempt > self._settings.models.max_retries:
                raise
            asked_for = min(error.data.get("retryAfterMs") or 0, _LONGEST_RETRY_MS)
            raise Retry(error, asked_for or backoff_ms(call.attempt, 500, 30_000)) from None

        def record(tx: Tx) -> ModelReply:
            charge(tx, call.run, reply.usage)
            return reply

        return record

    async def close(self) -> None:
        await self.local.close()
        if self._direct:
            await self._direct.close()

    async def _attempt(self, request: ModelRequest, on_text: OnText | None) -> ModelReply:
        provider, _, model = request.model.partition("/")
        direct = await self._direct_transport()
        if provider != "local":
            return await direct.complete(self._endpoint(provider), request, on_text)
        async with self.local.serving(model) as endpoint:
            return await complete_locally(lambda *args: direct.complete(endpoint, *args), request, on_text)

    async def _direct_transport(self) -> "Direct":
        if self._direct is None:
            # aiohttp takes a fifth of a second to import, which neither start-up nor the loop should pay.
            module = await asyncio.to_thread(importlib.import_module, "kernovad.models.direct")
            self._direct = self._direct or module.Direct(self._settings.models.timeout_ms)
        return self._direct

    def _endpoint(self, provider: str) -> Endpoint:
        settings = self._settings.providers.get(provider, ProviderSettings())
        prefix = re.sub(r"\W", "_", provider).upper()
        base_url = settings.base_url or self._environ.get(f"{prefix}_BASE_URL")
        if not base_url:
            raise ModelNotConfigured(
                f"The provider `{provider}` has no address. Set providers.{provider}.base_url or {prefix}_BASE_URL."
            )
        key = self._environ.get(f"{prefix}_API_KEY", "").strip()
        return Endpoint(base_url, settings.api_key or (Secret(key) if key else None), f"{prefix}_API_KEY")

    def _embedded_default(self) -> str:
        if self._settings.env == "production" and not self.local.has(DEFAULT_CHAT_MODEL):
            raise ModelNotConfigured(
                "No model is chosen, and in production nothing is downloaded unasked. Set models.default in "
                f"kernova.toml, or KERNOVA_MODEL, to provider/model; `local/{DEFAULT_CHAT_MODEL}` allows the download."
            )
        return f"local/{DEFAULT_CHAT_MODEL}"
