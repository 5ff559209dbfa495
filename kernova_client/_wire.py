"""JSON-RPC over a Unix socket, one JSON text a line. The daemon and the client both use this."""

import asyncio
import contextlib
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar, cast

import msgspec

from kernova_client._choices import convert
from kernova_client.errors import HandlerFailed, InvalidParams, KernovaError, error_for
from kernova_client.protocol.base import Failure

T = TypeVar("T")

SOCKET_NAME = "kernova.sock"
_SHARED_FIELDS = ("app", "parent", "owner", "key")
_ADDRESS_BYTES = 100
_MAY_HOLD_FLOATS = (float, dict, list, tuple)
_STRICT_JSON = json.JSONEncoder(allow_nan=False, skipkeys=True, default=lambda _other: None)
_BLANK = r"Expected `str` matching regex '\\S'"
_FIELD = re.compile(r"field `(?P<name>.+?)`|at `\$\.(?P<path>.+)`")


def encode(value: object) -> bytes:
    try:
        return msgspec.json.encode(value)
    except (TypeError, ValueError, RecursionError, OverflowError) as error:
        raise InvalidParams(f"This cannot be sent as JSON: {error}.") from None


def checked(value: object, type: Callable[..., T]) -> T:
    """Convert decoded JSON to a struct, or raise an error that names the field at fault."""
    try:
        return cast(T, convert(value, type))
    except msgspec.ValidationError as error:
        found = list(_FIELD.finditer(str(error)))
        field = ".".join(match["path"] or match["name"] for match in reversed(found))
        fault = _explained(str(error), type, field)
        if name := _attachment_named(value, field):
            fault = f"The attachment `{name}` cannot be used. {fault}"
        raise InvalidParams(f"Invalid params: {fault}", field=field) from None


def _attachment_named(value: Any, field: str) -> str | None:
    """The name of the attachment to which a field such as `attachments[2].data` belongs."""
    path, _, last = field.rpartition(".")
    if last not in ("data", "mediaType") or not re.search(r"attachments\[\d+\]$", path):
        return None
    for step in re.findall(r"[^.\[\]]+", path):
        value = value[int(step) if step.isdecimal() else step]
    return str(value.get("name"))[:200]


def _explained(fault: str, type: Any, field: str) -> str:
    """msgspec's error message, extended with what would have been accepted."""
    if fault.startswith(_BLANK):
        return f"`{field}` must not be empty or blank."
    fields = {each.encode_name: each for each in getattr(msgspec.inspect.type_info(type), "fields", ())}
    if fault.startswith("Invalid enum value") and field in fields:
        expected = fields[field].type
        options = getattr(expected, "types", [expected])
        if choices := [str(value) for option in options for value in getattr(option, "values", ())]:
            return f"{fault}. Choose from: {', '.join(choices)}."
    if fault == f"Object contains unknown field `{field}`":
        return f"{fault}.{_suggestion(field, fields)}"
    return f"{fault}."


def _suggestion(name: str, known: Iterable[str]) -> str:
    import difflib

    return "".join(f" Did you mean `{match}`?" for match in difflib.get_close_matches(name[:100], known, n=1))


def build(type: Callable[..., T], /, *values: Any, **fields: Any) -> T:
    """Build a struct from a user's arguments. Their values are checked when it is sent.

    As is usual in Python, None means the default, and a duration may be a float or a `timedelta`.
    """
    known: tuple[str, ...] = getattr(type, "__struct_fields__", ())
    for name, value in list(fields.items()):
        if name not in known:
            raise InvalidParams(
                f"Invalid params: Unexpected keyword argument {name!r}.{_suggestion(name, known)}", field=name
            )
        if name.endswith("_ms"):
            ms = value / timedelta(milliseconds=1) if isinstance(value, timedelta) else value
            fields[name] = round(ms) if isinstance(ms, float) and math.isfinite(ms) else ms
    try:
        built = type(*values, **{name: value for name, value in fields.items() if value is not None})
    except TypeError as error:
        own = [name for name in known if name not in _SHARED_FIELDS]
        advice = f" Give them by name: {', '.join(own)}." if "positional" in str(error) else ""
        raise InvalidParams(f"Invalid params: {error}.{advice}") from None
    for name in known:
        if isinstance(value := getattr(built, name), _MAY_HOLD_FLOATS) and value:
            _require_finite(name, value)
    return built


def _require_finite(name: str, value: object) -> None:
    """msgspec would send NaN and the infinities as null, which often has a meaning of its own."""
    try:
        _STRICT_JSON.encode(value)
    except (ValueError, RecursionError) as error:
        raise InvalidParams(f"`{name}` is not JSON: {error}.", field=name) from None


def error_object(error: KernovaError) -> dict[str, Any]:
    return {"code": error.rpc_code, "message": error.message, "data": {**error.data, "code": error.code}}


def error_from(wire: object) -> KernovaError:
    """The exception for a reply's `error`. An error without a Kernova code came from a handler."""
    if not isinstance(wire, dict):
        return HandlerFailed(str(wire))
    data = dict(wire["data"]) if isinstance(wire.get("data"), dict) else {}
    message = str(wire.get("message", "The handler failed."))
    if "detail" in data:
        message = f"{message}: {data['detail']}"
    return error_for(str(data.pop("code", HandlerFailed.code)), message, data)


def failure_of(error: KernovaError) -> Failure:
    return Failure(error.code, error.message, error.data)


def exception_of(failure: Failure) -> KernovaError:
    return error_for(failure.code, failure.message, failure.data)


@contextlib.contextmanager
def socket_address(path: Path) -> Iterator[str]:
    """An address for `path` that fits in a `sockaddr_un`, however deep the folder lies."""
    if len(os.fsencode(path)) <= _ADDRESS_BYTES:
        yield str(path)
        return
    folder = os.open(path.parent, os.O_PATH | os.O_DIRECTORY)
    try:
        yield f"/proc/self/fd/{folder}/{path.name}"
    finally:
        os.close(folder)


class LineProtocol(asyncio.Protocol):
    """Splits a stream into lines, and batches the lines that are written in one tick of the event loop."""

    transport: asyncio.Transport

    def __init__(self, max_line_bytes: float = float("inf")) -> None:
        self._max_line_bytes = max_line_bytes
        self._partial = bytearray()
        self._skipping = False
        self._outgoing: list[bytes] = []

    def line_received(self, line: bytes) -> None:
        raise NotImplementedError

    def line_too_long(self) -> None:
        """Called once for each line past the limit, which is dropped without being held in memory."""

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\n")
        for end in ends:
            self._gather(end)
            line = bytes(self._partial)
            self._partial.clear()
            self._skipping = False
            if line and not line.isspace():
                self.line_received(line)
        self._gather(rest)

    def _gather(self, piece: bytes) -> None:
        if self._skipping:
            return
        if len(self._partial) + len(piece) > self._max_line_bytes:
            self._partial.clear()
            self._skipping = True
            self.line_too_long()
        else:
            self._partial += piece

    def send(self, line: bytes) -> None:
        if not self._outgoing:
            asyncio.get_running_loop().call_soon(self.flush)
        self._outgoing += (line, b"\n")

    def flush(self) -> None:
        outgoing, self._outgoing = self._outgoing, []
        if outgoing and not self.transport.is_closing():
            self.transport.write(b"".join(outgoing))

    def close(self) -> None:
        self.flush()
        self.transport.close()
