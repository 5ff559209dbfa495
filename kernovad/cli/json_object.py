"""A JSON object as an argument or an option."""

from typing import Any

import click
import msgspec


class _JsonObject(click.ParamType):
    name = "json"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        try:
            return msgspec.json.decode(value, type=dict[str, Any])
        except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
            self.fail(f"It must be a JSON object: {error}.", param, ctx)


JSON_OBJECT = _JsonObject()
