"""Structured output: from a user's type to a JSON Schema, and from the JSON back to that type."""

from collections.abc import Mapping
from typing import Any

import msgspec

from kernova_client._json import to_json
from kernova_client.errors import InvalidParams
from kernova_client.protocol.intents import InvalidOutput

Output = Any
"""A JSON Schema, a dataclass, a msgspec struct, a Pydantic model, or a type such as `list[Item]`."""


def schema_of(output: Output) -> dict[str, Any] | None:
    if output is None or isinstance(output, Mapping):
        return None if output is None else dict(to_json(dict(output)))
    shared: dict[str, Any] = {}

    def model_schema(model: Any) -> dict[str, Any]:
        if not (isinstance(model, type) and hasattr(model, "model_json_schema")):
            raise NotImplementedError
        schema: dict[str, Any] = model.model_json_schema()
        shared.update(schema.pop("$defs", {}))
        return schema

    try:
        (root,), components = msgspec.json.schema_components([output], schema_hook=model_schema)
    except (TypeError, NameError) as error:
        raise InvalidParams(
            f"`output` must be a JSON Schema, or a type that has one: {error}", field="output"
        ) from None
    shared |= components
    # Providers need the root schema inline. It stays in the definitions too only if it is recursive.
    if reference := root.get("$ref"):
        name = reference.rpartition("/")[2]
        is_recursive = msgspec.json.encode(reference) in msgspec.json.encode(shared)
        root = shared[name] if is_recursive else shared.pop(name)
    return root | {"$defs": shared} if shared else root


def as_type(value: Any, output: Output) -> Any:
    if output is None or isinstance(output, Mapping):
        return value
    try:
        # Not strict, because JSON Schema counts 2.0 as an integer.
        return msgspec.convert(value, output, strict=False, str_keys=True, dec_hook=_load_model)
    except ValueError as error:
        message = f"The answer fits the schema, but its type refused it: {error}"
        raise InvalidOutput(message, output=value) from error


def _load_model(model: Any, value: Any) -> Any:
    return model.model_validate_json(msgspec.json.encode(value))
