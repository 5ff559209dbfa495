"""Searching with whatever vectors are ready, and choosing each space's embedder by its language."""

import asyncio
import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.memory import EmbedderStatus
from kernovad.memory.embedders.base import Embedder
from kernovad.memory.search import entries, language
from kernovad.memory.search.entries import Kind, Space
from kernovad.memory.search.indexer import Batch, Indexer
from kernovad.store import Reader, Store

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

T = TypeVar("T")

_WRITER_TIMEOUT_S = 5.0
_READER_TIMEOUT_S = 2.0
_LANGUAGE_SAMPLE = 40
# A space with no more entries is embedded again within seconds, so one query in another language is reason enough.
_SMALL_SPACE = 2000


class Index:
    def __init__(
        self, store: Store, embedder: Embedder | None = None, multilingual: Embedder | None = None
    ) -> None:
        """With `multilingual`, `embedder` serves only the spaces whose text is English."""
        self._store = store
        self._ingests = 0
        self._indexers: dict[bool, Indexer] = {}
        """By the `multilingual` flag of the spaces that each serves."""
        if embedder:
            self._indexers[False] = Indexer(store, embedder, divert=self._divert if multilingual else None)
        if multilingual:
            self._indexers[True] = Indexer(store, multilingual, multilingual=True)
        store.listen(entries.ADDED, self._wake)

    @property
    def max_tokens(self) -> int | None:
        return self._indexers[False].embedder.max_tokens if self._indexers else None

    def problems(self) -> Iterator[Problem]:
        for indexer in self._indexers.values():
            yield from indexer.problems()
        if self._indexers and (refusals := entries.refusals(self._store.reader, None)):
            yield Problem(
                "entries_not_embedded", refusals, "Forget or reword them, or change memory.embedder."
            )

    def status(self, owner: str | None = None) -> EmbedderStatus:
        if not self._indexers:
            return EmbedderStatus("none", "off", 0)
        db = self._store.reader
        indexer = self._indexers[True in self._indexers and entries.has_multilingual(db, owner)]
        status = indexer.status(entries.pending_count(db, owner))
        status.detail = status.detail or entries.refusals(db, owner)
        return status

    async def search(
        self, owner: str, kind: Kind, query: str, rank: Callable[["Matcher"], list[T]]
    ) -> list[T]:
        """Rank an owner's entries and the shared ones, off the loop. With none, nothing is loaded."""
        spaces = entries.visible(self._store.reader, owner, kind)
        if not spaces:
            return []
        await self._match_query_language(spaces, query)
        flags = await self._wait_for_vectors(owner, kind, _READER_TIMEOUT_S)
        queries = {flag: await self._indexers[flag].embed_query(owner, query) for flag in flags}

        def read(db: Reader) -> list[T]:
            from kernovad.memory.search.matcher import Matcher

            return rank(Matcher(db, entries.visible(db, owner, kind), query, queries))

        return await self._store.read(read)

    async def settle(self, owner: str, kind: Kind) -> None:
        """Wait briefly until what was just stored is embedded. This also paces a flood of writes."""
        await self._wait_for_vectors(owner, kind, _WRITER_TIMEOUT_S)

    @contextlib.contextmanager
    def ingesting(self) -> Iterator[None]:
        """Put off long backlogs meanwhile. Reading and embedding at once would leave no core for asks."""
        self._count_ingests(1)
        try:
            yield
        finally:
            self._count_ingests(-1)

    async def serve(self) -> None:
        if len(self._indexers) == 1 and entries.has_multilingual(self._store.reader, None):
            await self._store.write_with_retry(entries.leave_multilingual)
        async with asyncio.TaskGroup() as group:
            for indexer in self._indexers.values():
                group.create_task(indexer.serve())

    async def close(self) -> None:
        for indexer in self._indexers.values():
            await indexer.embedder.close()

    def _count_ingests(self, change: int) -> None:
        self._ingests += change
        for indexer in self._indexers.values():
            indexer.is_deferring = self._ingests > 0
            indexer.wake()

    def _wake(self, _payload: None) -> None:
        for indexer in self._indexers.values():
            indexer.wake()

    async def _wait_for_vectors(self, owner: str, kind: Kind, timeout_s: float) -> list[bool]:
        """Return the flags of the embedders that were waited for. A space may move from the first to the second."""
        flags = []
        for flag, indexer in self._indexers.items():
            if spaces := [
                each for each in entries.visible(self._store.reader, owner, kind) if each.multilingual == flag
            ]:
                await indexer.wait_for_vectors(spaces, timeout_s)
                flags.append(flag)
        return flags

    def _offers_multilingual(self) -> bool:
        return True in self._indexers and not self._indexers[True].embedder.why_unavailable()

    async def _divert(self, batch: Batch) -> bool:
        """Move the spaces of these entries to the multilingual embedder, if they are not in English."""
        if not self._offers_multilingual():
            return False
        foreign = await asyncio.to_thread(
            lambda: {entries.space_of(entry): entry for entry, text in batch if language.is_foreign(text)}
        )
        return await self._move(
            [space for space, last in foreign.items() if await self._is_foreign_up_to(last)]
        )

    async def _match_query_language(self, spaces: Sequence[Space], query: str) -> None:
        """Move spaces to the multilingual embedder if the query is not in English, which the other cannot embed."""
        english = [space for space in spaces if not space.multilingual]
        if not (
            english and self._offers_multilingual() and await asyncio.to_thread(language.is_foreign, query)
        ):
            return
        moving = [
            space.id
            for space in english
            if space.size <= _SMALL_SPACE or await self._is_foreign_up_to(space.entry(space.last_number))
        ]
        if moving:
            # They keep their vectors unless the multilingual embedder works.
            await self._indexers[True].wait_until_loaded(_READER_TIMEOUT_S)
            if self._indexers[True].is_usable():
                await self._move(moving)

    async def _is_foreign_up_to(self, entry: int) -> bool:
        texts = entries.texts_up_to(self._store.reader, entry, _LANGUAGE_SAMPLE)
        return await asyncio.to_thread(language.has_much_foreign, texts)

    async def _move(self, spaces: list[int]) -> bool:
        if spaces:
            await self._store.write_with_retry(lambda tx: entries.make_multilingual(tx, spaces))
        return bool(spaces)
