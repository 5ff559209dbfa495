"""Standalone definitions of tools and agents, for `app.add` and `tools=`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MethodType
from typing import Any, TypedDict, Unpack, overload

from kernova_client._functions import Function, Handler, passing_input
from kernova_client._output import Output
from kernova_client._typed_function import TypedFunction
from kernova_client._wire import build
from kernova_client.custom_agents import KernelDefinition
from kernova_client.middleware import Middleware
from kernova_client.protocol import agents, tools
from kernova_client.protocol.models import ModelSettings, ThinkingLevel
from kernova_client.providers import Model


class ToolOptions(TypedDict, total=False):
    description: str
    parameters: dict[str, Any] | None
    requires_approval: bool
    idempotent: bool
    timeout_ms: int | None


@dataclass(frozen=True)
class ToolDefinition:
    _params: tools.DefineTool
    _function: Function
    _handler: Handler
    _bind: Callable[[object], "ToolDefinition"] | None = None

    def __get__(self, instance: object, _owner: object = None) -> "ToolDefinition":
        """Bind a tool that is a method to its instance. `self` is not one of the tool's parameters."""
        return self._bind(instance) if self._bind and instance is not None else self

    @property
    def name(self) -> str:
        return self._params.name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)


@overload
def tool(name: Function, /, **options: Unpack[ToolOptions]) -> ToolDefinition: ...
@overload
def tool(name: str, *, execute: Function, **options: Unpack[ToolOptions]) -> ToolDefinition: ...
@overload
def tool(name: str | None = None, **options: Unpack[ToolOptions]) -> Callable[[Function], ToolDefinition]: ...
def tool(
    name: str | Function | None = None, *, execute: Function | None = None, **options: Unpack[ToolOptions]
) -> ToolDefinition | Callable[[Function], ToolDefinition]:
    """Define a tool: with `execute`, which gets a dictionary, or as a decorator on a typed function."""
    if callable(name):
        return _typed_tool(None, name, options)
    if execute is None:
        return lambda function: _typed_tool(name, function, options)
    return ToolDefinition(build(tools.DefineTool, name=name, **options), execute, passing_input(execute))


def _typed_tool(name: str | None, function: Function, options: ToolOptions) -> ToolDefinition:
    typed = TypedFunction(function)
    schema = options.get("parameters") or typed.schema()
    # With an explicit schema, a single parameter that the schema does not name gets all the arguments as a
    # dictionary.
    takes_dictionary = len(typed.parameters) == 1 and not typed.parameters.keys() & schema.get(
        "properties", {}
    )
    fields = {"description": inspect.getdoc(function) or "", **options, "parameters": schema}
    params = build(tools.DefineTool, name=name or getattr(function, "__name__", None), **fields)

    def bind(instance: object) -> ToolDefinition:
        return _typed_tool(name, MethodType(function, instance), options)

    handler = passing_input(function) if takes_dictionary else typed
    return ToolDefinition(params, function, handler, bind if "self" in typed.parameters else None)


class AgentOptions(TypedDict, total=False):
    instructions: str
    description: str
    capabilities: Sequence[str]
    tools: Sequence[str | Function] | None
    tool_policy: agents.ToolPolicy | Mapping[str, Sequence[str]] | None
    model: Model | None
    temperature: float | None
    max_tokens: int | None
    thinking_level: ThinkingLevel | None
    model_settings: ModelSettings | Mapping[str, Any] | None
    middleware: Sequence[Middleware]
    reflection: bool | agents.Reflection | Mapping[str, Any] | None
    team: Sequence["str | AgentDefinition"]
    output: Output
    execute: Function | None
    kernel: KernelDefinition | None


@dataclass(frozen=True)
class AgentDefinition:
    name: str
    _options: AgentOptions


def agent(name: str, **options: Unpack[AgentOptions]) -> AgentDefinition:
    """Define an agent. With no `tools`, it gets the enabled built-ins and its app's tools."""
    return AgentDefinition(name, options)
