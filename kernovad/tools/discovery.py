"""Finding tools by keyword. An agent with very many is shown some, and finds the rest with `discover_tools`."""

import contextlib
import re
from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

import msgspec

from kernova_client.protocol.messages import Message
from kernova_client.protocol.skills import Skill
from kernova_client.protocol.tools import Tool
from kernovad.engine import Run
from kernovad.store import Reader
from kernovad.tools.policy import DISCOVERY_SOURCE
from kernovad.tools.source import Call, Scope

T = TypeVar("T", bound=Tool | Skill)

DISCOVER_TOOLS = "discover_tools"

_MAX_FOUND = 8
_MAX_NAMES_CHARS = 3000
_TOOL = Tool(
    name=DISCOVER_TOOLS,
    description="Search your tools by keyword. The best matches are then yours to call.",
    parameters={"type": "object", "properties": {"query": {"type": "string"}}},
    source=DISCOVERY_SOURCE,
    idempotent=True,
)


class _Query(msgspec.Struct):
    query: str = ""


class ToolDiscovery:
    """A source whose one tool is on offer to any run that has more than `limit` others."""

    name = DISCOVERY_SOURCE

    def __init__(self, limit: int) -> None:
        self._limit = limit

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        return []

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        return None

    def when_needed(self, db: Reader, run: Run, thread_id: str | None, given: list[Tool]) -> list[Tool]:
        return [_TOOL] if len(given) > self._limit else []

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        return described(search(call.offered, arguments.get("query", ""))[: self._limit])

    def shown(self, tools: list[Tool], conversation: Iterable[Message]) -> list[Tool]:
        """The tools for a request: half the limit always, and up to as many that the conversation has found."""
        if len(tools) <= self._limit:
            return tools
        always, deferred = self._split(tools)
        by_name = {tool.name: tool for tool in deferred}
        found: list[str] = []
        for call in (call for message in conversation for call in message.tool_calls):
            if call.name == DISCOVER_TOOLS:
                with contextlib.suppress(msgspec.DecodeError, RecursionError):
                    query = msgspec.json.decode(call.arguments or "{}", type=_Query).query
                    found += [tool.name for tool in reversed(search(deferred, query)[:_MAX_FOUND])]
            elif call.name in by_name:
                found.append(call.name)
        latest = list(dict.fromkeys(reversed(found)))[: self._limit - len(always)]
        return always + [tool for tool in deferred if tool.name in latest]

    def prompt_section(self, tools: list[Tool]) -> str:
        if len(tools) <= self._limit:
            return ""
        names = ", ".join(tool.name for tool in self._split(tools)[1])
        if len(names) > _MAX_NAMES_CHARS:
            names = names[:_MAX_NAMES_CHARS].rpartition(", ")[0] + ", and others"
        return (
            f"You have more tools than are shown. To use one, first find it with {DISCOVER_TOOLS}: {names}."
        )

    def _split(self, tools: list[Tool]) -> tuple[list[Tool], list[Tool]]:
        """An MCP server's tools are the first to be deferred, since it is they that come by the dozen."""
        rank = {"process": 1, "mcp": 3}
        ranked = sorted(tools, key=lambda tool: tool.name != DISCOVER_TOOLS and rank.get(tool.source, 2))
        return ranked[: self._limit // 2], ranked[self._limit // 2 :]


def search(items: Iterable[T], query: str) -> list[T]:
    """Those that hold any word of the query, best first; with no query, all."""
    words = list(dict.fromkeys(re.findall(r"[^\W_]+", query.casefold())))[:50]

    def score(item: T) -> tuple[bool, int]:
        name, description = item.name.casefold(), item.description.casefold()
        return name == query.casefold(), sum(2 * (word in name) + (word in description) for word in words)

    return sorted((item for item in items if not words or any(score(item))), key=score, reverse=True)


def described(items: Sequence[Tool | Skill]) -> list[dict[str, str]]:
    return [{"name": item.name, "description": item.description} for item in items]
