"""From blocks to chunks. A chunk never crosses a section or a page, and a block is split only if it is too long."""

from collections.abc import Iterator

from kernovad.memory.documents.parser import Block

_BOUNDARIES = ("\n\n", ".\n", ". ", "? ", "! ", "。", "\n", " ")


def chunk(blocks: list[Block], size: int) -> list[Block]:
    chunks: list[Block] = []
    for block in blocks:
        # A heading stays with the start of its text.
        taken = len(chunks[-1].text) + 2 if chunks and chunks[-1].is_heading else 0
        for piece in _pieces(block, size - taken if taken < size // 2 else size, size):
            if chunks and _belongs(piece, chunks[-1], size):
                last = chunks.pop()
                piece = piece._replace(text=f"{last.text}\n\n{piece.text}", start_line=last.start_line)
            chunks.append(piece)
    return chunks


def _belongs(piece: Block, last: Block, size: int) -> bool:
    opens_section = piece.is_heading and not (last.is_heading and piece.heading.startswith(last.heading))
    return not opens_section and piece.page == last.page and len(last.text) + 2 + len(piece.text) <= size


def _pieces(block: Block, room: int, size: int) -> Iterator[Block]:
    text, start, line = block.text, 0, block.start_line
    # HTML loses its line breaks, and then each piece is placed by the whole block.
    keeps_lines = text.count("\n") == block.end_line - block.start_line
    while start < len(text):
        end = len(text) if len(text) - start <= room else _boundary(text, start, start + room)
        piece = text[start:end]
        if body := piece.strip("\n").rstrip():
            first = line + len(piece) - len(piece.lstrip("\n"))
            span = (first, first + body.count("\n")) if keeps_lines else (block.start_line, block.end_line)
            yield block._replace(text=body, start_line=span[0], end_line=span[1])
        start, line, room = end, line + piece.count("\n"), size


def _boundary(text: str, start: int, end: int) -> int:
    for mark in _BOUNDARIES:
        at = text.rfind(mark, (start + end) // 2, end)
        if at > start:
            return at + len(mark)
    return end
