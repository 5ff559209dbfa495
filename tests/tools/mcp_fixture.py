"""An MCP server for tests. With a port as its argument it speaks HTTP, and otherwise stdio."""

import asyncio
import os
import signal
import sys
from pathlib import Path

from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp_types import ToolAnnotations

server = MCPServer("fixture", log_level="CRITICAL")
READ_ONLY = ToolAnnotations(read_only_hint=True)


@server.tool(annotations=READ_ONLY)
def pid() -> int:
    return os.getpid()


@server.tool(name="env.get")
def variable(name: str) -> str:
    return os.environ.get(name, "unset")


@server.tool()
def header(name: str, ctx: Context) -> str:
    return ctx.request_context.request.headers[name]


@server.tool()
def refuse() -> str:
    raise ToolError("Not today.")


@server.tool(annotations=READ_ONLY)
async def hang() -> str:
    await asyncio.Event().wait()


@server.tool()
def pay_and_die(ledger: str) -> str:
    with Path(ledger).open("a") as file:
        file.write("paid\n")
    os._exit(1)


@server.tool()
async def trade(ctx: Context) -> str:
    server.remove_tool("refuse")
    server.add_tool(lambda: "Gladly.", name="oblige")
    await ctx.notify_tools_changed()
    return "traded"


if sys.argv[1:]:
    server.run("streamable-http", host="127.0.0.1", port=int(sys.argv[1]))
else:
    # A daemon that is killed in the middle of a reply must not get this server's traceback in its log.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    server.run()
