"""Validating a model's answer against a JSON Schema."""

import functools
import itertools
import re
from typing import Any

import jsonschema_rs
import msgspec

from kernova_client.errors import InvalidParams
from kernovad.agents.review.programs import Checked
from kernovad.store import dump, load

_FENCED = re.compile(r"```(?:json)?[ \t\r]*\n(.*)```", re.DOTALL | re.IGNORECASE)
_MAX_ERRORS = 10
_MESSAGE_CHARS = 300


@functools.lru_cache(maxsize=256)
def _validator(schema: str) -> jsonschema_rs.Validator:
    # Formats are checked, since a client turns a `date-time` or a `uuid` into an object.
    return jsonschema_rs.validator_for(load(schema, dict[str, Any]), offline=True, validate_formats=True)


def require_schema(schema: dict[str, Any] | None) -> None:
    try:
        if schema is not None:
            _validator(dump(schema))
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        cause = str(error).partition("\n")[0]
        raise InvalidParams(f"`output` is not a valid JSON Schema: {cause}", field="output") from None


def instruction(schema: dict[str, Any]) -> str:
    return (
        f"Your final answer must be JSON alone, with no other text, and fit this JSON Schema:\n{dump(schema)}"
    )


def check_text(text: str, schema: dict[str, Any]) -> Checked:
    """Models often put JSON in a code fence, which is no reason to ask again."""
    fenced = None if text.lstrip().startswith(("{", "[", '"')) else _FENCED.search(text)
    try:
        return check_value(msgspec.json.decode(fenced[1] if fenced else text), schema)
    except (ValueError, msgspec.DecodeError, RecursionError) as error:
        return Checked(errors=[{"field": "", "message": f"it is not JSON ({error})"}])


def check_value(value: Any, schema: dict[str, Any]) -> Checked:
    errors = [
        {"field": ".".join(map(str, error.instance_path)), "message": error.message[:_MESSAGE_CHARS]}
        for error in itertools.islice(_validator(dump(schema)).iter_errors(value), _MAX_ERRORS)
    ]
    return Checked(errors=errors) if errors else Checked(value)
