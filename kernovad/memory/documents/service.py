"""The `documents` and `chunks` tables."""

import asyncio
import hashlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from kernova_client.errors import InvalidParams, LimitExceeded
from kernova_client.protocol.base import Listing, Page
from kernova_client.protocol.rag import Document, DocumentFormat, Ingest, Passage, QueryDocuments
from kernovad import clock
from kernovad.config.memory import RagSettings
from kernovad.memory.documents import chunker, parser
from kernovad.memory.documents.parser import Block
from kernovad.memory.search import entries
from kernovad.memory.search.index import Index
from kernovad.store import Reader, Row, Tx, dump, load, page

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

_SELECT = """SELECT documents.id, source, format, chunks, owner, shared, metadata, ingested_at
    FROM documents JOIN spaces ON spaces.id = space"""


class Documents:
    def __init__(self, index: Index, settings: RagSettings) -> None:
        self._index = index
        self._settings = settings

    async def prepare(self, owner: str, params: Ingest) -> Callable[[Tx], Document]:
        """Read and split a document off the loop, and return the transaction that stores it."""
        content = params.content if params.data is None else params.data
        if content is None or (params.content is not None and params.data is not None):
            raise InvalidParams("Invalid params: give either `content` or `data`.", field="content")
        format = params.format or parser.format_of(params.source or "")
        chunks, digest = await asyncio.to_thread(
            self._split, content, params.source or "The document", format
        )
        source = params.source or f"sha256:{digest.hex()[:16]}"

        def store(tx: Tx) -> Document:
            space = entries.ensure_space(tx, owner, "chunk", params.shared)
            before = tx.value("SELECT digest FROM documents WHERE space = ? AND source = ?", (space, source))
            document = tx.value(
                """INSERT INTO documents VALUES (NULL, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET
                format = excluded.format, digest = excluded.digest, chunks = excluded.chunks,
                metadata = excluded.metadata, ingested_at = excluded.ingested_at RETURNING id""",
                (space, source, format, digest, len(chunks), dump(params.metadata), tx.now),
            )
            if before != digest:
                _replace_chunks(tx, space, document, source, chunks)
            return _document(tx.all(f"{_SELECT} WHERE documents.id = ?", (document,))[0])

        return store

    def remove(self, tx: Tx, owner: str, source: str, *, shared: bool = False) -> bool:
        space = entries.find_space(tx, owner, "chunk", shared)
        document = tx.value("SELECT id FROM documents WHERE space = ? AND source = ?", (space, source))
        entries.delete(tx, _chunk_ids(tx, document))
        return bool(tx.execute("DELETE FROM documents WHERE id = ?", (document,)))

    def listed(self, db: Reader, owner: str, query: Listing) -> Page[Document]:
        rows = db.all(
            f"{_SELECT} WHERE (owner = ? OR shared) AND documents.id > ? ORDER BY documents.id LIMIT ? + 1",
            (owner, int(query.cursor or 0), query.limit),
        )
        return page(rows, query.limit, _document)

    async def query(self, owner: str, params: QueryDocuments) -> list[Passage]:
        return await self._index.search(
            owner, "chunk", params.query, lambda matcher: _passages(matcher, params)
        )

    def _split(self, content: str | bytes, name: str, format: DocumentFormat) -> tuple[list[Block], bytes]:
        chunks = chunker.chunk(parser.read(content, name, format), self._settings.chunk_size)
        if len(chunks) > self._settings.max_chunks:
            raise LimitExceeded(f"{name} makes {len(chunks)} chunks. Split it, or raise rag.max_chunks.")
        return chunks, hashlib.sha256(dump(chunks).encode()).digest()


def _chunk_ids(db: Reader, document: int | None) -> list[int]:
    return [row[0] for row in db.all("SELECT id FROM chunks WHERE document = ?", (document,))]


def _replace_chunks(tx: Tx, space: int, document: int, source: str, chunks: list[Block]) -> None:
    entries.delete(tx, _chunk_ids(tx, document))
    file_name = source.rpartition("/")[2]
    for position, chunk in enumerate(chunks):
        entry = entries.add(tx, space, chunk.heading, chunk.text, file_name)
        row = (entry, document, position, chunk.page, chunk.start_line, chunk.end_line)
        tx.execute("INSERT INTO chunks VALUES (?, ?, ?, ?, ?, ?)", row)


def _passages(matcher: "Matcher", params: QueryDocuments) -> list[Passage]:
    db, only = matcher.db, None
    if params.source:
        sql = "SELECT id FROM documents WHERE space = ? AND source = ?"
        only = [
            entry
            for space in matcher.spaces
            for entry in _chunk_ids(db, db.value(sql, (space.id, params.source)))
        ]
    passages = []
    for entry, match in matcher.best(params.limit, only, params.min_similarity):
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
    _, source, format, chunks, owner, shared, metadata, ingested_at = row
    return Document(
        source=source,
        format=format,
        chunks=chunks,
        owner=owner,
        shared=bool(shared),
        metadata=load(metadata),
        ingested_at=clock.moment(ingested_at),
    )
