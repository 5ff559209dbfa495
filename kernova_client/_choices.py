"""Taking one of a few words as people type it: `HIGH` for `high`, and `long-term` for `longterm`."""

import re
from typing import Any

import msgspec
from msgspec import inspect


def spelling(word: str) -> str:
    """A word without its case, spaces, hyphens and underscores, for comparing."""
    return re.sub(r"[\s_-]", "", word).casefold()


def convert(value: object, type: Any, **options: Any) -> Any:
    """`msgspec.convert`, with a second try if it does not know a word."""
    try:
        return msgspec.convert(value, type, **options)
    except msgspec.ValidationError as error:
        if not str(error).startswith("Invalid enum value"):
            raise
    return msgspec.convert(_respelled(value, inspect.type_info(type)), type, **options)


def _respelled(value: Any, info: inspect.Type) -> Any:
    match info, value:
        case inspect.Metadata(), _:
            return _respelled(value, info.type)
        case inspect.UnionType(), _:
            for option in info.types:
                value = _respelled(value, option)
        case inspect.LiteralType(), str():
            return next((word for word in info.values if spelling(str(word)) == spelling(value)), value)
        case inspect.ListType(), list():
            return [_respelled(item, info.item_type) for item in value]
        case inspect.DictType(), dict():
            return {key: _respelled(item, info.value_type) for key, item in value.items()}
        case inspect.StructType(), dict():
            types = {field.encode_name: field.type for field in info.fields}
            return {
                key: _respelled(item, types[key]) if key in types else item for key, item in value.items()
            }
    return value
