"""The configured MCP servers as a source."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kernova_client.errors import NotFound
from kernova_client.protocol.tools import Tool
from kernovad.background import BackgroundTasks
from kernovad.config import Settings
from kernovad.kinds import preview
from kernovad.store import Reader
from kernovad.tools.mcp.server import SOURCE, Server
from kernovad.tools.source import Call, Scope

_MAX_INSTRUCTION_CHARS = 4000


class McpTools:
    name = SOURCE

    def __init__(self, settings: Settings, data_dir: Path, environ: Mapping[str, str]) -> None:
        self._servers = [
            Server(name, server, server.timeout_ms or settings.limits.tool_timeout_ms, data_dir, environ)
            for name, server in settings.mcp.servers.items()
        ]
        self._background = BackgroundTasks()

    async def open(self) -> None:
        """They start in the background, and outlast the drain, in which runs still need them."""
        for server in self._servers:
            self._background.add(asyncio.create_task(server.supervise()))

    async def close(self) -> None:
        await self._background.close()

    async def prepare(self, names: Sequence[str] | None) -> None:
        """Wait for the first start of each server that these names or patterns could mean."""
        for server in self._servers:
            if any(_could_mean(name, server.prefix) for name in names or ()):
                await server.tried.wait()

    def prompt_section(self, tools: Sequence[str]) -> str:
        """What each server says about the use of its tools, if the run has any of them."""
        return "\n\n".join(
            f"The server of the tools named {server.prefix}* says this about them:\n"
            + preview(server.instructions, _MAX_INSTRUCTION_CHARS)
            for server in self._servers
            if server.instructions and any(name in server.tools for name in tools)
        )

    def status(self) -> dict[str, object]:
        return {server.name: server.status() for server in self._servers}

    def tools(self, db: Reader, scope: Scope) -> list[Tool]:
        return [remote.tool for server in self._servers for remote in server.tools.values()]

    def find(self, db: Reader, scope: Scope, name: str) -> Tool | None:
        return next((server.tools[name].tool for server in self._servers if name in server.tools), None)

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        if call.step.begun(object) is not None:
            await call.begin(repeatable=call.tool.idempotent)
            await self.prepare([call.tool.name])
        server = next((server for server in self._servers if call.tool.name in server.tools), None)
        if server is None:
            raise NotFound(f"The tool `{call.tool.name}` is no longer available.")
        return await server.call(call, arguments)


def _could_mean(name: str, prefix: str) -> bool:
    start, star, _ = name.partition("*")
    return start.startswith(prefix) or (bool(star) and prefix.startswith(start))
