"""The messages between the daemon and a reader's process."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct, msgpack

LENGTH_BYTES = 8

# The same as `DocumentFormat`. Importing the client for that would more than double the start of each child.
Format = Literal[
    "text", "markdown", "html", "pdf", "docx", "xlsx", "pptx", "csv", "json", "rtf", "epub", "mail"
]

OnProgress = Callable[[int, int], object]
"""Is told how many pages are done, and of how many."""


class Unreadable(Exception):
    """Its message follows the file's name: "is encrypted. …"."""


class File(Struct):
    data: bytes
    name: str = ""
    media_type: str | None = None
    charset: str | None = None
    url: str | None = None
    """What its links are relative to."""
    format: Format | None = None
    """By default, it is detected from the content, the media type and the name."""
    raw: bool = False
    """Give a text file of any format as it is."""
    body_only: bool = False
    """For a mail: leave out its headers and attachments."""


class ChunkLimits(Struct):
    chars: int
    tokens: int | None
    count: int


class Chunk(Struct, array_like=True, gc=False):
    text: str
    heading: str
    page: int | None
    start_line: int
    end_line: int


class Job(Struct):
    file: File
    chunk_limits: ChunkLimits | None = None


class Reading(Struct, tag=True):
    format: Format
    pages: list[str]
    """The Markdown of each page or slide. Other formats have one."""
    warnings: list[str] = []
    chunks: list[Chunk] = []
    """In place of `pages`, if the job had `chunk_limits`. There may be one more than they allow."""

    @property
    def has_pages(self) -> bool:
        return self.format in ("pdf", "pptx")

    @property
    def markdown(self) -> str:
        """All of it for a model, with the warnings and the numbers of the pages."""
        pages = self.pages
        if len(pages) > 1:
            pages = [f"[Page {number}]\n\n{text}" for number, text in enumerate(pages, 1) if text]
        return "\n\n".join([*(f"[{warning}]" for warning in self.warnings), *pages])


class Progress(Struct, tag=True):
    done: int
    total: int


class Refusal(Struct, tag=True):
    reason: str


def framed(message: Job | Progress | Reading | Refusal) -> bytes:
    body = msgpack.encode(message)
    return len(body).to_bytes(LENGTH_BYTES) + body
