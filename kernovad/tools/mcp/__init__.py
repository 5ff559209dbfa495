"""The tools of MCP servers. The SDK takes a second to import, so it is loaded only if a server is configured."""

from kernovad.tools.mcp.source import McpTools

__all__ = ["McpTools"]
