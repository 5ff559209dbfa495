"""Checking a tool's JSON Schema, and a call's arguments against it."""

import functools
import itertools
from typing import Any

import jsonschema_rs
import msgspec

from kernova_client.errors import InvalidParams, ToolInputValidationError
from kernovad.store import dump, load

_MAX_ERRORS = 10
_MESSAGE_CHARS = 300


@functools.lru_cache(maxsize=256)
def _validator(schema: str) -> jsonschema_rs.Validator:
    # Offline, or a `$ref` in a schema would make the daemon fetch it.
    return jsonschema_rs.validator_for(load(schema, dict[str, Any]), offline=True)


def check_schema(tool: str, schema: dict[str, Any]) -> None:
    try:
        _validator(dump(schema))
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        cause = str(error).partition("\n")[0]
        message = f"The parameters of the tool `{tool}` are not a valid JSON Schema: {cause}"
        raise InvalidParams(message, field="parameters") from None
    if schema.get("type", "object") != "object":
        raise InvalidParams(
            f"The parameters of the tool `{tool}` must have the type `object`.", field="parameters"
        )


def parse_arguments(text: str, schema: dict[str, Any]) -> dict[str, Any]:
    """The arguments, or an error that tells a model how to fix them. No text at all means none."""
    try:
        arguments = load(text.strip() or "{}", dict[str, Any])
        found = list(itertools.islice(_validator(dump(schema)).iter_errors(arguments), _MAX_ERRORS))
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        message = f"The arguments are not a valid JSON object ({error}). The tool did not run."
        raise ToolInputValidationError(message, schema=schema, errors=[]) from None
    errors = [
        {"field": ".".join(map(str, error.instance_path)), "message": error.message[:_MESSAGE_CHARS]}
        for error in found
    ]
    refuse_if_any(errors, schema)
    return arguments


def is_valid(arguments: dict[str, Any], schema: dict[str, Any]) -> bool:
    return _validator(dump(schema)).is_valid(arguments)


def check_edit(edited: dict[str, Any], requested: dict[str, Any], schema: dict[str, Any]) -> None:
    """Check an approver's edit. A name that is in neither the schema nor the request is refused as a likely typo."""
    parse_arguments(dump(edited), schema)
    if (known := schema.get("properties")) and not schema.get("additionalProperties"):
        unknown = [name for name in edited if name not in known and name not in requested]
        refuse_if_any(
            [{"field": name, "message": "The tool has no such parameter"} for name in unknown], schema
        )


def refuse_if_any(errors: list[dict[str, str]], schema: dict[str, Any]) -> None:
    if errors:
        causes = "; ".join(": ".join(filter(None, error.values())) for error in errors)
        raise ToolInputValidationError(
            f"Invalid arguments: {causes}. The tool did not run.", schema=schema, errors=errors
        )
