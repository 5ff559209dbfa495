"""Keeping the vectors of one embedder in step with the entries, in the background.

Vectors are derived data. Each space records how far it is embedded, so after a crash, an outage or a change
of embedder, the work that is left is simply what lies beyond that mark.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from kernova_client.protocol.base import DEFAULT
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.memory import EmbedderStatus
from kernovad import clock
from kernovad.engine import backoff_ms
from kernovad.memory.embedders.base import PROBE, Embedder, EmbedderDown, TextRefused
from kernovad.memory.search import bits, entries
from kernovad.memory.search.calibration import UNRELATED_TEXTS, Calibration
from kernovad.memory.search.entries import Space
from kernovad.memory.search.precautions import EXAMPLES
from kernovad.store import Store

log = logging.getLogger(__name__)

Batch = list[tuple[int, str]]
"""Entries, each with the text to embed."""

_BATCH_SIZE = 32
_LOAD_TIMEOUT_S = 120.0
_QUERY_TIMEOUT_S = 5.0
# Nobody waits for a backlog longer than this.
_MAX_AWAITED = 2000


class Query(NamedTuple):
    vector: bytes
    calibration: Calibration | None
    """None if the embedder knows only words."""


class Indexer:
    def __init__(
        self,
        store: Store,
        embedder: Embedder,
        *,
        multilingual: bool = False,
        divert: Callable[[Batch], Awaitable[bool]] | None = None,
    ) -> None:
        """It serves the spaces whose flag is `multilingual`. `divert` says if it gave some to another embedder."""
        self.embedder = embedder
        self.is_deferring = False
        """Leave the backlogs for which nobody waits until later."""
        self._store = store
        self._multilingual = multilingual
        self._divert = divert
        self._vector_bytes: int | None = None
        """Known once the embedder has answered, and the stored vectors have been checked against it."""
        self._calibration: Calibration | None = None
        self._fault: str | None = None
        self._is_wanted = False
        """Someone waits for it to load, even if no entry does."""
        self._rebuilding = False
        self._timed_out = False
        """A wait has timed out with no answer, so callers do not wait again until the embedder answers."""
        self._work = asyncio.Event()
        self._progress = asyncio.Event()

    def problems(self) -> Iterator[Problem]:
        if self._fault:
            yield Problem(
                "embedder_down", self._why_down(), "It is tried again by itself. Or change memory.embedder."
            )

    def status(self, pending: int) -> EmbedderStatus:
        name = self.embedder.name
        if reason := self.embedder.why_unavailable():
            return EmbedderStatus(name, "off", pending, reason)
        if self._fault:
            return EmbedderStatus(name, "down", pending, self._why_down())
        if self._timed_out:
            return EmbedderStatus(name, "down", pending, "It has not answered, so text search serves alone.")
        return EmbedderStatus(
            name, "indexing" if pending else "ready" if self._vector_bytes else "idle", pending
        )

    def wake(self) -> None:
        if not self._fault:
            self._work.set()

    def is_usable(self) -> bool:
        return not (self._fault or self._timed_out or self.embedder.why_unavailable())

    async def serve(self) -> None:
        if entries.embedder_name(self._store.reader, self._multilingual) not in (None, self.embedder.name):
            await self._store.write_with_retry(lambda tx: entries.mark_stale(tx, self._multilingual))
            self._rebuilding = True
        self._work.set()
        alarm, failures = clock.Alarm(self._work.set), 0
        try:
            while True:
                await self._work.wait()
                self._work.clear()
                try:
                    await self._catch_up()
                    failures = 0
                except EmbedderDown as error:
                    self._fail(str(error))
                    failures += 1
                    alarm.set(clock.now() + backoff_ms(failures, 500, 60_000))
                self._note_progress()
        finally:
            alarm.clear()

    async def wait_until_loaded(
        self, timeout_s: float, is_needless: Callable[[], bool] = lambda: False
    ) -> None:
        if self._vector_bytes is None:
            seconds = _LOAD_TIMEOUT_S if self.embedder.may_download else timeout_s
            await self._until(lambda: self._vector_bytes is not None or is_needless(), seconds)

    async def wait_for_vectors(self, spaces: Sequence[Space], timeout_s: float) -> None:
        """Wait until what these spaces hold is embedded, or they have gone to another embedder."""
        db = self._store.reader
        recent = list(filter(_is_awaited, spaces))
        await self.wait_until_loaded(timeout_s, lambda: all(entries.has_moved(db, space) for space in spaces))
        await self._until(
            lambda: self._rebuilding or all(entries.is_embedded(db, each) for each in recent), timeout_s
        )

    async def embed_query(self, owner: str, query: str) -> Query | None:
        if self._vector_bytes is None or not self.is_usable():
            return None
        try:
            async with asyncio.timeout(_QUERY_TIMEOUT_S):
                return Query((await self._embed([query], [owner], query=True))[0], self._calibration)
        except TextRefused:
            return None
        except (EmbedderDown, TimeoutError) as error:
            self._fail(str(error) or f"It gave no answer in {_QUERY_TIMEOUT_S:.0f} s.")
            self._work.set()
            return None

    def _why_down(self) -> str:
        return f"The embedder is down, so text search serves alone. {self._fault}"

    async def _until(self, condition: Callable[[], bool], seconds: float) -> None:
        progress = self._progress
        try:
            async with asyncio.timeout(seconds):
                while self.is_usable() and not condition():
                    self._is_wanted = True
                    self._work.set()
                    await self._progress.wait()
        except TimeoutError:
            self._timed_out = not progress.is_set()

    def _note_progress(self) -> None:
        self._timed_out = False
        self._progress.set()
        self._progress = asyncio.Event()

    def _fail(self, reason: str) -> None:
        if self._fault is None:
            log.warning("The embedder is down: %s", reason)
        self._fault, self._is_wanted = reason, True
        # The server may come back with another model.
        self._vector_bytes = None

    async def _embed(
        self, texts: list[str], owners: Sequence[str] = (DEFAULT,), *, query: bool = False
    ) -> list[bytes]:
        vectors = await self.embedder.embed_for(owners, texts, query=query)
        if any(len(vector) != self._vector_bytes for vector in vectors):
            raise EmbedderDown("Its vectors have changed in size.")
        return vectors

    async def _catch_up(self) -> None:
        db = self._store.reader
        while spaces := self._due():
            batch, through = self._next_batch(spaces)
            if self._divert and await self._divert(batch):
                self._is_wanted = False
            elif self.embedder.why_unavailable():
                return
            elif self._vector_bytes is None:
                await self._load()
            else:
                vectors = await self._vectors_of(batch)
                await self._store.write_with_retry(
                    partial(entries.store_vectors, vectors=vectors, through=through)
                )
                self._fault = None
            self._note_progress()
        if self._is_wanted and self._vector_bytes is None and not self.embedder.why_unavailable():
            await self._load()
            self._work.set()
            return
        self._fault, self._rebuilding = None, False
        self._note_progress()
        for space in filter(bits.is_behind, entries.large(db, self._multilingual)):
            await self._store.write_with_retry(partial(bits.extend, space_id=space.id))
            self._work.set()

    def _due(self) -> list[Space]:
        spaces = entries.behind(self._store.reader, self._multilingual, _BATCH_SIZE)
        return list(filter(_is_awaited, spaces)) if self.is_deferring else spaces

    async def _load(self) -> None:
        """Have the embedder answer, and find out whether the stored vectors are its own."""
        name = self.embedder.name
        texts = [PROBE, *UNRELATED_TEXTS, *EXAMPLES]
        vectors = dict(zip(texts, await self.embedder.embed(texts, query=False), strict=True))
        probe = vectors[PROBE]
        if self.embedder.knows_meaning:
            self._calibration = Calibration([vectors[text] for text in UNRELATED_TEXTS], vectors)
        if await self._store.write_with_retry(
            lambda tx: entries.adopt_embedder(tx, self._multilingual, name, probe)
        ):
            log.info("The embedder is now %s. Every entry is being embedded again.", name)
            self._rebuilding = True
        self._vector_bytes = len(probe)

    def _next_batch(self, spaces: list[Space]) -> tuple[Batch, list[Space]]:
        """Entries to embed, and their spaces as they will be afterwards."""
        batch: Batch = []
        through = []
        for space in spaces:
            if room := _BATCH_SIZE - len(batch):
                found = entries.unembedded(self._store.reader, space, room)
                batch += found
                last = found[-1][0] - space.entry(0) if len(found) == room else space.last_number
                through.append(space._replace(embedded_through=last))
        return batch, through

    async def _vectors_of(self, batch: Batch) -> dict[int, bytes | str]:
        """Each entry's vector, or why the embedder refuses its text."""
        owners = entries.owners_of(self._store.reader, [entry for entry, _ in batch])
        try:
            vectors = await self._embed([text for _, text in batch], owners) if batch else []
            return {entry: vector for (entry, _), vector in zip(batch, vectors, strict=True)}
        except TextRefused:
            # If it refuses the probe too, it is down, and the texts are not at fault.
            await self._embed([PROBE])
        results: dict[int, bytes | str] = {}
        for (entry, text), owner in zip(batch, owners, strict=True):
            try:
                (results[entry],) = await self._embed([text], [owner])
            except TextRefused as error:
                await self._embed([PROBE])
                results[entry] = str(error)
        return results


def _is_awaited(space: Space) -> bool:
    return space.last_number - space.embedded_through <= _MAX_AWAITED
