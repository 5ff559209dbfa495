"""Keeps one MCP server running, and calls its tools."""

import asyncio
import contextlib
import hashlib
import importlib
import logging
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kernova_client.errors import InvalidParams, OutcomeUnknown, TimedOut
from kernova_client.protocol.tools import Tool, ToolFailed
from kernovad.config.tools import McpServerSettings
from kernovad.engine import backoff_ms
from kernovad.redaction import redact
from kernovad.tools.arguments import check_schema
from kernovad.tools.source import Call

if TYPE_CHECKING:
    import mcp_types

    from kernovad.tools.mcp.connection import Connection

log = logging.getLogger(__name__)

SOURCE = "mcp"

_NAME_CHARS = 64
_STABLE_AFTER_S = 30


class RemoteTool(NamedTuple):
    name: str
    """What its server calls it."""
    tool: Tool


class Server:
    def __init__(
        self,
        name: str,
        settings: McpServerSettings,
        timeout_ms: int,
        data_dir: Path,
        environ: Mapping[str, str],
    ) -> None:
        self.name = name
        self.prefix = f"{_sanitized(name)}__"
        self.tools: dict[str, RemoteTool] = {}
        """As last listed. They stay on offer while the server restarts."""
        self.instructions = ""
        self.tried = asyncio.Event()
        """Set once the first start has worked or failed."""
        self._settings = settings
        self._timeout_ms = timeout_ms
        self._data_dir = data_dir
        self._environ = environ
        self._connection: Connection | None = None
        self._problem: str | None = None
        self._starts = self._ends = 0
        self._changed = asyncio.Condition()
        self._wanted = asyncio.Event()

    def status(self) -> dict[str, object]:
        state = "up" if self._connection else "down" if self.tried.is_set() else "starting"
        return {"state": state, "tools": len(self.tools), "problem": self._problem}

    async def supervise(self) -> None:
        async with asyncio.TaskGroup() as connections:
            await self._reconnect_forever(connections)

    async def _reconnect_forever(self, connections: asyncio.TaskGroup) -> None:
        failures = 0
        while True:
            started, lost = time.monotonic(), asyncio.Future[str]()
            connections.create_task(self._serve(lost))
            problem = await lost
            if problem != self._problem:
                log.warning("The MCP server `%s` is down, and will be tried again: %s", self.name, problem)
            self._ends += 1
            await self._set_connection(None, problem)
            failures = 1 if time.monotonic() - started > _STABLE_AFTER_S else failures + 1
            # A call that needs the server ends the wait.
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(backoff_ms(failures, 500, 60_000) / 1000):
                    await self._wanted.wait()
            self._wanted.clear()

    async def call(self, call: Call, arguments: dict[str, Any]) -> Any:
        name, idempotent = self.tools[call.tool.name].name, call.tool.idempotent
        connection = await self._connected()
        await call.begin(repeatable=idempotent)
        try:
            async with asyncio.timeout(self._timeout_ms / 1000):
                try:
                    return await connection.call(name, arguments)
                except ConnectionError as error:
                    if not idempotent and not isinstance(error, ConnectionRefusedError):
                        raise
                return await (await self._connected()).call(name, arguments)
        except TimeoutError:
            message = f"It did not finish within {self._timeout_ms} ms."
            raise (TimedOut if idempotent else OutcomeUnknown)(message) from None
        except ConnectionRefusedError:
            raise ToolFailed(
                f"The MCP server `{self.name}` did not take the call, so the tool did not run."
            ) from None
        except ConnectionError:
            message = f"The MCP server `{self.name}` went away before it gave a result."
            raise (ToolFailed if idempotent else OutcomeUnknown)(message) from None

    async def _connected(self) -> "Connection":
        """The connection, after one fresh start if there is none."""

        def is_up() -> bool:
            return self._connection is not None and not self._connection.lost.is_set()

        starts = self._starts
        async with self._changed:
            if not is_up():
                self._wanted.set()
                await self._changed.wait_for(
                    lambda: is_up() or (self._ends > starts and not self._connection)
                )
        if self._connection is None:
            raise ToolFailed(
                f"The MCP server `{self.name}` is down, so the tool did not run: {self._problem}"
            )
        return self._connection

    async def _serve(self, lost: asyncio.Future[str]) -> None:
        """Connect, and give `lost` the cause once the next connection may be made."""
        self._starts += 1
        await asyncio.to_thread(importlib.import_module, "kernovad.tools.mcp.connection")
        from kernovad.tools.mcp.connection import cause_of, connect

        problem = "Its connection ended."
        try:
            async with (
                asyncio.timeout(self._settings.start_timeout_ms / 1000) as starting,
                connect(self._settings, self._data_dir, self._environ) as connection,
            ):
                self._set_tools(await connection.list_tools())
                self.instructions = connection.instructions
                starting.reschedule(None)
                await self._set_connection(connection, None)
                while await connection.tools_changed():
                    self._set_tools(await connection.list_tools())
                if self._settings.url:
                    # Each call is a request of its own, which may yet be answered beside the next session.
                    lost.set_result(problem)
                    await connection.drain()
        except TimeoutError:
            problem = f"It did not list its tools within {self._settings.start_timeout_ms} ms."
        except Exception as error:
            # Whatever a server or its transport does wrong must not take the daemon with it.
            problem = redact(cause_of(error))
        if not lost.done():
            lost.set_result(problem)

    async def _set_connection(self, connection: "Connection | None", problem: str | None) -> None:
        async with self._changed:
            self._connection, self._problem = connection, problem
            self._changed.notify_all()
        self.tried.set()

    def _set_tools(self, listed: "list[mcp_types.Tool]") -> None:
        tools = {}
        for each in listed:
            hints = each.annotations
            tool = Tool(
                name=self._local_name(each.name),
                description=each.description or "",
                parameters={"type": "object", "properties": {}} | each.input_schema,
                source=SOURCE,
                idempotent=bool(hints and (hints.read_only_hint or hints.idempotent_hint)),
                timeout_ms=self._timeout_ms,
                opt_in=True,
                untrusted_server=None
                if self._settings.trusted or (hints and hints.read_only_hint)
                else self.name,
            )
            try:
                check_schema(tool.name, tool.parameters)
            except InvalidParams as error:
                log.warning("%s It is left out.", error.message)
            else:
                tools[tool.name] = RemoteTool(each.name, tool)
        self.tools = tools

    def _local_name(self, name: str) -> str:
        """A name that every provider accepts. One that had to change stays unique by a hash."""
        local = self.prefix + _sanitized(name)
        if local == self.prefix + name and len(local) <= _NAME_CHARS:
            return local
        return f"{local[: _NAME_CHARS - 7]}_{hashlib.sha256(name.encode()).hexdigest()[:6]}"


def _sanitized(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "_", name)
