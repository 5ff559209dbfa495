"""A PDF as Markdown. PDFium gives the text in reading order, and its positions reveal headings and tables."""

import ctypes
import io
import logging
import math
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import pypdfium2
import pypdfium2.raw as pdfium

from kernovad.readers import tables
from kernovad.readers.values import OnProgress, Reading, Unreadable

_LINE = re.compile(r"[^\r\n]*\S[^\r\n]*")
_WORD = re.compile(r"\S+")
# PDFium's marks for a hyphen at which it has joined two lines, and the soft hyphen.
_JOINED = re.compile("[\x02\ufffe\xad]")
_DIGIT_PAIR = re.compile(r"\d(?=[-\u2212]?\d)")
_LIST_MARK = re.compile(r"\W|\(?\w{1,3}[.)]")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})

# Distances are in font sizes.
_CELL_GAP = 0.9
_PARAGRAPH_GAP = 0.8
_HEADING_SIZE = 1.15
_SUPERSCRIPT_SIZE = 0.85
_MAX_HEADING_CHARS = 120


class _Cell(NamedTuple):
    text: str
    left: float
    right: float


class _Line(NamedTuple):
    cells: list[_Cell]
    top: float
    bottom: float
    size: float

    @property
    def text(self) -> str:
        return " ".join(cell.text for cell in self.cells)

    @property
    def is_row(self) -> bool:
        return len(self.cells) > 2 or (len(self.cells) == 2 and not _LIST_MARK.fullmatch(self.cells[0].text))


def read(data: bytes, on_progress: OnProgress) -> Reading:
    try:
        document = pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if error.err_code in (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY):
            raise Unreadable("is encrypted. Save a copy with no password.") from None
        raise
    with document:
        lines, sizes = [], Counter[float]()
        for number, page in enumerate(document, 1):
            lines.append(list(_lines_of(page.get_textpage())))
            page.close()
            for line in lines[-1]:
                sizes[line.size] += len(line.text)
            on_progress(number, len(document))
        fields = _form_values(data) if document.get_formtype() else {}
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    heading_sizes = sorted((each for each in sizes if each > body_size * _HEADING_SIZE), reverse=True)
    pages = [
        "\n\n".join([*_blocks(page, heading_sizes), *fields.get(index, [])])
        for index, page in enumerate(lines)
    ]
    if not any(pages):
        raise Unreadable("holds no text: it seems to be scanned. Put it through OCR first.")
    empty = [str(number) for number, page in enumerate(pages, 1) if not page]
    warning = (
        f"No text was found on page{'s' * (len(empty) > 1)} {', '.join(empty)}. A scanned page needs OCR."
    )
    return Reading("pdf", pages, [warning] if empty else [])


