"""A JSON object as the `type` of an argument or an option."""

from typing import Any

import click
import msgspec


def json_object(text: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise click.BadParameter(f"It must be a JSON object: {error}.") from None
