"""Memory."""

from datetime import datetime
from typing import Any, TypedDict, Unpack

from kernova_client._app.core import AppCore
from kernova_client._wire import build
from kernova_client.protocol import memory
from kernova_client.protocol.memory import LayerName, MemoryEntry


class RememberOptions(TypedDict, total=False):
    tier: LayerName | None
    importance: float | None
    source: str | None
    owner: str | None
    shared: bool
    thread_id: str | None
    metadata: dict[str, Any]
    created_at: datetime | str | None
    ttl_ms: int | None
    key: str | None


class RecallOptions(TypedDict, total=False):
    tier: LayerName | None
    owner: str | None
    min_similarity: float | None


class Remembering(AppCore):
    async def remember(
        self,
        content: str,
        layer: LayerName | None = None,
        tags: list[str] | None = None,
        **options: Unpack[RememberOptions],
    ) -> MemoryEntry:
        """Store an entry, by default in `longterm`. It can be recalled as soon as this returns."""
        params = build(memory.Remember, content=content, layer=layer, tags=tags or [], **options)
        return await self._call(memory.REMEMBER, params)

    async def recall(
        self,
        query: str,
        layer: LayerName | None = None,
        limit: int = 10,
        tags: list[str] | None = None,
        **options: Unpack[RecallOptions],
    ) -> list[MemoryEntry]:
        """Find the owner's entries and the shared ones, by words and by meaning, best first."""
        params = build(memory.Recall, query=query, layer=layer, limit=limit, tags=tags or [], **options)
        return await self._call(memory.RECALL, params)
