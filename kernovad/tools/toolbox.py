"""The tools on offer to a run."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence

from kernova_client.errors import NotFound
from kernova_client.protocol.agents import ToolPolicy
from kernova_client.protocol.tools import Tool
from kernovad.config.tools import BUILT_IN_TOOLS
from kernovad.definitions import pinned
from kernovad.engine import Run
from kernovad.store import Reader
from kernovad.tools.clients import TOOLS
from kernovad.tools.policy import PolicySource, matches, permits
from kernovad.tools.source import Scope, ToolSource

Preparation = Callable[[Sequence[str] | None], Awaitable[object]]
"""Is given an agent's `tools`, and returns when what a source knows of them is up to date."""

TransientTools = Callable[[Reader, Run, str | None, list[Tool]], list[Tool]]
"""Gives the tools that come and go in one conversation, for a run, its thread and its other tools."""


class Toolbox:
    def __init__(
        self,
        *,
        sources: Sequence[ToolSource],
        policy_sources: Sequence[PolicySource],
        preparations: Sequence[Preparation],
        makers: Mapping[str, ToolSource],
        transient: Mapping[str, TransientTools],
    ) -> None:
        """Where two sources have a tool of one name, the first wins.

        `makers` gives, for each tool that makes tools, the source that holds them. `transient` goes by source.
        """
        self.sources = {source.name: source for source in sources}
        self._policy_sources = policy_sources
        self._preparations = preparations
        self._makers = makers
        self._transient = transient

    async def ready(self, names: Sequence[str] | None) -> None:
        """Await this before `offer`, so that an MCP server which is still starting is not left out."""
        for prepare in self._preparations:
            await prepare(names)

    def offer(self, db: Reader, run: Run, names: Sequence[str] | None) -> list[Tool]:
        """The tools that are named or matched, or else the defaults, less those that a policy forbids."""
        scope = Scope.of(run)
        if names is None:
            tools = [tool for tool in self.visible(db, scope) if not tool.opt_in]
        else:
            tools = _first_of_each_name(tool for name in names for tool in self._named(db, scope, name))
        return self._permitted(db, run, tools)

    def offered(self, db: Reader, run: Run, toolset: str, thread_id: str | None) -> list[Tool]:
        """What a run was offered at its start; and those that were made, or that processes have, by now."""
        tools = pinned(db, toolset, list[Tool])
        names = {tool.name for tool in tools}
        for maker in self._makers.keys() & names:
            source = self._makers[maker]
            made = [tool for tool in source.tools(db, Scope.of(run)) if tool.acts_as in names]
            others = [tool for tool in tools if tool.source != source.name]
            tools = _first_of_each_name([*others, *self._permitted(db, run, made), *tools])
        for source_tools in self._transient.values():
            if transient := source_tools(db, run, thread_id, tools):
                tools = _first_of_each_name([*tools, *self._permitted(db, run, transient)])
        return tools

    def visible(self, db: Reader, scope: Scope) -> list[Tool]:
        """Every tool but those of other apps and owners."""
        return _first_of_each_name(
            tool for source in self.sources.values() for tool in source.tools(db, scope)
        )

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        """Other apps come last, so that none of them can stand in for a built-in."""
        for source in self.sources.values():
            if tool := source.find(db, scope, name):
                return tool
        elsewhere = TOOLS.find(db, scope.app, name)
        return elsewhere.value if elsewhere else None

    def current(self, db: Reader, run: Run, tool: Tool) -> Tool | None:
        """A tool that was offered, as it is now. A transient one was looked up a moment ago."""
        if tool.source in self._transient:
            return tool
        return self.sources[tool.source].find(db, Scope(tool.app or run.app, run.owner), tool.name)

    def require(self, db: Reader, scope: Scope, name: str) -> Tool:
        if tool := self.find(db, scope, name):
            return tool
        raise NotFound(f"There is no tool named `{name}`. {_hint(name)}")

    def policies(self, db: Reader, run: Run) -> list[ToolPolicy]:
        return [policy for source in self._policy_sources for policy in source(db, run)]

    def _named(self, db: Reader, scope: Scope, name: str) -> list[Tool]:
        if "*" in name:
            return [tool for tool in self.visible(db, scope) if matches([name], tool.name)]
        return [self.require(db, scope, name)]

    def _permitted(self, db: Reader, run: Run, tools: list[Tool]) -> list[Tool]:
        policies = self.policies(db, run) if tools else []
        return [tool for tool in tools if permits(policies, tool)]


def _first_of_each_name(tools: Iterable[Tool]) -> list[Tool]:
    by_name: dict[str, Tool] = {}
    for tool in tools:
        by_name.setdefault(tool.name, tool)
    return list(by_name.values())


def _hint(name: str) -> str:
    if name == "web-search":
        return "It needs built_in_tools.web_search_provider, and must be enabled."
    if name in BUILT_IN_TOOLS:
        return "That built-in is off: add it to built_in_tools.enabled."
    if "__" in name:
        return "If it is an MCP server's, `kernovad tools servers` shows whether that is up."
    return "Define it, or see tool.list."
