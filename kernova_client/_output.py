"""Structured output: from a user's type to a JSON Schema, and from the JSON back to that type."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

from kernova_client._json import to_json
from kernova_client._types import Refused, adapter_for
from kernova_client.errors import InvalidParams
from kernova_client.protocol.base import UserType
from kernova_client.protocol.intents import InvalidOutput

Output = Any
"""A JSON Schema, a dataclass, a msgspec struct, a Pydantic model, or a type such as `list[Item]`."""

if TYPE_CHECKING:
    from types import UnionType

    from typing_extensions import TypeForm

    OutputOf: TypeAlias = type[UserType] | TypeForm[UserType] | UnionType | Mapping[str, Any] | None
else:
    OutputOf = type[UserType] | Mapping[str, Any] | None


def is_type(output: Output) -> bool:
    return not (output is None or isinstance(output, Mapping))


def schema_of(output: Output) -> dict[str, Any] | None:
    if not is_type(output):
        return None if output is None else dict(to_json(dict(output)))
    try:
        if output is object or isinstance(output, str):
            raise InvalidParams(f"{output!r} is neither.")
        return adapter_for(output).schema
    except InvalidParams as error:
        raise InvalidParams(
            f"`output` must be a JSON Schema, or a type that has one: {error}", field="output"
        ) from None


def as_type(value: Any, output: Output) -> Any:
    try:
        return adapter_for(output).load(value) if is_type(output) else value
    except Refused as error:
        message = f"The answer fits the schema, but its type refused it: {error}"
        raise InvalidOutput(message, output=value, errors=error.errors) from error
