"""Keeping vectors in step with entries, and searching with whatever is ready.

Vectors are derived data. Each space records how far it is embedded, so after a crash, an outage or a change
of embedder, the work that is left is simply what lies beyond that mark.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.memory import EmbedderStatus
from kernovad import clock
from kernovad.engine import backoff_ms
from kernovad.memory.embedders.base import Embedder, EmbedderDown
from kernovad.memory.search import entries
from kernovad.memory.search.entries import Kind, Space
from kernovad.store import Reader, Store

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher
    from kernovad.memory.search.shortlist import Shortlists

T = TypeVar("T")

log = logging.getLogger(__name__)

_BATCH = 32
_PROBE = "The quick brown fox remembers where it left its keys."
_LOADING_S = 120.0
_WRITER_TIMEOUT_S = 5.0
_READER_TIMEOUT_S = 2.0
_QUERY_S = 5.0
# Nobody waits for a backlog longer than this.
_MAX_AWAITED = 2000


class Index:
    def __init__(self, store: Store, embedder: Embedder | None) -> None:
        self._store = store
        self._embedder = embedder
        self._vector_bytes: int | None = None
        """Known once the embedder has answered, and the stored vectors have been checked against it."""
        self._fault: str | None = None
        self._rebuilding = False
        self._silent = False
        """Someone has waited in vain for any answer, so nobody waits again until there is one."""
        self._shortlists: Shortlists | None = None
        self._work = asyncio.Event()
        self._progress = asyncio.Event()
        store.listen(entries.ADDED, self._added)

    def problems(self) -> Iterator[Problem]:
        if self._fault:
            yield Problem(
                "embedder_down", self._why_down(), "It is tried again by itself. Or change memory.embedder."
            )

    def _why_down(self) -> str:
        return f"The embedder is down, so text search serves alone. {self._fault}"

    def status(self, owner: str | None = None) -> EmbedderStatus:
        embedder = self._embedder
        if embedder is None:
            return EmbedderStatus("none", "off", 0)
        pending = entries.pending_count(self._store.reader, owner)
        if reason := embedder.withheld():
            return EmbedderStatus(embedder.name, "off", pending, reason)
        if self._fault:
            return EmbedderStatus(embedder.name, "down", pending, self._why_down())
        if self._silent:
            return EmbedderStatus(
                embedder.name, "down", pending, "It has not answered, so text search serves alone."
            )
        return EmbedderStatus(
            embedder.name, "indexing" if pending else "ready" if self._vector_bytes else "idle", pending
        )

    async def search(
        self, owner: str, kind: Kind, query: str, rank: Callable[["Matcher"], list[T]]
    ) -> list[T]:
        """Rank an owner's entries and the shared ones, off the loop. With none, nothing is loaded."""
        spaces = entries.visible(self._store.reader, owner, kind)
        if not spaces:
            return []
        await self._settle(spaces, _READER_TIMEOUT_S)
        vector = await self._embed_query(query)

        def read(db: Reader) -> list[T]:
            from kernovad.memory.search.matcher import Matcher
            from kernovad.memory.search.shortlist import Shortlists

            shortlists = self._shortlists = self._shortlists or Shortlists()
            return rank(Matcher(db, entries.visible(db, owner, kind), query, vector, shortlists))

        return await self._store.read(read)

    async def settle(self, owner: str, kind: Kind) -> None:
        """Give the embedder a moment for what was just stored. This also holds a flood of writes to its pace."""
        await self._settle(entries.visible(self._store.reader, owner, kind), _WRITER_TIMEOUT_S)

    async def serve(self) -> None:
        embedder = self._embedder
        if embedder is None:
            return
        if entries.behind(self._store.reader, 1) or entries.embedder_name(self._store.reader) not in (
            None,
            embedder.name,
        ):
            self._work.set()
        alarm, failures = clock.Alarm(self._work.set), 0
        try:
            while True:
                await self._work.wait()
                self._work.clear()
                try:
                    await self._catch_up(embedder)
                    failures = 0
                except EmbedderDown as error:
                    self._fail(str(error))
                    failures += 1
                    alarm.set(clock.now() + backoff_ms(failures, 500, 60_000))
                self._announce()
        finally:
            alarm.clear()

    async def close(self) -> None:
        if self._embedder:
            await self._embedder.close()

    def _added(self, _news: None) -> None:
        if not self._fault:
            self._work.set()

    def _usable(self) -> bool:
        return self._embedder is not None and not (self._fault or self._silent or self._embedder.withheld())

    async def _settle(self, spaces: Sequence[Space], timeout_s: float) -> None:
        spaces = [space for space in spaces if space.last_number - space.embedded_through <= _MAX_AWAITED]

        def is_done() -> bool:
            return self._rebuilding or all(entries.is_embedded(self._store.reader, space) for space in spaces)

        if self._embedder and self._vector_bytes is None:
            await self._until(
                lambda: self._vector_bytes is not None, _LOADING_S if self._embedder.loads else timeout_s
            )
        await self._until(is_done, timeout_s)

    async def _until(self, condition: Callable[[], bool], seconds: float) -> None:
        progress = self._progress
        try:
            async with asyncio.timeout(seconds):
                while self._usable() and not condition():
                    self._work.set()
                    await self._progress.wait()
        except TimeoutError:
            self._silent = not progress.is_set()

    def _announce(self) -> None:
        self._silent = False
        self._progress.set()
        self._progress = asyncio.Event()

    def _fail(self, reason: str) -> None:
        if self._fault is None:
            log.warning("The embedder is down: %s", reason)
        self._fault = reason
        # What comes back may be another model.
        self._vector_bytes = None

    async def _embed_query(self, query: str) -> bytes | None:
        if self._embedder is None or self._vector_bytes is None or not self._usable():
            return None
        try:
            async with asyncio.timeout(_QUERY_S):
                return (await self._embed(self._embedder, [query], query=True))[0]
        except (EmbedderDown, TimeoutError) as error:
            self._fail(str(error) or f"It gave no answer in {_QUERY_S:.0f} s.")
            self._work.set()
            return None

    async def _embed(self, embedder: Embedder, texts: list[str], *, query: bool = False) -> list[bytes]:
        vectors = await embedder.embed(texts, query=query)
        if any(len(vector) != self._vector_bytes for vector in vectors):
            raise EmbedderDown("Its vectors have changed in size.")
        return vectors

    async def _catch_up(self, embedder: Embedder) -> None:
        if embedder.withheld():
            return
        if self._vector_bytes is None:
            (probe,) = await embedder.embed([_PROBE], query=False)
            if await self._store.write_with_retry(
                lambda tx: entries.adopt_embedder(tx, embedder.name, probe)
            ):
                log.info("The embedder is now %s. Every entry is being embedded again.", embedder.name)
                self._shortlists, self._rebuilding = None, True
            self._vector_bytes = len(probe)
            self._announce()
        while spaces := entries.behind(self._store.reader, _BATCH):
            await self._embed_some(embedder, spaces)
            self._fault = None
            self._announce()
        self._fault, self._rebuilding = None, False

    async def _embed_some(self, embedder: Embedder, spaces: list[Space]) -> None:
        batch: list[tuple[int, str]] = []
        through = []
        for space in spaces:
            room = _BATCH - len(batch)
            if room:
                found = entries.unembedded(self._store.reader, space, room)
                batch += found
                through.append(found[-1][0] if len(found) == room else space.entry(space.last_number))
        vectors = await self._embed(embedder, [text for _, text in batch]) if batch else []
        pairs = list(zip((entry for entry, _ in batch), vectors, strict=True))
        await self._store.write_with_retry(lambda tx: entries.store_vectors(tx, pairs, through))
