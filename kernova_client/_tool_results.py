"""A tool's result for the wire. A model reads it, so what JSON lacks is given as text, and never refused."""

import dataclasses
import functools
import inspect
import itertools
import math
import os
from collections.abc import AsyncIterator, Callable, Collection, Iterator, Mapping
from typing import Any

import msgspec

from kernova_client.errors import InvalidParams
from kernova_client.process import Process
from kernova_client.protocol.messages import TOOL_ATTACHMENTS, Attachment

_MAX_ITEMS = 1_000_000
_NOT_FINITE = {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}


class _Read(msgspec.Struct, frozen=True):
    """A result that has been converted already, or the reason why it cannot be."""

    json: Any = None
    error: InvalidParams | None = None


def reading_its_result(function: Callable[..., Any]) -> Callable[..., Any]:
    """Convert a function's result as part of its call, since a generator or a cursor needs its thread and `deps`."""

    def plain(*args: Any, **kwargs: Any) -> Any:
        result = function(*args, **kwargs)
        is_async = inspect.isawaitable(result) or isinstance(result, AsyncIterator)
        return _read_async(result) if is_async else _read(result)

    async def awaited(*args: Any, **kwargs: Any) -> Any:
        return await _read_async(function(*args, **kwargs))

    return functools.wraps(function, updated=())(awaited if inspect.iscoroutinefunction(function) else plain)


async def _read_async(result: Any) -> Any:
    if inspect.isawaitable(result):
        result = await result
    if not isinstance(result, AsyncIterator):
        return _read(result)
    items = []
    async for item in result:
        items.append(item)
        if len(items) > _MAX_ITEMS:
            break
    return _read(iter(items))


def _read(result: Any) -> Any:
    try:
        return result if isinstance(result, Process) else _Read(tool_result_json(result))
    except InvalidParams as error:
        return _Read(error=error)


def tool_result_json(result: object) -> Any:
    """Each attachment in the result is sent beside it, and leaves its name in its place."""
    if isinstance(result, _Read):
        if result.error:
            raise result.error
        return result.json
    attachments: list[Attachment] = []
    try:
        output = _plain(result, attachments)
    except RecursionError:
        raise InvalidParams("The value is not JSON: it is nested too deeply, or holds itself.") from None
    # Data that happens to have the reserved key is wrapped too, so that it stays data.
    if attachments or (isinstance(output, dict) and TOOL_ATTACHMENTS in output):
        return {TOOL_ATTACHMENTS: msgspec.to_builtins(attachments), "output": output}
    return output


def _plain(value: Any, attachments: list[Attachment]) -> Any:
    if value is None or type(value) in (int, bool):
        return value
    if type(value) is str:
        return value if value.isascii() else value.encode(errors="replace").decode()
    if type(value) is float:
        return value if math.isfinite(value) else _NOT_FINITE[repr(value)]
    if type(value) in (list, tuple):
        return [_plain(item, attachments) for item in value]
    if isinstance(value, Mapping):
        return {_key(_plain(key, attachments)): _plain(item, attachments) for key, item in value.items()}
    if isinstance(value, Attachment):
        attachments.append(value)
        return {"attachment": value.name}
    return _plain(_simpler(value), attachments)


def _key(plain: Any) -> str:
    return plain if isinstance(plain, str) else msgspec.json.encode(plain).decode()


def _simpler(value: Any) -> Any:
    """One step towards JSON. Other libraries' types are known by their methods, so that none is imported."""
    if isinstance(value, bytes | bytearray | memoryview):
        try:
            return bytes(value).decode()
        except UnicodeDecodeError:
            return f"<{len(value)} bytes of binary data>"
    if isinstance(value, type):
        return repr(value)
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json", fallback=_simpler)
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "to_dict") and hasattr(value, "columns"):
        return value.to_dict("records")
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return {key: value[key] for key in value.keys()}  # noqa: SIM118 (a sqlite3.Row iterates over its values)
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not type(value):
        return listed
    for builtin in (str, float, int):
        if isinstance(value, builtin) and not hasattr(value, "value"):
            return builtin(value)
    if (
        isinstance(value, Collection | Iterator)
        and not isinstance(value, str)
        and not hasattr(value, "value")
    ):
        items = list(itertools.islice(value, _MAX_ITEMS + 1))
        if len(items) > _MAX_ITEMS:
            raise InvalidParams(f"The value holds more than {_MAX_ITEMS} items.")
        return items
    return msgspec.to_builtins(
        value,
        builtin_types=(bytes, bytearray, memoryview),
        enc_hook=lambda inner: str(inner) if inner is value else _simpler(inner),
    )
