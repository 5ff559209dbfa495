"""The built-in tools as a source."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import msgspec

from kernova_client.errors import NotFound, ToolInputValidationError
from kernova_client.protocol.tools import Tool
from kernovad.store import Reader
from kernovad.tools.source import Call, Scope


class Arguments(msgspec.Struct, forbid_unknown_fields=True):
    """A subclass's docstring is its tool's description. Small models read slowly, so keep it short."""


A = TypeVar("A", bound=Arguments)


@dataclass(frozen=True)
class BuiltIn(Generic[A]):
    name: str
    arguments: type[A]
    run: Callable[[Call, A], Awaitable[Any]]
    idempotent: bool = True
    requires_approval: bool = False
    opt_in: bool = False


class BuiltIns:
    name = "built-in"

    def __init__(self, enabled: Iterable[BuiltIn[Any]]) -> None:
        self._built_ins = {built_in.name: built_in for built_in in enabled}
        self._tools = {name: _describe(built_in) for name, built_in in self._built_ins.items()}

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        return list(self._tools.values())

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        return self._tools.get(name)

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        built_in = self._built_ins.get(call.tool.name)
        if built_in is None:
            await call.begin(repeatable=call.tool.idempotent)
            raise NotFound(f"The tool `{call.tool.name}` is no longer enabled.")
        try:
            # Not strict, because JSON Schema counts 2.0 as an integer.
            typed = msgspec.convert(arguments, built_in.arguments, strict=False)
        except msgspec.ValidationError as error:
            raise ToolInputValidationError(f"Invalid arguments: {error}. The tool did not run.") from None
        return await built_in.run(call, typed)


def _describe(built_in: BuiltIn[Any]) -> Tool:
    _, components = msgspec.json.schema_components([built_in.arguments])
    schema = components[built_in.arguments.__name__]
    del schema["title"]
    for field in schema["properties"].values():
        if not field.get("default"):
            field.pop("default", None)
        if "enum" in field:
            field["type"] = "string"
    return Tool(
        name=built_in.name,
        description=" ".join(schema.pop("description").split()),
        parameters=schema,
        source=BuiltIns.name,
        requires_approval=built_in.requires_approval,
        idempotent=built_in.idempotent,
        opt_in=built_in.opt_in,
    )
