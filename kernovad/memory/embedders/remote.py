"""OpenAI, Voyage and Ollama, which all answer `POST /v1/embeddings` in one shape."""

import asyncio
import importlib
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.spend import BudgetExceeded
from kernovad.config.section import Secret
from kernovad.memory.embedders.base import Embedder, EmbedderDown, TextRefused, unit
from kernovad.models.embedding_meter import EmbeddingMeter
from kernovad.models.request import BYTES_PER_TOKEN

if TYPE_CHECKING:
    import aiohttp

# A token is at least a byte, so this stays within the 8,192 that OpenAI accepts in one text.
_MAX_BYTES = 8000
_TIMEOUT_S = 60
# Ollama and llama.cpp answer 500 to a text that is too long.
_REFUSALS = (400, 413, 422, 500)


class _Item(msgspec.Struct):
    embedding: list[float]
    index: int = 0


class _Usage(msgspec.Struct):
    total_tokens: int = 0


class _Reply(msgspec.Struct):
    data: list[_Item]
    usage: _Usage | None = None


class RemoteEmbedder(Embedder):
    max_tokens = _MAX_BYTES // 4

    def __init__(
        self, provider: str, model: str, base_url: str, key: Secret | None, meter: EmbeddingMeter | None
    ) -> None:
        """A Temporal worker has no `meter`, and is asked only for what is free."""
        self.name = f"{provider}/{model}"
        self.is_portable = provider == "ollama" and (meter is None or meter.is_free(self.name))
        self._provider = provider
        self._model = model
        self._url = f"{base_url.rstrip('/')}/embeddings"
        self._key = key
        self._meter = meter
        self._session: aiohttp.ClientSession | None = None

    async def embed(self, texts: Sequence[str], *, query: bool) -> list[bytes]:
        return await self.embed_for([DEFAULT] * len(texts), texts, query=query)

    async def embed_for(self, owners: Sequence[str], texts: Sequence[str], *, query: bool) -> list[bytes]:
        try:
            if self._meter:
                self._meter.check(self.name)
        except BudgetExceeded as error:
            raise EmbedderDown(error.message) from None
        inputs = [text.encode()[:_MAX_BYTES].decode(errors="ignore") for text in texts]
        request: dict[str, object] = {"model": self._model, "input": inputs}
        if self._provider == "voyage":
            request["input_type"] = "query" if query else "document"
        vectors, counted = await asyncio.to_thread(self._vectors, await self._post(request), len(texts))
        if not self._meter:
            return vectors

        sizes: Counter[str] = Counter()
        for owner, text in zip(owners, inputs, strict=True):
            sizes[owner] += len(text.encode()) + 1
        tokens_per_byte = counted / sizes.total() if 0 < counted < 10**12 else 1 / BYTES_PER_TOKEN
        await self._meter.charge(
            self.name, {owner: round(size * tokens_per_byte) for owner, size in sizes.items()}
        )
        return vectors

    async def close(self) -> None:
        if self._session:
            await self._session.close()

    async def _post(self, request: dict[str, object]) -> bytes:
        if self._session is None:
            await asyncio.to_thread(importlib.import_module, "aiohttp")
        import aiohttp

        self._session = self._session or aiohttp.ClientSession(
            timeout=aiohttp.ClientTimeout(_TIMEOUT_S), trust_env=True
        )
        headers = {"Authorization": f"Bearer {self._key.reveal()}"} if self._key else {}
        # Neither the address nor the reply is quoted, since either may hold the key.
        try:
            async with self._session.post(self._url, json=request, headers=headers) as response:
                if response.status in (401, 403):
                    raise EmbedderDown(
                        f"{self.name} answered {response.status}. Set {self._provider.upper()}_API_KEY."
                    )
                if response.status != 200:
                    failure = TextRefused if response.status in _REFUSALS else EmbedderDown
                    raise failure(f"{self.name} answered {response.status} {response.reason}.")
                return await response.read()
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            raise EmbedderDown(f"Cannot reach {self.name}: {type(error).__name__}.") from None

    def _vectors(self, body: bytes, count: int) -> tuple[list[bytes], int]:
        """And the tokens that the provider counted, if it says."""
        try:
            reply = msgspec.json.decode(body, type=_Reply)
            items = sorted(reply.data, key=lambda item: item.index)
            vectors = [unit(item.embedding) for item in items]
        except (msgspec.DecodeError, ValueError) as error:
            raise TextRefused(f"The reply of {self.name} holds no embeddings: {error}.") from None
        if len(vectors) != count:
            raise EmbedderDown(f"{self.name} gave {len(vectors)} vectors for {count} texts.")
        return vectors, reply.usage.total_tokens if reply.usage else 0
