"""Documents: split along their structure, and searched like memory."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.errors import KernovaError
from kernova_client.protocol.base import Done, Keyed, Listing, Method, Owned, Page, Text, Value
from kernova_client.protocol.memory import ResultLimit, Similarity

DocumentFormat = Literal[
    "text", "markdown", "html", "pdf", "docx", "xlsx", "pptx", "csv", "json", "rtf", "epub", "mail"
]
Source = Annotated[str, Meta(min_length=1, max_length=4096)]


class UnreadableDocument(KernovaError):
    """A file cannot be read, or is damaged, encrypted, scanned, empty, or in a format that is not read."""

    code = "unreadable_document"


class Ingest(Keyed):
    content: str | None = None
    source: Source | None = None
    """The document's name; ingesting it again replaces it. Default: a hash of the content."""
    data: bytes | None = None
    """A file's bytes, in place of `content`."""
    format: DocumentFormat | None = None
    """Default: by the content, and the ending of `source`."""
    shared: bool = False
    metadata: dict[str, Any] = {}


class Document(Value, kw_only=True):
    source: str
    format: DocumentFormat
    chunks: int
    owner: str
    shared: bool
    metadata: dict[str, Any]
    ingested_at: datetime
    warnings: list[str] = []
    """What could not be read, such as a scanned page."""


class QueryDocuments(Owned):
    query: Text
    limit: ResultLimit = 5
    source: Source | None = None
    """Only this document."""
    min_similarity: Similarity | None = None


class Passage(Value, kw_only=True):
    content: str
    source: str
    index: int
    """Its place among the document's chunks, from 0."""
    heading: str
    """The headings above it, joined by ` > `."""
    page: int | None
    """Of a PDF, or the number of a slide."""
    start_line: int
    """From 1: in a text, Markdown or JSON file, or else in the Markdown of the file or the page."""
    end_line: int
    metadata: dict[str, Any]
    score: float
    similarity: float | None


class ListDocuments(Listing):
    pass


class RemoveDocument(Keyed):
    source: Source
    shared: bool = False


INGEST = Method("rag.ingest", Ingest, Document, "user", "Store a document, in place of any with its source.")
QUERY = Method("rag.query", QueryDocuments, list[Passage], "user", "Find passages, best first.")
LIST = Method("rag.list", ListDocuments, Page[Document], "user", "List an owner's documents, and the shared.")
REMOVE = Method("rag.remove", RemoveDocument, Done, "user", "Delete a document.")
