"""The tools on offer to a run."""

from collections.abc import Sequence
from typing import Any, Protocol

from kernova_client.errors import NotFound
from kernova_client.protocol.agents import ToolPolicy
from kernova_client.protocol.tools import Tool
from kernovad.engine import Run, StepCall
from kernovad.store import Reader
from kernovad.tools.policy import PolicySource, permits
from kernovad.tools.programs import ToolUse


class ToolSource(Protocol):
    """A source only lists and calls. Arguments, policy and approval have been dealt with before `call`."""

    name: str

    def defaults(self, db: Reader, app: str) -> list[Tool]:
        """What an agent of this app gets when it names no tools."""

    def find(self, db: Reader, app: str, name: str) -> Tool | None: ...

    async def call(self, call: StepCall, tool: Tool, arguments: dict[str, Any], use: ToolUse) -> Any:
        """Return a JSON value, or raise a `KernovaError`. Use `call.begin` before any side effect."""


class Toolbox:
    def __init__(self, policy: ToolPolicy) -> None:
        self.sources: dict[str, ToolSource] = {}
        self.policy_sources: list[PolicySource] = [lambda _db, _run: [policy]]

    def add(self, source: ToolSource) -> None:
        """Where two sources have one name, the one added first wins."""
        self.sources[source.name] = source

    def offer(self, db: Reader, run: Run, names: Sequence[str] | None) -> list[Tool]:
        """The named tools, or the defaults of the run's app, less those that a policy forbids."""
        tools: dict[str, Tool] = {}
        if names is None:
            for source in self.sources.values():
                for tool in source.defaults(db, run.app):
                    tools.setdefault(tool.name, tool)
        else:
            tools = {name: self.require(db, run.app, name) for name in names}
        policies = self.policies(db, run) if tools else []
        return [tool for tool in tools.values() if permits(policies, tool.name)]

    def require(self, db: Reader, app: str, name: str) -> Tool:
        for source in self.sources.values():
            if tool := source.find(db, app, name):
                return tool
        raise NotFound(f"There is no tool named `{name}`. Define it, or take it out of the agent's `tools`.")

    def policies(self, db: Reader, run: Run) -> list[ToolPolicy]:
        return [policy for source in self.policy_sources for policy in source(db, run)]
