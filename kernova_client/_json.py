"""Converts users' values to plain JSON data."""

import json
from collections.abc import Mapping
from typing import Any

import msgspec

from kernova_client.errors import InvalidParams


def to_json(value: object) -> Any:
    """A value as plain JSON data. What JSON would silently change, such as NaN or bytes, is refused."""
    try:
        plain = msgspec.to_builtins(
            value, builtin_types=(bytes, bytearray, memoryview), str_keys=True, enc_hook=_dump_model
        )
        json.dumps(plain, allow_nan=False)
    except (TypeError, ValueError, RecursionError) as error:
        raise InvalidParams(f"The value is not JSON: {error}.") from None
    return plain


def _dump_model(value: Any) -> Any:
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    raise TypeError(f"it holds an object of type {type(value).__name__}")


def camel_keys(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The same values, under the names that they have on the wire."""

    def camel(name: str) -> str:
        first, *rest = name.split("_")
        return first + "".join(word.title() for word in rest)

    return {camel(name): value for name, value in fields.items()}
