"""Kernova as an MCP server. It has no tool that decides an approval, since its client is a model too."""

import asyncio
import contextlib
import itertools
from collections.abc import Iterator
from typing import Any

import msgspec
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

from kernova_client import Kernova, KernovaError
from kernova_client.protocol.memory import MemoryLayer
from kernovad import __version__

# Clients give up on a call that is silent for a minute.
_PROGRESS_PERIOD_S = 5
_READ_ONLY = ToolAnnotations(read_only_hint=True)


def mcp_server(client: Kernova, owner: str | None) -> MCPServer:
    server = MCPServer("kernova", version=__version__, log_level="WARNING")
    kernel = client.get_kernel()

    @server.tool()
    async def ask(
        goal: str,
        ctx: Context,
        agent: str | None = None,
        app: str | None = None,
        thread_id: str | None = None,
    ) -> str:
        """Ask a Kernova agent, and wait for its answer. Asks with one `thread_id` form a conversation."""
        reporting = asyncio.create_task(_report_progress(ctx))
        try:
            with _as_tool_errors():
                result = await client.ask(goal, agent=agent, app=app, thread_id=thread_id, owner=owner)
        finally:
            reporting.cancel()
        if not result.success:
            raise ToolError(result.answer)
        return result.answer

    @server.tool(annotations=_READ_ONLY)
    async def list_agents() -> list[dict[str, Any]]:
        """List the agents that `ask` can name. With none named, the best match answers."""
        with _as_tool_errors():
            agents = (await kernel.agents.list(limit=10_000)).items
        return [_fields(agent, "name", "app", "description", "capabilities") for agent in agents]

    @server.tool()
    async def remember(content: str, tags: list[str] | None = None, layer: MemoryLayer = "longterm") -> str:
        """Store a fact in the memory that the agents use. Returns its id."""
        with _as_tool_errors():
            return (await client.remember(content, layer, tags, owner=owner, source="mcp")).id

    @server.tool(annotations=_READ_ONLY)
    async def recall(query: str, limit: int = 10) -> list[dict[str, Any]]:
        """Search that memory by words and by meaning, best first."""
        with _as_tool_errors():
            entries = await client.recall(query, limit=limit, owner=owner)
        return [_fields(entry, "id", "content", "layer", "tags", "created_at") for entry in entries]

    @server.tool(annotations=_READ_ONLY)
    async def search_documents(query: str, limit: int = 5) -> list[dict[str, Any]]:
        """Find passages in the documents that Kernova has ingested, best first."""
        with _as_tool_errors():
            passages = await kernel.rag.query(query=query, limit=limit, owner=owner)
        return [_fields(passage, "source", "heading", "page", "content") for passage in passages]

    return server


async def _report_progress(ctx: Context) -> None:
    for count in itertools.count():
        await ctx.report_progress(count, message="The agent is working, or waits for an approval.")
        await asyncio.sleep(_PROGRESS_PERIOD_S)


@contextlib.contextmanager
def _as_tool_errors() -> Iterator[None]:
    """Raise Kernova's errors as the MCP SDK's own, since it hides the text of any other."""
    try:
        yield
    except KernovaError as error:
        raise ToolError(error.message) from None


def _fields(value: object, *names: str) -> dict[str, Any]:
    return {name: msgspec.to_builtins(getattr(value, name)) for name in names}
