"""Word, PowerPoint, RTF and EPUB."""

import io
import posixpath
import zipfile
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any
from urllib.parse import unquote

import lxml.etree

from kernovad.readers import html, tables, text
from kernovad.readers.values import Format, Reading, Unreadable

_WORD_BODY = "word/document.xml"
_HIDDEN_RUNS = "//w:r[w:rPr/w:vanish[not(@w:val = '0' or @w:val = 'false')]]"
_WORD_STYLES = "p.Title => h1:fresh\np[style-name='Title'] => h1:fresh"


def _read_docx(data: bytes) -> Reading:
    import mammoth

    converted = mammoth.convert_to_html(
        _without_hidden_text(data),
        style_map=_WORD_STYLES,
        convert_image=mammoth.images.img_element(lambda image: {}),
    )
    return Reading("docx", [html.to_markdown(converted.value)])


def _without_hidden_text(data: bytes) -> io.BytesIO:
    """The library shows the runs that Word hides."""
    with zipfile.ZipFile(io.BytesIO(data)) as original:
        body = original.read(_WORD_BODY) if _WORD_BODY in original.namelist() else b""
        if b":vanish" not in body:
            return io.BytesIO(data)
        root = lxml.etree.fromstring(body, lxml.etree.XMLParser(resolve_entities=False))
        for run in root.xpath(_HIDDEN_RUNS, namespaces={"w": root.nsmap["w"]}):
            run.getparent().remove(run)
        with zipfile.ZipFile(copy := io.BytesIO(), "w") as visible:
            for name in original.namelist():
                visible.writestr(
                    name, lxml.etree.tostring(root) if name == _WORD_BODY else original.read(name)
                )
    return copy


def _read_pptx(data: bytes) -> Reading:
    import pptx

    pages = []
    for number, slide in enumerate(pptx.Presentation(io.BytesIO(data)).slides, 1):
        title = slide.shapes.title
        blocks = [
            block for shape in slide.shapes if shape != title for block in _blocks_of(shape) if block.strip()
        ]
        notes = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
        if notes is not None and notes.text.strip():
            blocks.append(f"Notes: {notes.text}")
        heading = " ".join(title.text.split()) if title is not None else ""
        pages.append("\n\n".join([f"# {heading or f'Slide {number}'}", *blocks]) if heading or blocks else "")
    return Reading("pptx", pages)


def _blocks_of(shape: Any) -> Iterator[str]:
    for member in getattr(shape, "shapes", ()):
        yield from _blocks_of(member)
    if shape.has_text_frame:
        yield shape.text_frame.text.replace("\v", "\n")
    elif getattr(shape, "has_table", False):
        yield tables.to_markdown([cell.text for cell in row.cells] for row in shape.table.rows)
    elif getattr(shape, "has_chart", False):
        for plot in shape.chart.plots:
            rows = [
                [series.name, *("" if v is None else f"{v:.15g}" for v in series.values)]
                for series in plot.series
            ]
            yield tables.to_markdown([["", *plot.categories], *rows])


def _read_rtf(data: bytes) -> Reading:
    from striprtf.striprtf import rtf_to_text

    if not data.lstrip().startswith(b"{\\rtf"):
        raise ValueError("it does not start as one")
    # Letters beyond the first 65,536 come as two halves.
    content = rtf_to_text(text.decode(data), errors="replace").encode("utf-16", "surrogatepass")
    blocks: list[str] = []
    # The library ends each cell with a bar.
    for is_table, run in groupby(
        content.decode("utf-16", "replace").splitlines(), lambda line: line.endswith("|")
    ):
        lines = [line for line in run if line.strip()]
        blocks += [tables.to_markdown(line.split("|") for line in lines)] if is_table else lines
    return Reading("rtf", ["\n\n".join(blocks)])


def _read_epub(data: bytes) -> Reading:
    with zipfile.ZipFile(io.BytesIO(data)) as book:

        def elements(member: str, tag: str) -> list[Any]:
            parser = lxml.etree.XMLParser(resolve_entities=False)
            return list(lxml.etree.fromstring(book.read(member), parser).iter(f"{{*}}{tag}"))

        package = elements("META-INF/container.xml", "rootfile")[0].get("full-path")
        files = {item.get("id"): unquote(item.get("href")) for item in elements(package, "item")}
        chapters = [
            posixpath.normpath(posixpath.join(posixpath.dirname(package), files[reference.get("idref")]))
            for reference in elements(package, "itemref")
        ]
        # Many books that are free to read list their fonts there.
        if "META-INF/encryption.xml" in book.namelist() and any(
            unquote(each.get("URI", "")) in chapters
            for each in elements("META-INF/encryption.xml", "CipherReference")
        ):
            raise Unreadable("is encrypted with DRM.")
        texts = [html.to_markdown(text.decode(book.read(chapter))) for chapter in chapters]
    return Reading("epub", ["\n\n".join(filter(None, texts))])


READERS: dict[Format, Callable[[bytes], Reading]] = {
    "docx": _read_docx,
    "pptx": _read_pptx,
    "rtf": _read_rtf,
    "epub": _read_epub,
}
