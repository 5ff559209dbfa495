"""From Markdown to chunks.

A chunk never crosses a section or a page. A table is cut only between rows, and each piece has the header.
Any other block is split only if it is too long.
"""

import itertools
from collections.abc import Iterator
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block.table import escapedSplit
from mdit_py_plugins.front_matter import front_matter_plugin

from kernovad import token_count
from kernovad.readers.values import Chunk, ChunkLimits, Reading

_BOUNDARIES = ("\n\n", ".\n", ". ", "? ", "! ", "。", "\n", " ")
_MAX_TITLE_CHARS = 200
# A row stays whole up to this many times a chunk's size. Beyond that, it is text with labels.
_MAX_ROW_CHUNKS = 3


class _Block(NamedTuple):
    kind: Literal["text", "heading", "table"]
    lines: list[str]
    start_line: int
    level: int = 0
    title: str = ""


class _Size(NamedTuple):
    chars: int
    tokens: int

    @classmethod
    def of(cls, text: str) -> "_Size":
        return cls(len(text), token_count.count(text))

    def less(self, text: str) -> "_Size":
        return _Size(self.chars - len(text), self.tokens - token_count.count(text))

    def holds(self, text: str) -> bool:
        return len(text) <= self.chars and token_count.count(text) <= self.tokens


def chunk(reading: Reading, limits: ChunkLimits) -> list[Chunk]:
    return list(itertools.islice(_chunks(reading, limits), limits.count + 1))


def _chunks(reading: Reading, limits: ChunkLimits) -> Iterator[Chunk]:
    titles: dict[int, str] = {}
    for number, text in enumerate(reading.pages, 1):
        last: Chunk | None = None
        is_bare_heading = False
        for block in _paragraphs(text) if reading.format in ("text", "json") else _markdown_blocks(text):
            opens_section = block.kind == "heading" and not (is_bare_heading and block.level > max(titles))
            if block.kind == "heading":
                titles = {level: title for level, title in titles.items() if level < block.level}
                titles[block.level] = block.title[:_MAX_TITLE_CHARS]
            heading = " > ".join(titles.values())
            # The headings are embedded with each chunk.
            tokens = limits.tokens or 2 * limits.chars
            size = _Size(limits.chars, max(tokens - token_count.count(heading), tokens // 2))
            # A heading stays with the start of its text, and a caption with its table.
            is_introduced = is_bare_heading or block.kind == "table"
            first = size.less(f"{last.text}\n\n") if last and is_introduced and not opens_section else size
            is_roomy = first.tokens > size.tokens // 2 and first.chars > size.chars // 2
            split = _table_pieces if block.kind == "table" else _text_pieces
            for piece, start, end in split(block, first if is_roomy else size, size):
                if last and not opens_section and size.holds(joined := f"{last.text}\n\n{piece}"):
                    piece, start = joined, last.start_line
                elif last:
                    yield last
                last = Chunk(piece, heading, number if reading.has_pages else None, start, end)
            is_bare_heading = block.kind == "heading"
        if last:
            yield last


def _paragraphs(text: str) -> Iterator[_Block]:
    for is_filled, run in itertools.groupby(
        enumerate(text.split("\n"), 1), lambda line: bool(line[1].strip())
    ):
        if is_filled:
            lines = list(run)
            yield _Block("text", [line for _, line in lines], lines[0][0])


def _markdown_blocks(text: str) -> Iterator[_Block]:
    """Each block reaches to the start of the next, so that nothing is lost for which the parser has no token."""
    parser = MarkdownIt().use(front_matter_plugin).disable(["inline", "html_block"]).enable("table")
    parser.block.ruler.at("table", _whole_table, {"alt": ["paragraph", "reference"]})
    lines, starts = text.split("\n"), {0: _Block("text", [], 1)}
    for token, following in itertools.pairwise([*parser.parse(text), None]):
        if token is None or token.map is None:
            continue
        start, end = token.map
        if token.type == "table":
            starts |= {start: _Block("table", [], start + 1), end: _Block("text", [], end + 1)}
        elif token.type == "heading_open" and token.level == 0 and following:
            starts[start] = _Block("heading", [], start + 1, int(token.tag[1]), following.content)
            starts[end] = _Block("text", [], end + 1)
        elif token.level == 0:
            starts[start] = _Block("text", [], start + 1)
    for start, end in itertools.pairwise([*sorted(starts), len(lines)]):
        if any(line.strip() for line in lines[start:end]):
            yield starts[start]._replace(lines=lines[start:end])


def _whole_table(state: rules_block.StateBlock, start: int, end: int, silent: bool) -> bool:
    """The parser's rule for tables, giving one token for all of a table in place of three for each cell."""
    if not rules_block.table(state, start, end, True):
        return False
    if not silent:
        line = start + 2
        while line < end and "|" in state.src[state.bMarks[line] : state.eMarks[line]]:
            line += 1
        state.push("table", "table", 0).map = [start, line]
        state.line = line
    return True


def _table_pieces(block: _Block, room: _Size, size: _Size) -> Iterator[tuple[str, int, int]]:
    header = "\n".join(block.lines[:2])
    piece, start, end = header, block.start_line, block.start_line + 1
    for line, row in enumerate(block.lines[2:], block.start_line + 2):
        if piece != header and not room.holds(f"{piece}\n{row}"):
            yield piece, start, end
            piece, start, room = header, line, size
        if len(header) + len(row) > size.chars * _MAX_ROW_CHUNKS:
            cells = itertools.zip_longest(escapedSplit(block.lines[0]), escapedSplit(row), fillvalue="")
            labelled = [f"{name.strip()}: {value.strip()}" for name, value in cells if value.strip()]
            yield from (
                (text, line, line) for text, _, _ in _text_pieces(_Block("text", labelled, 0), size, size)
            )
            start = line + 1
        else:
            piece, end = f"{piece}\n{row}", line
    if piece != header or len(block.lines) == 2:
        yield piece, start, end


def _text_pieces(block: _Block, room: _Size, size: _Size) -> Iterator[tuple[str, int, int]]:
    text, start, line = "\n".join(block.lines).rstrip(), 0, block.start_line
    while start < len(text):
        end = min(start + room.chars, len(text))
        while (tokens := token_count.count(text[start:end])) > room.tokens and end > start + 1:
            end = start + max((end - start) * room.tokens // tokens, 1)
        piece = text[start : end if end == len(text) else _boundary(text, start, end)]
        if body := piece.strip("\n").rstrip():
            first = line + len(piece) - len(piece.lstrip("\n"))
            yield body, first, first + body.count("\n")
        start, line, room = start + len(piece), line + piece.count("\n"), size


def _boundary(text: str, start: int, end: int) -> int:
    for mark in _BOUNDARIES:
        at = text.rfind(mark, (start + end) // 2, end)
        if at > start:
            return at + len(mark)
    return end
