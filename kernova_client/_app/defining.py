"""Agents and tools."""

from collections.abc import Callable
from typing import Any, Self, TypeVar, Unpack, overload

from kernova_client import definitions
from kernova_client._app.core import AppCore
from kernova_client._functions import Function
from kernova_client.definitions import AgentOptions, Definition, ToolOptions
from kernova_client.errors import InvalidParams

F = TypeVar("F", bound=Function)


class Defining(AppCore):
    def add(self, *added: Definition) -> Self:
        """Add definitions that were made with the helpers `agent()` and `tool()`."""
        for definition in added:
            if not isinstance(definition, Definition):
                raise InvalidParams(f"{definition!r} is not a definition. Make one with agent() or tool().")
            definition._add_to(self)
        return self

    def agent(self, name: str, **options: Unpack[AgentOptions]) -> Self:
        """Define an agent. With no `tools`, it gets the enabled built-ins and this app's tools."""
        return self.add(definitions.agent(name, **options))

    @overload
    def tool(self, name: F, /, **options: Unpack[ToolOptions]) -> F: ...
    @overload
    def tool(self, name: str, *, execute: Function, **options: Unpack[ToolOptions]) -> Self: ...
    @overload
    def tool(self, name: str | None = None, **options: Unpack[ToolOptions]) -> Callable[[F], F]: ...
    def tool(
        self,
        name: str | Function | None = None,
        *,
        execute: Function | None = None,
        **options: Unpack[ToolOptions],
    ) -> Any:
        """Define and serve a tool: with `execute`, which gets a dictionary, or as a decorator.

        A decorated function gives the tool its name, description and schema, and is passed keywords.
        """

        def decorate(function: F) -> F:
            self.add(definitions.tool(name if isinstance(name, str) else None, **options)(function))
            return function

        if callable(name):
            return decorate(name)
        if execute is None:
            return self._decorator(decorate, f"The tool `{name}` is not defined. Give it `execute`.")
        return self.add(definitions.tool(name or "", execute=execute, **options))
