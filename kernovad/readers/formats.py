"""Detects a file's format, and passes it to the reader for that format."""

import io
import re
import zipfile
from pathlib import PurePosixPath

from kernovad.readers import text
from kernovad.readers.values import File, Format, Job, OnProgress, Reading, Unreadable

PLAIN_FORMATS: tuple[Format, ...] = ("text", "markdown", "json")
"""Those whose Markdown is the file's own text."""

BINARY_FORMATS: tuple[Format, ...] = ("pdf", "docx", "xlsx", "pptx", "epub")

_DESCRIPTIONS: dict[Format, str] = {
    "pdf": "PDF",
    "docx": "Word document",
    "xlsx": "spreadsheet",
    "pptx": "PowerPoint file",
    "epub": "book",
    "rtf": "RTF file",
}
_ENDINGS: dict[Format, str] = {
    "markdown": ".md .markdown .mdx",
    "html": ".html .htm .xhtml",
    "csv": ".csv .tsv .xls",  # What is named .xls but is not a workbook is most often a text export.
    "json": ".json .jsonl .ndjson",
    "mail": ".eml .mht .mhtml",
    "pdf": ".pdf",
    "docx": ".docx .docm",
    "xlsx": ".xlsx .xlsm .xlsb .ods",
    "pptx": ".pptx .pptm",
    "epub": ".epub",
    "rtf": ".rtf",
}
_BY_ENDING = {ending: format for format, endings in _ENDINGS.items() for ending in endings.split()}
_BY_SUBTYPE: dict[str, Format] = {
    "markdown": "markdown",
    "html": "html",
    "xhtml+xml": "html",
    "csv": "csv",
    "tab-separated-values": "csv",
    "json": "json",
    "rfc822": "mail",
    "pdf": "pdf",
}
_BY_ZIP_MEMBER: dict[str, Format] = {
    "word/": "docx",
    "xl/": "xlsx",
    "ppt/": "pptx",
    "META-INF/container.xml": "epub",
}
# The names of streams in the container that Office used before 2007, and still uses for encrypted files.
_UNREAD_OFFICE_STREAMS = {
    "EncryptedPackage": "is encrypted. Save a copy with no password.",
    "WordDocument": "is in a format that is not read: Word 97-2003 (.doc). Save it as .docx.",
    "PowerPoint Document": "is in a format that is not read: PowerPoint 97-2003 (.ppt). Save it as .pptx.",
    "__substg1.0": "is in a format that is not read: Outlook (.msg). Save it as .eml.",
}
_ZIP = b"PK\x03\x04"
_OFFICE_97 = b"\xd0\xcf\x11\xe0"
_PDF = re.compile(rb"(\xef\xbb\xbf)?\s*%PDF-")
_HTML = re.compile(rb"(\xef\xbb\xbf)?\s*<(!doctype html|html|table)\b", re.IGNORECASE)


def by_name(name: str) -> Format:
    return _BY_ENDING.get(PurePosixPath(name).suffix.lower(), "text")


def is_plain(file: File) -> bool:
    """Whether it is UTF-8 text that needs no library. This is quick, and safe outside a child."""
    is_text = not file.data.startswith((_ZIP, _OFFICE_97)) and text.as_utf8(file.data) is not None
    return is_text and _format_of(file) in PLAIN_FORMATS


def run(job: Job, on_progress: OnProgress) -> Reading:
    reading = read(job.file, on_progress)
    if job.chunk_limits:
        from kernovad.readers.chunker import chunk

        reading.pages = [text.with_newlines(page) for page in reading.pages]
        reading.chunks, reading.pages = chunk(reading, job.chunk_limits), []
    return reading


def read(file: File, on_progress: OnProgress = lambda done, total: None) -> Reading:
    format = _format_of(file)
    try:
        reading = _read_as(format, file, on_progress)
    except (Unreadable, MemoryError, ImportError):
        raise
    except Exception as error:  # A damaged file can make a library raise nearly anything.
        kind = _DESCRIPTIONS.get(format, format)
        raise Unreadable(f"cannot be read: it is damaged, or is not a {kind} ({error!s:.200}).") from None
    # A text file keeps its line endings, so that an agent can write it back as it was.
    pages = reading.pages if format in PLAIN_FORMATS else map(text.with_newlines, reading.pages)
    reading.pages = [text.storable(page) for page in pages]
    return reading


def _read_as(format: Format, file: File, on_progress: OnProgress) -> Reading:
    match format:
        case "text" | "markdown":
            return Reading(format, [text.decode(file.data, file.charset)])
        case "json":
            return Reading(format, [text.unescape_json(text.decode(file.data, file.charset))])
        case "html":
            from kernovad.readers import html

            return Reading(format, [html.to_markdown(text.decode(file.data, file.charset), file.url)])
        case "csv" | "xlsx":
            from kernovad.readers import tables

            return tables.read_csv(file) if format == "csv" else tables.read_workbook(file.data)
        case "pdf":
            from kernovad.readers import pdf

            return pdf.read(file.data, on_progress)
        case "mail":
            from kernovad.readers import mail

            return mail.read(file, read)
        case _:
            from kernovad.readers import office

            return office.READERS[format](file.data)


def _format_of(file: File) -> Format:
    """The content decides where it can, since names and media types are often wrong."""
    if _PDF.match(file.data):
        return "pdf"
    if file.data.startswith(_ZIP):
        return _format_of_zip(file.data)
    if file.data.startswith(_OFFICE_97):
        for stream, reason in _UNREAD_OFFICE_STREAMS.items():
            if stream.encode("utf-16-le") in file.data:
                raise Unreadable(reason)
        return "xlsx"
    if file.raw or file.format:
        return file.format or "text"
    if file.data.startswith(b"{\\rtf"):
        return "rtf"
    if _HTML.match(file.data) and PurePosixPath(file.name).suffix.lower() in ("", ".xls", ".doc"):
        return "html"
    subtype = (file.media_type or "").partition("/")[2]
    return _BY_SUBTYPE.get(subtype) or _BY_SUBTYPE.get(subtype.rpartition("+")[2]) or by_name(file.name)


def _format_of_zip(data: bytes) -> Format:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names = archive.namelist()
            if any(member.flag_bits & 1 for member in archive.infolist()):
                raise Unreadable("is an encrypted ZIP archive.")
            declared = archive.read("mimetype")[:100].decode("latin-1") if "mimetype" in names else ""
    except zipfile.BadZipFile:
        raise Unreadable("cannot be read: it is damaged, or was cut short.") from None
    if declared.endswith("opendocument.spreadsheet"):
        return "xlsx"
    for prefix, format in _BY_ZIP_MEMBER.items():
        if any(name.startswith(prefix) for name in names):
            return format
    raise Unreadable(f"is in a format that is not read: {declared or 'a ZIP archive'}.")
