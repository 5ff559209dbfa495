"""Plain text in any usual encoding, and JSON."""

import codecs
import json
import re

from kernovad.readers.values import Unreadable

_NEWLINE = re.compile(r"\r\n?")
_JSON_ESCAPES = re.compile(r"\\\\|(?:\\u(?!00[0-7])[0-9a-fA-F]{4})+")
_SURROGATE = re.compile("[\ud800-\udfff]")


def as_utf8(data: bytes) -> str | None:
    """The text, if it is UTF-8 whatever its label says. A last character that was cut short is let pass."""
    # UTF-16 and ISO-2022-JP can be valid UTF-8 too.
    if b"\0" in data or b"\x1b$B" in data:
        return None
    try:
        text, used = codecs.utf_8_decode(data, "strict", False)
    except UnicodeDecodeError:
        return None
    return None if used < len(data) and text.isascii() else text.removeprefix("\ufeff")


def decode(data: bytes, charset: str | None = None) -> str:
    """Labels are read as browsers read them, so `latin1` is Windows-1252 and `gb2312` is GBK."""
    if (text := as_utf8(data)) is not None:
        return text
    import chardet
    import webencodings

    kind = None
    if charset and charset.lower() != "us-ascii" and webencodings.lookup(charset):
        text = webencodings.decode(data, charset)[0]
    else:
        found = chardet.detect(
            data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data), prefer_superset=True
        )
        kind = found["mime_type"]
        text = found["encoding"] and data.decode(found["encoding"], "replace")
    if text is None or "\0" in text:
        if kind in (None, "application/octet-stream", "text/plain"):
            raise Unreadable("is binary, in an unknown format.")
        raise Unreadable(f"is binary, in a format that is not read: {kind}.")
    return text.removeprefix("\ufeff")


def with_newlines(text: str) -> str:
    return _NEWLINE.sub("\n", text)


def storable(text: str) -> str:
    """Without the NULs and lone surrogates that a font or a codec can give."""
    return _SURROGATE.sub("\ufffd", text.replace("\0", ""))


def unescape_json(text: str) -> str:
    """The same JSON, line for line, with the letters that were written as escapes spelled out."""
    return _JSON_ESCAPES.sub(
        lambda match: match[0] if match[0] == "\\\\" else json.loads(f'"{match[0]}"'), text
    )
