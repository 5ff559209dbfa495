"""A function as a tool: a JSON Schema from its signature, and a call's arguments in their types."""

import functools
import inspect
import re
import typing
from collections.abc import Collection, Mapping
from typing import Annotated, Any

from kernova_client._functions import Function, context_parameter
from kernova_client._types import (
    Adapter,
    FieldErrors,
    Refused,
    Schema,
    adapter_for,
    embed,
    is_field,
    needs_pydantic,
    pydantic_adapter,
)
from kernova_client.errors import InvalidParams

_ARGS_SECTION = re.compile(
    r"^(?:Args|Arguments|Parameters):[ \t]*\n((?:(?:[ \t]+.*)?(?:\n|\Z))+)", re.MULTILINE
)
_ARGS_ENTRY = re.compile(r"(\w+)(?: *\(.*?\))?:(.*(?:\n[ \t]+.*)*)")


class TypedFunction:
    def __init__(self, function: Function, offered: Collection[str] = ()) -> None:
        self._function, bound = _without_partials(function)
        self.bound = bound.difference(offered)
        """Keywords that `functools.partial` has set. They are not a caller's to set, unless a schema offers them."""
        self.context_name = context_parameter(function)
        everything = inspect.signature(function).parameters.values()
        self.takes_any = any(p.kind is p.VAR_KEYWORD for p in everything)
        named = (p for p in everything if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
        self.parameters = {p.name: p for p in named if p.name not in (self.context_name, *self.bound)}

    @property
    def description(self) -> str:
        """The docstring, without the section on the parameters."""
        return _ARGS_SECTION.sub("", inspect.getdoc(self._function) or "").strip()

    def type_of(self, name: str) -> Any:
        annotation = self.parameters[name].annotation
        if annotation is inspect.Parameter.empty:
            return Any
        # One at a time, so that a return type or a `Context` that is imported only for type checkers is no fault.
        holder = type("Holder", (), {"__annotations__": {"value": annotation}})
        function = inspect.unwrap(self._function)
        code = function if inspect.isroutine(function) else type(function).__call__
        scope = getattr(inspect.unwrap(code), "__globals__", {})
        try:
            return typing.get_type_hints(holder, scope, scope, include_extras=True)["value"]
        except NameError as error:
            raise InvalidParams(f"The type of `{name}` cannot be found: {error}.") from None

    def is_mapping(self, name: str) -> bool:
        annotation = self.type_of(name)
        origin = typing.get_origin(annotation) or annotation
        return isinstance(origin, type) and issubclass(origin, Mapping)

    def parameter_descriptions(self) -> dict[str, str]:
        """From the docstring's `Args:`, or from a string among a parameter's annotations."""
        section = _ARGS_SECTION.search(inspect.getdoc(self._function) or "")
        entries = _ARGS_ENTRY.findall(inspect.cleandoc("\n" + section[1])) if section else []
        described = {name: " ".join(text.split()) for name, text in entries}
        for name in self.parameters:
            annotation = self.type_of(name)
            for marker in (
                typing.get_args(annotation)[1:] if typing.get_origin(annotation) is Annotated else ()
            ):
                if isinstance(text := getattr(marker, "documentation", marker), str):
                    described[name] = text
        return described


class Arguments:
    """A function's parameters, by name. Pydantic takes those that need it together, as it would a function's."""

    def __init__(self, function: TypedFunction) -> None:
        self._function = function
        self._adapters: dict[str, Adapter] = {}
        for_pydantic: list[inspect.Parameter] = []
        for name, parameter in function.parameters.items():
            if parameter.kind is parameter.POSITIONAL_ONLY:
                raise InvalidParams(
                    f"A tool's arguments are passed by name, and `{name}` is positional-only."
                )
            annotation = function.type_of(name)
            try:
                whole = (
                    Annotated[annotation, parameter.default] if is_field(parameter.default) else annotation
                )
                if needs_pydantic(whole):
                    for_pydantic.append(parameter.replace(kind=parameter.KEYWORD_ONLY, annotation=annotation))
                else:
                    self._adapters[name] = adapter_for(annotation)
            except (InvalidParams, TypeError, NameError) as error:
                raise InvalidParams(f"The parameter `{name}` has no JSON Schema: {error}") from None
        self._pydantic = _pydantic_arguments(for_pydantic) if for_pydantic else None

    def schema(self) -> Schema:
        shared: Schema = {}
        of_pydantic = embed(self._pydantic.schema, shared) if self._pydantic else {}
        properties = {name: embed(adapter.schema, shared) for name, adapter in self._adapters.items()}
        required = of_pydantic.get("required", [])
        for name in self._adapters:
            default = self._function.parameters[name].default
            if default is inspect.Parameter.empty:
                required.append(name)
            elif isinstance(default, str | int | float):
                properties[name]["default"] = default
        properties |= of_pydantic.get("properties", {})
        for name, text in self._function.parameter_descriptions().items():
            if name in properties:
                properties[name]["description"] = properties[name].get("description") or text

        order = [
            name for name in dict.fromkeys([*self._function.parameters, *properties]) if name in properties
        ]
        schema = {
            "type": "object",
            "properties": {name: properties[name] for name in order},
            "required": [name for name in order if name in required],
            "additionalProperties": self._function.takes_any,
        }
        return schema | {"$defs": shared} if shared else schema

    def load(self, input: Mapping[str, Any]) -> dict[str, Any]:
        """Keywords for the function. Raises `Refused`."""
        keywords = {name: value for name, value in input.items() if name not in self._function.bound}
        errors = FieldErrors()
        for name in self._adapters.keys() & input.keys():
            try:
                keywords[name] = self._adapters[name].load(input[name])
            except Refused as refused:
                errors += [each | {"field": f"{name}.{each['field']}".rstrip(".")} for each in refused.errors]
        if self._pydantic:
            names = self._pydantic.schema["properties"].keys() & input.keys()
            given = {name: keywords.pop(name) for name in names}
            try:
                keywords |= self._pydantic.load(given)
            except Refused as refused:
                errors += refused.errors
        if errors:
            raise Refused(errors)
        return keywords


def _without_partials(function: Function) -> tuple[Function, set[str]]:
    """The function inside any `functools.partial`, and the keywords that those give it."""
    inner = inspect.unwrap(function)
    if not isinstance(inner, functools.partial):
        return function, set()
    function, bound = _without_partials(inner.func)
    return function, bound | inner.keywords.keys()


def _pydantic_arguments(parameters: list[inspect.Parameter]) -> Adapter:
    def collect(**keywords: Any) -> dict[str, Any]:
        return keywords

    collect.__dict__["__signature__"] = inspect.Signature(parameters)
    collect.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    try:
        return pydantic_adapter(collect)
    except InvalidParams as error:
        names = " or ".join(f"`{parameter.name}`" for parameter in parameters)
        raise InvalidParams(f"The parameter {names} has no JSON Schema: {error}") from None
