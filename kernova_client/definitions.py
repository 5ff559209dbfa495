"""Definitions made apart from any app, for `app.add` and `tools=`."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MethodType
from typing import TYPE_CHECKING, Any, Protocol, TypedDict, Unpack, overload, runtime_checkable

from kernova_client._functions import Function, Handler, passing_input
from kernova_client._output import Output, schema_of
from kernova_client._typed_function import TypedFunction
from kernova_client._wire import build
from kernova_client.custom_agents import KernelDefinition, _handler_for
from kernova_client.errors import InvalidParams
from kernova_client.protocol import agents, tools
from kernova_client.protocol.apps import Named
from kernova_client.providers import Model, _camel_keys, model_reference

if TYPE_CHECKING:
    from kernova_client._app.core import AppCore


@runtime_checkable
class Definition(Protocol):
    def _add_to(self, app: "AppCore") -> None: ...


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
        """A method's tool is its instance's, and has no parameter `self`."""
        return self._bind(instance) if self._bind and instance is not None else self

    @property
    def name(self) -> str:
        return self._params.name

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._function(*args, **kwargs)

    def _add_to(self, app: "AppCore") -> None:
        app._define(tools.DEFINE, self._params, Named("tool", self.name), self._handler)
        app._tool_names[self._function] = self.name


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
    # Beside a schema of the user's own, one parameter that it does not name is the whole dictionary.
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
    reflection: bool | agents.Reflection | Mapping[str, Any] | None
    team: Sequence["str | AgentDefinition"]
    output: Output
    execute: Function | None
    kernel: KernelDefinition | None


@dataclass(frozen=True)
class AgentDefinition:
    name: str
    _options: AgentOptions

    def _add_to(self, app: "AppCore") -> None:
        fields: dict[str, Any] = dict(self._options)
        for name in ("tools", "team"):
            if isinstance(fields.get(name), str | AgentDefinition) or callable(fields.get(name)):
                raise InvalidParams(f"The agent `{self.name}`: `{name}` must be a list.", field=name)
        handler = _handler_for(fields.pop("execute", None), fields.pop("kernel", None))
        fields["output"] = schema_of(fields.get("output"))
        fields["reflection"] = _reflection(fields.get("reflection"))
        fields["team"] = [_member_name(app, each) for each in fields.get("team") or ()]
        if fields.get("tools") is not None:
            fields["tools"] = [_tool_name(app, each) for each in fields["tools"]]
        fields["model"] = model_reference(app, fields.get("model"))
        params = build(agents.DefineAgent, name=self.name, custom=handler is not None, **fields)
        app._define(agents.DEFINE, params, Named("agent", self.name), handler)
        app._outputs[self.name] = self._options.get("output")


def agent(name: str, **options: Unpack[AgentOptions]) -> AgentDefinition:
    """Define an agent. With no `tools`, it gets the enabled built-ins and its app's tools."""
    return AgentDefinition(name, options)


def _reflection(given: object) -> object:
    if isinstance(given, bool):
        return agents.Reflection(enabled=given)
    return _camel_keys(given) if isinstance(given, Mapping) else given


def _member_name(app: "AppCore", member: str | AgentDefinition) -> str:
    if not isinstance(member, AgentDefinition):
        return member
    member._add_to(app)
    return member.name


def _tool_name(app: "AppCore", given: str | Function) -> str:
    """The name of a tool that is given by name, by definition or by function. The last two are defined here."""
    if isinstance(given, str):
        return given
    if not isinstance(given, ToolDefinition) and given in app._tool_names:
        return app._tool_names[given]
    definition = given if isinstance(given, ToolDefinition) else tool(given)
    definition._add_to(app)
    return definition.name
