"""Ingesting and searching documents: the `documents` and `chunks` tables.

A long document is written in many small commits while it is hidden, and then takes the old version's place in one.
So nobody waits on it, and a search never sees half of it.
"""

import asyncio
import contextlib
import hashlib
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from kernova_client.errors import Conflict, InvalidParams, LimitExceeded, StorageError
from kernova_client.protocol.base import Listing, Page, new_id
from kernova_client.protocol.rag import Document, Ingest, Passage, QueryDocuments, UnreadableDocument
from kernovad import clock
from kernovad.config.memory import RagSettings
from kernovad.memory.search import entries
from kernovad.memory.search.index import Index
from kernovad.readers import formats
from kernovad.readers.pool import Readers
from kernovad.readers.values import Chunk, ChunkLimits, File, Reading
from kernovad.store import Reader, Row, Store, Tx, dump, load, page

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

OnProgress = Callable[[str, int, int], object]
"""Is told the stage, how much of it is done, and of how much."""

_BATCH_SIZE = 32
# After each batch, others get the database for this many times as long as the batch had it.
_PAUSE_FACTOR = 4
_MAX_PAUSE_S = 0.05
# An ingest that is quicker than this reports no progress, and a slower one reports it this often.
_PROGRESS_EVERY_S = 1.0

_SELECT = """SELECT documents.id, source, format, chunks, owner, shared, metadata, ingested_at, warnings
    FROM documents JOIN spaces ON spaces.id = space"""


class Documents:
    def __init__(self, store: Store, index: Index, readers: Readers, settings: RagSettings) -> None:
        self._store = store
        self._index = index
        self._readers = readers
        self._settings = settings
        self._drafts: set[str] = set()
        """The hidden documents that are being written."""
        self._batching = asyncio.Lock()
        self._has_hidden = asyncio.Event()

    async def ingest(
        self,
        owner: str,
        params: Ingest,
        commit: Callable[[Callable[[Tx], Document]], Awaitable[Document]],
        on_progress: OnProgress,
    ) -> Document:
        """Read and store a document. `commit` runs the last transaction, which makes it the current version."""
        report = _throttled(on_progress)
        with self._index.ingesting():
            return await self._save(owner, params, await self._read(params, report), commit, report)

    def remove(self, tx: Tx, owner: str, source: str, *, shared: bool = False) -> bool:
        """Hide a document at once. A long one's chunks are then deleted in the background, or by `purge`."""
        document = _find(tx, entries.find_space(tx, owner, "chunk", shared), source)
        if document is None:
            return False
        tx.execute("UPDATE documents SET hidden = 1, source = ? WHERE id = ?", (new_id("removed"), document))
        _delete_batch(tx, document)
        tx.after_commit(self._has_hidden.set)
        return True

    async def purge(self) -> None:
        """Delete the hidden documents that no ingest is writing."""
        sql = (
            "SELECT id FROM documents WHERE hidden AND source NOT IN (SELECT value FROM json_each(?)) LIMIT 1"
        )
        while document := self._store.reader.value(sql, (dump(list(self._drafts)),)):
            await self._write_batch(partial(_delete_batch, document=document))

    async def serve(self) -> None:
        while True:
            self._has_hidden.clear()
            # While the disk refuses writes, which is reported, what is left over stays hidden.
            with contextlib.suppress(StorageError):
                await self.purge()
            await self._has_hidden.wait()

    def listed(self, db: Reader, owner: str, query: Listing) -> Page[Document]:
        rows = db.all(
            f"""{_SELECT} WHERE (owner = ? OR shared) AND NOT hidden AND documents.id > ?
            ORDER BY documents.id LIMIT ? + 1""",
            (owner, int(query.cursor or 0), query.limit),
        )
        return page(rows, query.limit, _document)

    async def query(self, owner: str, params: QueryDocuments) -> list[Passage]:
        return await self._index.search(
            owner, "chunk", params.query, lambda matcher: _passages(matcher, params)
        )

    async def _read(self, params: Ingest, report: OnProgress) -> Reading:
        name, format = params.source or "The document", params.format
        if params.content is not None and params.data is None:
            file = File(params.content.encode(), name, format=format)
            # Text that was taken out of a file may come under the file's name.
            if (format or formats.by_name(name)) in formats.BINARY_FORMATS:
                file.format = "text"
        elif params.data is not None and params.content is None:
            file = File(params.data, name, format=format)
        else:
            raise InvalidParams("Invalid params: give either `content` or `data`.", field="content")
        limits = ChunkLimits(self._settings.chunk_size, self._index.max_tokens, self._settings.max_chunks)
        reading = await self._readers.read(file, limits, partial(report, "Reading"))
        if not reading.chunks:
            raise UnreadableDocument(" ".join([f"{name} is empty: it holds no text.", *reading.warnings]))
        if len(reading.chunks) > limits.count:
            raise LimitExceeded(
                f"{name} makes more than {limits.count} chunks. Split it, or raise rag.max_chunks."
            )
        return reading

    async def _save(
        self,
        owner: str,
        params: Ingest,
        reading: Reading,
        commit: Callable[[Callable[[Tx], Document]], Awaitable[Document]],
        report: OnProgress,
    ) -> Document:
        chunks, digest = reading.chunks, await asyncio.to_thread(_digest, reading.chunks)
        source, draft, stored = params.source or f"sha256:{digest.hex()[:16]}", new_id("draft"), 0

        def is_current(db: Reader) -> bool:
            space = entries.find_space(db, owner, "chunk", params.shared)
            sql = "SELECT 1 FROM documents WHERE space = ? AND source = ? AND digest = ?"
            return bool(db.value(sql, (space, source, digest)))

        def add_chunks(tx: Tx, end: int) -> int:
            space = entries.ensure_space(tx, owner, "chunk", params.shared)
            if not stored:
                tx.execute(
                    """INSERT INTO documents (space, source, format, digest, chunks, metadata, ingested_at, hidden)
                    VALUES (?, ?, ?, ?, ?, '{}', ?, 1)""",
                    (space, draft, reading.format, digest, len(chunks), tx.now),
                )
            document = _find(tx, space, draft)
            if document is None:
                raise Conflict(f"The owner `{owner}` was removed during the ingest.")
            _add_chunks(tx, space, document, source, chunks[stored:end], stored)
            if draft not in self._drafts:  # The ingest was cancelled while this was queued.
                tx.after_commit(self._has_hidden.set)
            return document

        def finish(tx: Tx) -> Document:
            if is_current(tx):
                document = _find(tx, entries.find_space(tx, owner, "chunk", params.shared), source)
            else:
                document = add_chunks(tx, len(chunks))
                self.remove(tx, owner, source, shared=params.shared)
            tx.execute(
                """UPDATE documents SET source = ?, format = ?, metadata = ?, warnings = ?, ingested_at = ?, hidden = 0
                WHERE id = ?""",
                (source, reading.format, dump(params.metadata), dump(reading.warnings), tx.now, document),
            )
            return _document(tx.all(f"{_SELECT} WHERE documents.id = ?", (document,))[0])

        self._drafts.add(draft)
        try:
            while len(chunks) - stored > _BATCH_SIZE and not is_current(self._store.reader):
                await self._write_batch(partial(add_chunks, end=stored + _BATCH_SIZE))
                stored += _BATCH_SIZE
                report("Storing", stored, len(chunks))
            document = await commit(finish)
        finally:
            self._drafts.remove(draft)
            self._has_hidden.set()
        report("Storing", len(chunks), len(chunks))
        return document

    async def _write_batch(self, transaction: Callable[[Tx], object]) -> None:
        async with self._batching:
            started = time.monotonic()
            await self._store.write(transaction)
            await asyncio.sleep(min((time.monotonic() - started) * _PAUSE_FACTOR, _MAX_PAUSE_S))


