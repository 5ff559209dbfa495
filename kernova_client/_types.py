"""Users' types: a JSON Schema for each, and JSON converted back into it.

A type is handled by the library whose constraints it uses, since msgspec and Pydantic each ignore the other's.
Pydantic is imported only for a type that needs it.
"""

import contextlib
import dataclasses
import functools
import typing
from collections.abc import Callable, Iterator
from typing import Annotated, Any

import msgspec

from kernova_client.errors import InvalidParams

Schema = dict[str, Any]
FieldErrors = list[dict[str, str]]

_PYDANTIC_PACKAGES = ("pydantic", "pydantic_core", "annotated_types")
_DECIMAL = {
    "anyOf": [{"type": "number"}, {"type": "string", "pattern": r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"}]
}
_MAX_ERRORS = 10
_MESSAGE_CHARS = 300


class Refused(ValueError):
    """A value that its type does not accept."""

    def __init__(self, errors: FieldErrors) -> None:
        super().__init__("; ".join(": ".join(filter(None, error.values())) for error in errors))
        self.errors = errors


class Adapter(msgspec.Struct, frozen=True):
    schema: Schema
    _convert: Callable[..., Any]

    def load(self, value: Any, **for_pydantic: bool) -> Any:
        """Convert decoded JSON, and run the type's own checks. Raises `Refused`, whatever a validator raised."""
        try:
            return self._convert(value, **for_pydantic)
        except Exception as error:
            raise Refused(_field_errors(error)) from error


def adapter_for(annotation: Any) -> Adapter:
    """Raises `InvalidParams` for a type that has no schema, or whose constraints could not all be enforced."""
    return _cached_adapter(annotation) if isinstance(annotation, type) else _adapter(annotation)


def needs_pydantic(annotation: Any) -> bool:
    """Whether Pydantic, and not msgspec, must handle a type."""
    parts = list(_parts(annotation, set()))
    _refuse_msgspec_constraints(list(filter(_is_pydantic_class, parts)))
    markers = [part.marker for part in parts if isinstance(part, _Marker)]
    for marker in markers:
        if not (
            is_pydantic(marker) or isinstance(marker, msgspec.Meta | str) or hasattr(marker, "documentation")
        ):
            raise InvalidParams(
                f"The annotation {marker!r} is not understood, so it could not be enforced. "
                "Use `pydantic.Field`, `annotated_types` or `msgspec.Meta`."
            )
    if any(isinstance(each, msgspec.Meta) for each in markers) or any(map(_is_struct, parts)):
        # msgspec can hand a whole Pydantic class to Pydantic, but nothing less.
        if any(map(is_pydantic, markers)):
            raise InvalidParams(
                "It mixes msgspec's types or constraints with Pydantic's constraints, and neither library "
                "enforces the other's. Use one of the two."
            )
        return False
    if any(map(is_pydantic, markers)) or any(map(_is_pydantic_class, parts)):
        return True
    try:
        msgspec.json.schema(annotation)
    except TypeError:
        # Such as a `Path`, or a union of dataclasses.
        return _has_pydantic()
    return False


def has_rules(annotation: Any) -> bool:
    """Whether a type declares fields or constraints anywhere, as `dict[str, int]` does not."""
    return any(
        isinstance(part, _Marker)
        or _is_pydantic_class(part)
        or (isinstance(part, type) and _member_types(part))
        for part in _parts(annotation, set())
    )


def is_pydantic(marker: object) -> bool:
    """Whether an annotation's metadata, or a default value, is Pydantic's to interpret."""
    kind = marker if isinstance(marker, type) else type(marker)
    packages = (each.__module__.partition(".")[0] for each in kind.__mro__)
    return hasattr(marker, "__get_pydantic_core_schema__") or any(
        name in _PYDANTIC_PACKAGES for name in packages
    )


def pydantic_adapter(annotation: Any) -> Adapter:
    import pydantic

    try:
        adapter = pydantic.TypeAdapter(annotation)
        schema = adapter.json_schema()
    except (TypeError, NameError, pydantic.PydanticUserError) as error:
        raise InvalidParams(str(error).partition("\n")[0]) from None
    # As JSON, so that a strict model still takes a date or an enum from a string.
    return Adapter(
        _inline_root(schema),
        lambda value, **options: adapter.validate_json(msgspec.json.encode(value), **options),
    )


def embed(schema: Schema, shared: Schema) -> Schema:
    """A schema without its `$defs`, which are added to `shared`, and renamed if their names are taken."""
    own = schema.get("$defs", {})
    text = msgspec.json.encode(schema).decode()
    suffix = str(len(shared)) if any(shared.get(name, body) != body for name, body in own.items()) else ""
    for name in own:
        text = text.replace(f'"#/$defs/{name}"', f'"#/$defs/{name}{suffix}"')
    embedded: Schema = msgspec.json.decode(text)
    shared |= {name + suffix: body for name, body in embedded.pop("$defs", {}).items()}
    return embedded


def _adapter(annotation: Any) -> Adapter:
    try:
        return pydantic_adapter(annotation) if needs_pydantic(annotation) else _msgspec_adapter(annotation)
    except (TypeError, NameError) as error:
        raise InvalidParams(str(error)) from None


_cached_adapter = functools.lru_cache(maxsize=256)(_adapter)


def _msgspec_adapter(annotation: Any) -> Adapter:
    shared: Schema = {}

    def custom_schema(custom: Any) -> Schema:
        if custom is object:
            return {}
        if not _is_pydantic_class(custom):
            raise NotImplementedError
        return embed(adapter_for(custom).schema, shared)

    own = _with_numeric_decimals(msgspec.json.schema(annotation, schema_hook=custom_schema))
    schema = _inline_root(own | {"$defs": own.get("$defs", {}) | shared})

    def convert(whole: Any, **for_pydantic: bool) -> Any:
        def load_custom(custom: Any, value: Any) -> Any:
            return value if custom is object else adapter_for(custom).load(value, **for_pydantic)

        # Not strict, because JSON Schema counts 2.0 as an integer.
        return msgspec.convert(whole, annotation, strict=False, str_keys=True, dec_hook=load_custom)

    return Adapter(schema, convert)


def _inline_root(schema: Schema) -> Schema:
    """Providers want the root in full. It stays among the definitions only if it refers to itself."""
    shared = schema.pop("$defs", {})
    if reference := schema.pop("$ref", None):
        name = reference.rpartition("/")[2]
        is_recursive = msgspec.json.encode(reference) in msgspec.json.encode(shared)
        schema = (shared[name] if is_recursive else shared.pop(name)) | schema
    return schema | {"$defs": shared} if shared else schema


def _with_numeric_decimals(schema: Any) -> Any:
    """msgspec describes a `Decimal` as a string, though it reads a number too, and a model writes one."""
    if isinstance(schema, list):
        return [_with_numeric_decimals(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    if schema.get("format") == "decimal":
        return {key: value for key, value in schema.items() if key not in ("type", "format")} | _DECIMAL
    return {key: _with_numeric_decimals(value) for key, value in schema.items()}


class _Marker(msgspec.Struct, frozen=True):
    """An item of `Annotated` metadata, or a `Field(...)` that is given as a default."""

    marker: object


def _parts(annotation: Any, seen: set[int]) -> Iterator[Any]:
    """Every class and marker within a type. A Pydantic class is one part, as Pydantic alone looks inside it."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is Annotated:
        yield from map(_Marker, arguments[1:])
        arguments = arguments[:1]
    elif origin is not None:
        arguments = () if origin is typing.Literal else (origin, *arguments)
    elif id(annotation) not in seen:
        seen.add(id(annotation))
        yield annotation
        if not _is_pydantic_class(annotation):
            arguments = _member_types(annotation)
            yield from (_Marker(default) for default in _defaults(annotation) if is_field(default))
    for argument in arguments:
        yield from _parts(argument, seen)


def _member_types(annotation: Any) -> tuple[Any, ...]:
    if not isinstance(annotation, type):
        # A `NewType`, or an alias made by a `type` statement.
        return tuple(
            getattr(annotation, name) for name in ("__supertype__", "__value__") if hasattr(annotation, name)
        )
    has_fields = (
        dataclasses.is_dataclass(annotation) or _is_struct(annotation) or issubclass(annotation, dict | tuple)
    )
    return tuple(typing.get_type_hints(annotation, include_extras=True).values()) if has_fields else ()


def _defaults(annotation: Any) -> tuple[Any, ...]:
    if dataclasses.is_dataclass(annotation):
        return tuple(field.default for field in dataclasses.fields(annotation))
    return tuple(getattr(annotation, "__struct_defaults__", ()))


def _refuse_msgspec_constraints(models: list[Any]) -> None:
    """At any depth: the models that these hold join the list as they are found."""
    for model in models:
        for name, field in getattr(model, "__pydantic_fields__", {}).items():
            parts: list[Any] = list(map(_Marker, field.metadata))
            # Pydantic also finds names that are local to a function.
            with contextlib.suppress(NameError):
                parts.extend(_parts(field.annotation, set()))
            if any(isinstance(part, _Marker) and isinstance(part.marker, msgspec.Meta) for part in parts):
                raise InvalidParams(
                    f"Pydantic ignores the `msgspec.Meta` on `{model.__name__}.{name}`. Use `Field`."
                )
            models += [part for part in parts if _is_pydantic_class(part) and part not in models]


def is_field(default: object) -> bool:
    return is_pydantic(default) and hasattr(default, "is_required")


def _is_struct(part: object) -> bool:
    return isinstance(part, type) and issubclass(part, msgspec.Struct)


def _is_pydantic_class(part: object) -> bool:
    return isinstance(part, type) and (is_pydantic(part) or hasattr(part, "__pydantic_validator__"))


def _has_pydantic() -> bool:
    import importlib.util

    return importlib.util.find_spec("pydantic") is not None


def _field_errors(error: Exception) -> FieldErrors:
    if is_pydantic(error) and hasattr(error, "errors"):
        found = [(".".join(map(str, each["loc"])), each["msg"]) for each in error.errors()]
    elif not isinstance(error, ValueError | AssertionError):
        found = [("", f"{type(error).__name__}: {error}")]
    else:
        message, _, path = str(error).partition(" - at `$")
        found = [(path.strip(".`"), message or type(error).__name__)]
    return [{"field": field, "message": message[:_MESSAGE_CHARS]} for field, message in found[:_MAX_ERRORS]]
