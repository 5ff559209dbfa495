"""From a document to its blocks: paragraphs and the like, each with its headings and its place."""

import io
import logging
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from pathlib import PurePosixPath
from typing import NamedTuple

from kernova_client.protocol.rag import DocumentFormat, UnreadableDocument

_FORMATS: dict[str, DocumentFormat] = {
    ".md": "markdown",
    ".markdown": "markdown",
    ".mdx": "markdown",
    ".html": "html",
    ".htm": "html",
    ".xhtml": "html",
    ".pdf": "pdf",
}
_NEWLINE = re.compile(r"\r\n?")
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.*)")
_UNDERLINE = re.compile(r" {0,3}(=+|-{2,})\s*")
_FENCE = re.compile(r"\s*(`{3,}(?!.*`)|~{3,})")


class Block(NamedTuple):
    text: str
    heading: str
    page: int | None
    start_line: int
    end_line: int
    is_heading: bool = False


class _Outline:
    def __init__(self) -> None:
        self._titles: dict[int, str] = {}
        self.path = ""

    def enter(self, level: int, title: str) -> None:
        self._titles = {above: text for above, text in self._titles.items() if above < level} | {
            level: title[:200]
        }
        self.path = " > ".join(self._titles.values())


def format_of(source: str) -> DocumentFormat:
    return _FORMATS.get(PurePosixPath(source).suffix.lower(), "text")


def as_text(content: str | bytes, source: str) -> str:
    try:
        text = content.decode() if isinstance(content, bytes) else content
    except UnicodeDecodeError:
        raise UnreadableDocument(
            f"{source} is binary, or not UTF-8 text. If it is text, save it as UTF-8."
        ) from None
    if "\0" in text:
        raise UnreadableDocument(f"{source} is binary: it holds NUL bytes. If it is text, save it as UTF-8.")
    return _NEWLINE.sub("\n", text.removeprefix("\ufeff"))


def read(content: str | bytes, source: str, format: DocumentFormat) -> list[Block]:
    if format == "pdf" and isinstance(content, bytes):
        blocks = _pdf(content, source)
    elif format == "html":
        blocks = _Html().read(as_text(content, source))
    else:
        blocks = list(_lines(as_text(content, source), is_markdown=format == "markdown"))
    if not blocks:
        hint = " A scanned PDF needs OCR first." if format == "pdf" else ""
        raise UnreadableDocument(f"{source} is empty: it holds no text.{hint}")
    return blocks


def _lines(text: str, *, is_markdown: bool = False, page: int | None = None) -> Iterator[Block]:
    outline, fence = _Outline(), ""
    held: list[str] = []

    def flush(end: int) -> Iterator[Block]:
        if held:
            yield Block("\n".join(held), outline.path, page, end - len(held) + 1, end)
            held.clear()

    lines = text.split("\n")
    for number, line in enumerate(lines, 1):
        if fence:
            held.append(line)
            fence = "" if line.strip().startswith(fence) else fence
        elif not line.strip():
            yield from flush(number - 1)
        elif is_markdown and (heading := _HEADING.match(line)):
            yield from flush(number - 1)
            outline.enter(
                len(heading[1]),
                heading[2].rstrip().rstrip("#").rstrip() if " #" in heading[2] else heading[2].rstrip(),
            )
            yield Block(line, outline.path, page, number, number, True)
        elif is_markdown and len(held) == 1 and _UNDERLINE.fullmatch(line):
            outline.enter(1 if "=" in line else 2, held[0].strip())
            yield Block(f"{held.pop()}\n{line}", outline.path, page, number - 1, number, True)
        else:
            held.append(line)
            fence = opening[1] if is_markdown and (opening := _FENCE.match(line)) else ""
    yield from flush(len(lines))


def _pdf(data: bytes, source: str) -> list[Block]:
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    try:
        pages = [page.extract_text() for page in pypdf.PdfReader(io.BytesIO(data)).pages]
    except Exception as error:  # A damaged file can raise nearly anything.
        raise UnreadableDocument(f"{source} cannot be read as a PDF: {error}.") from None
    # A font's own map can yield NULs and halves of surrogate pairs, which cannot be stored.
    pages = [text.replace("\0", "").encode(errors="replace").decode() for text in pages]
    return [block for number, text in enumerate(pages, 1) for block in _lines(text, page=number)]


class _Html(HTMLParser):
    _HIDDEN = frozenset(["script", "style", "template", "noscript", "svg"])
    _HEADINGS = {"title": 0, "h1": 1, "h2": 2, "h3": 3, "h4": 4, "h5": 5, "h6": 6}
    _BREAKS = frozenset(
        """address article aside blockquote body caption dd details div dl dt figcaption figure footer form header hr
        li main nav ol p pre section summary table tr ul""".split()  # noqa: SIM905
    )

    def __init__(self) -> None:
        super().__init__()
        self._blocks: list[Block] = []
        self._outline = _Outline()
        self._held: list[str] = []
        self._span: tuple[int, int] | None = None
        self._hidden = 0
        self._level: int | None = None
        self._verbatim = False

    def read(self, text: str) -> list[Block]:
        self.feed(text)
        self.close()
        self._flush()
        return self._blocks

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self._HIDDEN:
            self._hidden += 1
        elif self._hidden:
            return
        elif tag in self._BREAKS or tag in self._HEADINGS:
            self._flush()
            self._level, self._verbatim = self._HEADINGS.get(tag), tag == "pre"
        elif tag == "br":
            self._held.append("\n")
        elif tag in ("td", "th") and self._span:
            self._held.append(" | ")

    def handle_endtag(self, tag: str) -> None:
        if tag in self._HIDDEN:
            self._hidden = max(self._hidden - 1, 0)
        elif not self._hidden and (tag in self._BREAKS or tag in self._HEADINGS):
            self._flush()
            self._level, self._verbatim = None, False

    def handle_data(self, data: str) -> None:
        if self._hidden:
            return
        self._held.append(data)
        if data.strip():
            line = self.getpos()[0]
            first = line + data[: len(data) - len(data.lstrip())].count("\n")
            self._span = (self._span[0] if self._span else first, line + data.rstrip().count("\n"))

    def _flush(self) -> None:
        text = "".join(self._held)
        text = text.strip("\n") if self._verbatim else " ".join(text.split())
        if self._span:
            if self._level is not None:
                self._outline.enter(self._level, text)
            self._blocks.append(Block(text, self._outline.path, None, *self._span, self._level is not None))
        self._held, self._span = [], None