def _throttled(on_progress: OnProgress) -> OnProgress:
    due, has_reported = time.monotonic() + _PROGRESS_EVERY_S, False

    def report(stage: str, done: int, total: int) -> None:
        nonlocal due, has_reported
        if time.monotonic() >= due or (has_reported and done == total):
            due, has_reported = time.monotonic() + _PROGRESS_EVERY_S, True
            on_progress(stage, done, total)

    return report


def _digest(chunks: Sequence[Chunk]) -> bytes:
    return hashlib.sha256(dump(chunks).encode()).digest()


def _find(db: Reader, space: int | None, source: str) -> int | None:
    document: int | None = db.value(
        "SELECT id FROM documents WHERE space = ? AND source = ?", (space, source)
    )
    return document


def _chunk_ids(db: Reader, document: int | None, limit: int = -1) -> list[int]:
    return [row[0] for row in db.all("SELECT id FROM chunks WHERE document = ? LIMIT ?", (document, limit))]


def _add_chunks(tx: Tx, space: int, document: int, source: str, chunks: Sequence[Chunk], start: int) -> None:
    file_name = source.rpartition("/")[2]
    for position, chunk in enumerate(chunks, start):
        entry = entries.add(tx, space, chunk.heading, chunk.text, file_name)
        row = (entry, document, position, chunk.page, chunk.start_line, chunk.end_line)
        tx.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", row)


def _delete_batch(tx: Tx, document: int) -> None:
    # A draft whose ingest was cancelled during its last commit has become the current version after all.
    if not tx.value("SELECT hidden FROM documents WHERE id = ?", (document,)):
        return
    ids = _chunk_ids(tx, document, _BATCH_SIZE + 1)
    entries.delete(tx, ids)
    if len(ids) <= _BATCH_SIZE:
        tx.execute("DELETE FROM documents WHERE id = ?", (document,))


def _passages(matcher: "Matcher", params: QueryDocuments) -> list[Passage]:
    db, only = matcher.db, None
    if params.source:
        only = [
            entry for space in matcher.spaces for entry in _chunk_ids(db, _find(db, space.id, params.source))
        ]
    sql = "SELECT id FROM documents INDEXED BY documents_hidden WHERE hidden AND space = ?"
    hidden = {
        entry
        for space in matcher.spaces
        for (each,) in db.all(sql, (space.id,))
        for entry in _chunk_ids(db, each)
    }
    passages = []
    for entry, match in matcher.best(params.limit, only, params.min_similarity, hidden):
        content, source, position, heading, page_number, start_line, end_line, metadata = db.all(
            """SELECT content, source, position, title, page, start_line, end_line, metadata
            FROM chunks JOIN entries USING (id) JOIN documents ON documents.id = document WHERE chunks.id = ?""",
            (entry,),
        )[0]
        passages.append(
            Passage(
                content=content,
                source=source,
                index=position,
                heading=heading,
                page=page_number,
                start_line=start_line,
                end_line=end_line,
                metadata=load(metadata),
                score=match.score,
                similarity=match.similarity,
            )
        )
    return passages


def _document(row: Row) -> Document:
    _, source, format, chunks, owner, shared, metadata, ingested_at, warnings = row
    return Document(
        source=source,
        format=format,
        chunks=chunks,
        owner=owner,
        shared=bool(shared),
        metadata=load(metadata),
        ingested_at=clock.moment(ingested_at),
        warnings=load(warnings),
    )
