"""A typed function as a tool: a JSON Schema from its signature, and its arguments in their types."""

import inspect
import typing
from typing import Any

import msgspec

from kernova_client._functions import Function, call_function, context_parameter
from kernova_client.context import Context
from kernova_client.errors import InvalidParams


class TypedFunction:
    def __init__(self, function: Function) -> None:
        self._function = function
        self._context_name = context_parameter(function)
        everything = inspect.signature(function).parameters.values()
        self._takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
        named = (p for p in everything if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
        self.parameters = {p.name: p for p in named if p.name != self._context_name}
        self._types = {name: self._type_of(parameter) for name, parameter in self.parameters.items()}

    def schema(self) -> dict[str, Any]:
        try:
            schemas, shared = msgspec.json.schema_components(self._types.values(), schema_hook=_model_schema)
        except TypeError as error:
            raise InvalidParams(f"A parameter of {self._function!r} has no JSON Schema: {error}") from None
        properties = dict(zip(self._types, schemas, strict=True))
        for name, parameter in self.parameters.items():
            shared |= properties[name].pop("$defs", {})
            if isinstance(parameter.default, str | int | float):
                properties[name]["default"] = parameter.default
        schema = {
            "type": "object",
            "properties": properties,
            "required": [name for name, p in self.parameters.items() if p.default is p.empty],
            "additionalProperties": self._takes_any,
        }
        return schema | {"$defs": shared} if shared else schema

    async def __call__(self, input: dict[str, Any], context: Context) -> Any:
        # Not strict, because JSON Schema counts 2.0 as an integer.
        keywords = {
            name: msgspec.convert(value, self._types.get(name, Any), strict=False, dec_hook=_load_model)
            for name, value in input.items()
        }
        if self._context_name:
            keywords[self._context_name] = context
        return await call_function(self._function, **keywords)

    def _type_of(self, parameter: inspect.Parameter) -> Any:
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise InvalidParams(
                f"A tool's arguments are passed by name, and `{parameter.name}` is positional-only."
            )
        if parameter.annotation is parameter.empty:
            return Any
        # Annotations are resolved one by one, so that a name imported only for type checkers does not fail the rest.
        holder = type("Holder", (), {"__annotations__": {"value": parameter.annotation}})
        scope = getattr(inspect.unwrap(self._function), "__globals__", {})
        try:
            return typing.get_type_hints(holder, scope, scope, include_extras=True)["value"]
        except NameError as error:
            raise InvalidParams(f"The type of `{parameter.name}` cannot be found: {error}.") from None


def _model_schema(type: Any) -> dict[str, Any]:
    if not hasattr(type, "model_json_schema"):
        raise NotImplementedError
    schema: dict[str, Any] = type.model_json_schema()
    return schema


def _load_model(type: Any, value: Any) -> Any:
    return type.model_validate(value) if hasattr(type, "model_validate") else value
