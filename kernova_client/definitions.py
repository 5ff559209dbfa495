"""Standalone definitions of tools and agents, for `app.add` and `tools=`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MethodType
from typing import (
    TYPE_CHECKING,
    Any,
    Concatenate,
    Generic,
    ParamSpec,
    Self,
    TypedDict,
    TypeVar,
    Unpack,
    overload,
)

from kernova_client._functions import Function
from kernova_client._output import Output
from kernova_client._tool_handler import ToolHandler
from kernova_client._wire import build
from kernova_client.custom_agents import KernelDefinition
from kernova_client.errors import InvalidParams
from kernova_client.middleware import Middleware
from kernova_client.protocol import agents, tools
from kernova_client.protocol.models import ModelSettings, ThinkingLevel
from kernova_client.providers import Model

if TYPE_CHECKING:
    import typing_extensions

    P = typing_extensions.ParamSpec("P", default=...)
    R = typing_extensions.TypeVar("R", default=Any)
else:
    P, R = ParamSpec("P"), TypeVar("R")
Q = ParamSpec("Q")
Instance = TypeVar("Instance")


class ToolOptions(TypedDict, total=False):
    description: str
    parameters: dict[str, Any] | None
    requires_approval: bool | Function
    approval_timeout_ms: int | None
    idempotent: bool
    timeout_ms: int | None


@dataclass(frozen=True)
class ToolDefinition(Generic[P, R]):
    """A tool. Calling it calls its function, with no checks and no approval."""

    _params: tools.DefineTool
    _function: Callable[P, R]
    _handler: ToolHandler
    _bind: Callable[[object], "ToolDefinition[..., R]"] | None = None

    @overload
    def __get__(self, instance: None, _owner: object = None) -> Self: ...
    @overload
    def __get__(
        self: "ToolDefinition[Concatenate[Instance, Q], R]", instance: Instance, _owner: object = None
    ) -> "ToolDefinition[Q, R]": ...
    def __get__(self, instance: object, _owner: object = None) -> Any:
        """Bind a tool that is a method to its instance. `self` is not one of the tool's parameters."""
        return self._bind(instance) if self._bind and instance is not None else self

    @property
    def name(self) -> str:
        return self._params.name

    def __call__(self, *args: P.args, **kwargs: P.kwargs) -> R:
        return self._function(*args, **kwargs)


@overload
def tool(name: Callable[P, R], /, **options: Unpack[ToolOptions]) -> ToolDefinition[P, R]: ...
@overload
def tool(name: str, *, execute: Callable[P, R], **options: Unpack[ToolOptions]) -> ToolDefinition[P, R]: ...
@overload
def tool(
    name: str | None = None, **options: Unpack[ToolOptions]
) -> Callable[[Callable[P, R]], ToolDefinition[P, R]]: ...
def tool(
    name: str | Function | None = None, *, execute: Function | None = None, **options: Unpack[ToolOptions]
) -> Any:
    """Define a tool: with `execute`, or as a decorator on a typed function.

    `requires_approval` may be a function of some of the arguments, which says whether a call needs it.
    """
    if callable(name):
        return _tool(None, name, options, is_execute=False)
    if execute is None:
        return lambda function: _tool(name, function, options, is_execute=False)
    return _tool(name or "", execute, options, is_execute=True)


def _tool(name: str | None, function: Function, options: ToolOptions, *, is_execute: bool) -> ToolDefinition:
    if not callable(function):
        raise InvalidParams(f"A handler must be a function, and {function!r} is not.")
    fields: dict[str, Any] = dict(options)
    rule = fields["requires_approval"] if callable(fields.get("requires_approval")) else None
    own_schema = fields.get("parameters")
    if not isinstance(own_schema, dict | None):
        raise InvalidParams("`parameters` must be a JSON Schema, as a dictionary.", field="parameters")
    handler = ToolHandler(function, own_schema, rule, is_execute=is_execute)
    fields["parameters"] = handler.schema
    if rule:
        fields |= {"requires_approval": True, "has_approval_rule": True}
    if not is_execute:
        fields.setdefault(
            "description", inspect.getdoc(function) if own_schema else handler.typed.description
        )
    params = build(
        tools.DefineTool, name=name if is_execute else name or getattr(function, "__name__", None), **fields
    )

    def bind(instance: object) -> ToolDefinition:
        return _tool(name, MethodType(function, instance), options, is_execute=is_execute)

    return ToolDefinition(params, function, handler, bind if "self" in handler.typed.parameters else None)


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
