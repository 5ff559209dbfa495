"""Reading what a service posts."""

import asyncio
import email.policy
import hmac
from email.message import MIMEPart
from email.parser import BytesParser
from typing import Any, TypeVar
from urllib.parse import parse_qsl

import msgspec
from aiohttp import hdrs, web

from kernova_client.errors import LimitExceeded, ParseError
from kernovad.config import Settings
from kernovad.config.settings import MAX_VALUES
from kernovad.gateway import http

T = TypeVar("T")

_MAX_FIELDS = 10_000


async def read(request: web.Request, settings: Settings) -> bytes:
    return await http.read_body(request, settings.limits.webhook_bytes, "limits.webhook_bytes")


def header(request: web.Request, name: str) -> str:
    """A header as text that can be stored, whatever its bytes were."""
    return request.headers.get(name, "").encode(errors="replace").decode()


def same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())


def json_of(body: bytes, settings: Settings) -> Any:
    return http.decode_json(http.decode_text(body), settings.limits.nesting, settings.limits.values)


def shaped(value: object, type: type[T]) -> T:
    try:
        return msgspec.convert(value, type)
    except msgspec.ValidationError as error:
        raise ParseError(f"The body is not what this service sends: {error}.") from None


def form_of(
    body: bytes, charset: str | None = None, *, max_values: int = MAX_VALUES
) -> list[tuple[str, str]]:
    if body.count(b"%") > max_values:
        raise LimitExceeded(
            f"The form has more than {max_values} escapes. Send less, or raise limits.values."
        )
    text = http.decode_text(body, charset)
    try:
        return parse_qsl(
            text,
            keep_blank_values=True,
            encoding=charset or "utf-8",
            errors="strict",
            max_num_fields=_MAX_FIELDS,
        )
    except ValueError as error:
        raise ParseError(f"The body is not a form: {error}.") from None


async def multipart_of(request: web.Request, body: bytes) -> tuple[list[tuple[str, bytes]], list[MIMEPart]]:
    """The fields of a `multipart/form-data` body, and the parts that hold its files."""

    if body.count(b"\n--") > _MAX_FIELDS or body.count(b"\n") + body.count(b"\r") > 2 * MAX_VALUES:
        raise LimitExceeded(f"The form has more than {_MAX_FIELDS} parts, or {MAX_VALUES} lines. Send less.")

    def parse() -> tuple[list[tuple[str, bytes]], list[MIMEPart]]:
        head = f"Content-Type: {header(request, hdrs.CONTENT_TYPE)}\r\n\r\n".encode()
        form = BytesParser(policy=email.policy.HTTP).parsebytes(head + body)
        if not form.is_multipart() or form.defects:
            raise ParseError("The body is not a multipart form: its boundary is missing or broken.")
        fields, files = [], []
        for part in form.iter_parts():
            name, value = part.get_param("name", header="content-disposition"), part.get_payload(decode=True)
            # A browser sends a file input that was left empty as a part whose filename is "".
            if part.get_filename():
                files.append(part)
            elif name and part.get_filename() is None and isinstance(value, bytes):
                fields.append((str(name), value))
        return fields, files

    return await asyncio.to_thread(parse)