def _lines_of(page: pypdfium2.PdfTextPage) -> Iterator[_Line]:
    """Each line, cut into cells wherever two words stand far apart."""
    handle, box, matrix = page.raw, pdfium.FS_RECTF(), pdfium.FS_MATRIX()
    text = page.get_text_range()
    if len(text) != page.count_chars():
        text = "".join(
            chr(pdfium.FPDFText_GetUnicode(handle, at) % 0x110000) for at in range(page.count_chars())
        )

    def box_of(index: int) -> pdfium.FS_RECTF:
        pdfium.FPDFText_GetLooseCharBox(handle, index, ctypes.byref(box))
        return box

    def size_of(index: int) -> float:
        pdfium.FPDFText_GetMatrix(handle, index, ctypes.byref(matrix))
        return float(abs(pdfium.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d))

    def marked(word: re.Match[str]) -> str:
        """A word, with any small digit that is raised after another digit marked as a power."""
        for pair in _DIGIT_PAIR.finditer(text, word.start(), word.end()):
            at = pair.end()
            if (
                size_of(at) < size_of(at - 1) * _SUPERSCRIPT_SIZE
                and box_of(at).bottom > box_of(at - 1).bottom
            ):
                return f"{text[word.start() : at]}^{text[at : word.end()]}"
        return word[0]

    for line in _LINE.finditer(text):
        words = list(_WORD.finditer(text, line.start(), line.end()))
        # The larger of two samples, since either may be a bullet or a footnote's mark.
        size = max(size_of(words[len(words) // 2].start()), size_of(words[-1].start()))
        top, cells = box_of(words[0].start()).top, list[_Cell]()
        for word in words:
            left, right = box_of(word.start()).left, box_of(word.end() - 1).right
            spelled = _JOINED.sub("", marked(word)).translate(_LIGATURES)
            if cells and left - cells[-1].right < size * _CELL_GAP:
                cells[-1] = _Cell(f"{cells[-1].text} {spelled}", cells[-1].left, right)
            else:
                cells.append(_Cell(spelled, left, right))
        yield _Line(cells, top, box.bottom, round(size, 1))


def _blocks(lines: list[_Line], heading_sizes: list[float]) -> Iterator[str]:
    for paragraph in _paragraphs(lines):
        text = " ".join(line.text for line in paragraph)
        if sum(line.is_row for line in paragraph) > 1:
            yield _table(paragraph)
        elif paragraph[0].size in heading_sizes and len(text) <= _MAX_HEADING_CHARS:
            yield f"{'#' * min(heading_sizes.index(paragraph[0].size) + 1, 6)} {text}"
        else:
            yield "\n".join("\\" * line.text.startswith("#") + line.text for line in paragraph)


def _paragraphs(lines: list[_Line]) -> Iterator[list[_Line]]:
    """Runs of lines that belong together. A table goes on over a line that fills only one of its columns."""
    group: list[_Line] = []
    for line in lines:
        if group and not _continues(group, line):
            yield group
            group = []
        group.append(line)
    if group:
        yield group


def _continues(group: list[_Line], line: _Line) -> bool:
    first, last = group[0], group[-1]
    gap = last.bottom - line.top
    is_same_size = max(line.size, last.size) <= min(line.size, last.size) * _HEADING_SIZE
    if not first.is_row:
        return not line.is_row and is_same_size and gap < line.size * _PARAGRAPH_GAP
    if line.is_row:
        return gap < line.size * 3 and (_shares_a_gap(first, line) or _keeps_to_columns(first, line))
    return is_same_size and gap < line.size * 1.5 and _keeps_to_columns(first, line)


def _shares_a_gap(first: _Line, line: _Line) -> bool:
    """Justified prose has wide gaps too, but they do not line up."""
    return any(
        max(a.right, c.right) + line.size / 2 < min(b.left, d.left)
        for a, b in pairwise(first.cells)
        for c, d in pairwise(line.cells)
    )


def _keeps_to_columns(first: _Line, line: _Line) -> bool:
    return not any(
        cell.left < a.right and b.left < cell.right for a, b in pairwise(first.cells) for cell in line.cells
    )


def _table(lines: list[_Line]) -> str:
    """A column is a band of the page that cells cover, so an empty cell shifts nothing."""
    bands: list[float] = []
    right = float("-inf")
    for cell in sorted((cell for line in lines for cell in line.cells), key=lambda cell: cell.left):
        if cell.left > right:
            bands.append(cell.left)
        right = max(right, cell.right)
    # A cell that spans columns has joined their bands. The fullest row still shows where they are.
    fullest = max(lines, key=lambda line: len(line.cells)).cells
    if len(bands) < len(fullest):
        bands = [float("-inf"), *((a.right + b.left) / 2 for a, b in pairwise(fullest))]
    rows = []
    for line in lines:
        row = [""] * len(bands)
        for cell in line.cells:
            row[bisect_right(bands, cell.left) - 1] += f" {cell.text}"
        rows.append(row)
    return tables.to_markdown(rows)


def _form_values(data: bytes) -> dict[int, list[str]]:
    """What has been filled in on each page, which is no part of the page's text."""
    import pypdf

    logging.getLogger("pypdf").setLevel(logging.ERROR)
    values: dict[int, list[str]] = {}
    for index, page in enumerate(pypdf.PdfReader(io.BytesIO(data)).pages):
        for annotation in page.annotations or ():
            widget = annotation.get_object()
            value = widget.get_inherited("/V") if widget.get("/Subtype") == "/Widget" else None
            shown = ", ".join(map(str, value)) if isinstance(value, list) else value
            if isinstance(shown, str) and shown.strip() and shown != "/Off":
                label = widget.get_inherited("/TU") or widget.get_inherited("/T")
                is_choice = isinstance(value, pypdf.generic.NameObject)
                values.setdefault(index, []).append(f"{label}: {shown[1:] if is_choice else shown}")
    return {index: list(dict.fromkeys(found)) for index, found in values.items()}
