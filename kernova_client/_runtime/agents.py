"""Defining agents and their tools."""

import asyncio
from collections.abc import Mapping
from typing import Any

from kernova_client._functions import Function, Handler, call_function, is_another_closure
from kernova_client._json import camel_keys
from kernova_client._output import schema_of
from kernova_client._runtime.handlers import Handlers
from kernova_client._runtime.middleware import MiddlewareHandler
from kernova_client._runtime.outputs import Outputs
from kernova_client._runtime.providers import Providers
from kernova_client._runtime.registry import Registry
from kernova_client._wire import build
from kernova_client.built_ins import DEFAULT_BUILT_IN_TOOLS
from kernova_client.context import Context
from kernova_client.custom_agents import agent_handler
from kernova_client.definitions import AgentDefinition, ToolDefinition, tool
from kernova_client.errors import Conflict, InvalidParams
from kernova_client.protocol import agents, tools
from kernova_client.protocol.agent_runs import MIDDLEWARE, agent_middleware_name
from kernova_client.protocol.apps import Named
from kernova_client.protocol.handlers import CHECK_ARGUMENTS, Verdict

_WEB_SEARCH = "web-search"


class Agents:
    def __init__(
        self, registry: Registry, providers: Providers, handlers: Handlers, outputs: Outputs
    ) -> None:
        self._registry = registry
        self._providers = providers
        self._handlers = handlers
        self._outputs = outputs
        self._tool_names: dict[Function, str] = {}
        self._tools: dict[str, tuple[ToolDefinition, asyncio.Task[Any] | None]] = {}
        """Each tool, with the task that defined it."""
        handlers.by_kind[CHECK_ARGUMENTS] = self._check_arguments

    def add_tool(self, definition: ToolDefinition) -> None:
        name, named = definition.name, Named("tool", definition.name)
        earlier, task = self._tools.get(name, (None, None))
        if earlier and is_another_closure(earlier._function, definition._function):
            is_other_request = task is not None and task is not asyncio.current_task() and not task.done()
            if is_other_request or self._outputs.of_open_run or self._handlers.is_running(named):
                raise Conflict(
                    f"The tool `{name}` is being redefined with other captured values while runs may still call "
                    "it, and they would get the new ones. Define it once, and pass what differs in `ctx.deps`."
                )
        self._registry.define(tools.DEFINE, definition._params, named, definition._handler)
        if earlier:
            self._tool_names.pop(earlier._function, None)
        self._tools[name] = (definition, asyncio.current_task())
        self._tool_names[definition._function] = name

    def add_agent(self, definition: AgentDefinition) -> None:
        name, fields = definition.name, dict[str, Any](definition._options)
        for field in ("tools", "team"):
            if isinstance(fields.get(field), str | AgentDefinition) or callable(fields.get(field)):
                raise InvalidParams(f"The agent `{name}`: `{field}` must be a list.", field=field)

        handler = agent_handler(fields.pop("execute", None), fields.pop("kernel", None))
        middleware: dict[Named, Handler] = {}
        if layers := fields.pop("middleware", None):
            middleware[Named(MIDDLEWARE, agent_middleware_name(name))] = MiddlewareHandler(layers)
        fields["output"] = schema_of(fields.get("output"))
        fields["reflection"] = _reflection(fields.get("reflection"))
        fields["team"] = [self._member_name(each) for each in fields.get("team") or ()]
        if fields.get("tools") is not None:
            fields["tools"] = [self._tool_name(each) for each in fields["tools"]]
        if isinstance(settings := fields.get("model_settings"), Mapping):
            fields["model_settings"] = camel_keys(settings)
        fields["model"] = self._providers.reference(fields.get("model"))

        params = build(
            agents.DefineAgent, name=name, custom=bool(handler), middleware=bool(middleware), **fields
        )
        self._registry.define(agents.DEFINE, params, Named("agent", name), handler, middleware)
        self._outputs.of_agent[name] = definition._options.get("output")

    async def _check_arguments(self, input: dict[str, Any], context: Context) -> Verdict:
        return await self._tools[input["tool"]][0]._handler.check(
            input["arguments"], context, with_rule=input["withRule"]
        )

    def _member_name(self, member: str | AgentDefinition) -> str:
        if not isinstance(member, AgentDefinition):
            return member
        self.add_agent(member)
        return member.name

    def _tool_name(self, given: str | Function) -> str:
        """The name of a tool that is given by name, by definition or by function. The last two are defined here."""
        if isinstance(given, str):
            return given
        if not isinstance(given, ToolDefinition) and given in self._tool_names:
            return self._tool_names[given]
        definition = given if isinstance(given, ToolDefinition) else tool(given)
        self.add_tool(definition)
        return definition.name


def take_search_tool(settings: dict[str, Any]) -> tuple[dict[str, Any], ToolDefinition | None]:
    """If `web_search_provider` is a function, remove it from the settings and return it as a tool to serve here."""
    given = settings.get("built_in_tools")
    if not (isinstance(given, Mapping) and callable(given.get("web_search_provider"))):
        return settings, None
    rest = dict(given)
    provider = rest.pop("web_search_provider")

    @tool(_WEB_SEARCH, description="Search the web.", idempotent=True)
    async def search(query: str) -> Any:
        return await call_function(provider, query)

    is_on = _WEB_SEARCH in rest.get("enabled", DEFAULT_BUILT_IN_TOOLS) and _WEB_SEARCH not in rest.get(
        "disabled", ()
    )
    return settings | {"built_in_tools": rest}, search if is_on else None


def _reflection(given: object) -> object:
    if isinstance(given, bool):
        return agents.Reflection(enabled=given)
    return camel_keys(given) if isinstance(given, Mapping) else given
