"""One connection to an MCP server, through the SDK."""

import asyncio
import contextlib
import json
import mimetypes
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import mcp_types
from mcp import Client, MCPError
from mcp.client.subscriptions import ListenNotSupportedError, SubscriptionLost
from mcp.shared.exceptions import ConnectionClosedError

from kernova_client.protocol.messages import TOOL_ATTACHMENTS
from kernova_client.protocol.tools import ToolFailed
from kernovad import __version__
from kernovad.config.tools import McpServerSettings
from kernovad.engine import backoff_ms
from kernovad.tools.mcp import transports

_MAX_PAGES = 100
# The SDK gives only this text for a bare 5xx, such as that of a proxy which gave up waiting.
_HTTP_ERROR = "Server returned an error response"


class Connection:
    def __init__(self, client: Client, lost: asyncio.Event, stale: asyncio.Event) -> None:
        self.lost = lost
        self._client = client
        self._stale = stale
        self._calls = 0
        self._call_ended = asyncio.Event()

    @property
    def instructions(self) -> str:
        return self._client.instructions or ""

    async def list_tools(self) -> list[mcp_types.Tool]:
        tools, cursor = [], None
        for _ in range(_MAX_PAGES):
            page = await self._client.list_tools(cursor=cursor)
            tools += page.tools
            if not (cursor := page.next_cursor):
                break
        return tools

    async def tools_changed(self) -> bool:
        """Wait until the server says that its tools have changed. False means that it has gone."""
        waits = [asyncio.create_task(event.wait()) for event in (self.lost, self._stale)]
        try:
            await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
        finally:
            for wait in waits:
                wait.cancel()
        self._stale.clear()
        return not self.lost.is_set()

    async def drain(self) -> None:
        """Wait for the calls in flight. Closing the connection would leave their outcomes unknown."""
        while self._calls:
            self._call_ended.clear()
            await self._call_ended.wait()

    async def call(self, name: str, arguments: dict[str, Any]) -> Any:
        """Raises `ConnectionError` if the call may have run, and `ConnectionRefusedError` if it has not."""
        if self.lost.is_set():
            raise ConnectionRefusedError
        self._calls += 1
        try:
            result = await self._client.call_tool(name, arguments)
        except MCPError as error:
            is_unsent = error.code == transports.UNDELIVERED
            if is_unsent or isinstance(error, ConnectionClosedError) or error.message == _HTTP_ERROR:
                self.lost.set()
                raise (ConnectionRefusedError if is_unsent else ConnectionError) from None
            raise ToolFailed(error.message) from None
        except Exception as error:
            raise ToolFailed(
                f"The tool was called, but its reply cannot be used: {cause_of(error)}"
            ) from None
        finally:
            self._calls -= 1
            self._call_ended.set()
        files = list(filter(None, map(_file_of, result.content)))
        texts = [_text_of(block) for block in result.content if _file_of(block) is None]
        structured = result.structured_content
        if texts and structured is not None and not _is_same_content(texts, structured):
            texts.append(json.dumps(structured, ensure_ascii=False))
        if result.is_error:
            raise ToolFailed("\n".join(texts) or "The tool failed, and gave no reason.")
        output = "\n".join(texts) if texts else structured
        return {TOOL_ATTACHMENTS: files, "output": output or "It gave these files."} if files else output


@contextlib.asynccontextmanager
async def connect(
    settings: McpServerSettings, data_dir: Path, environ: Mapping[str, str]
) -> AsyncIterator[Connection]:
    lost, stale = asyncio.Event(), asyncio.Event()

    async def on_message(message: object) -> None:
        if isinstance(message, mcp_types.ToolListChangedNotification):
            stale.set()

    transport = (
        transports.http(settings) if settings.url else transports.stdio(settings, data_dir, environ, lost)
    )
    identity = mcp_types.Implementation(name="kernova", version=__version__)
    async with Client(transport, client_info=identity, message_handler=on_message, cache=None) as client:
        listening = asyncio.create_task(_listen(client, stale))
        try:
            yield Connection(client, lost, stale)
        finally:
            lost.set()
            listening.cancel()
            await asyncio.gather(listening, return_exceptions=True)


async def _listen(client: Client, stale: asyncio.Event) -> None:
    """From the protocol of 2026-07-28 on, a server tells of changes only to those who ask."""
    tools, attempts = client.server_capabilities.tools, 0
    with contextlib.suppress(ListenNotSupportedError):
        while tools and tools.list_changed:
            with contextlib.suppress(MCPError, SubscriptionLost):
                async with client.listen(tools_list_changed=True) as changes:
                    # What changed before this moment is not replayed.
                    stale.set()
                    async for _ in changes:
                        stale.set()
            attempts += 1
            await asyncio.sleep(backoff_ms(attempts, 500, 60_000) / 1000)


def cause_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0] or type(error).__name__


def _is_same_content(texts: list[str], structured: Any) -> bool:
    """Servers are told to repeat their structured result as text, and SDKs wrap a bare value as `result`."""

    def is_copy(text: str, value: Any) -> bool:
        with contextlib.suppress(ValueError, RecursionError):
            return bool(text == value or json.loads(text) == value)
        return False

    bare = (
        structured["result"]
        if isinstance(structured, dict) and list(structured) == ["result"]
        else structured
    )
    if isinstance(bare, list) and len(bare) == len(texts) and all(map(is_copy, texts, bare)):
        return True
    return any(is_copy(text, value) for text in texts for value in (structured, bare))


def _file_of(block: mcp_types.ContentBlock) -> dict[str, Any] | None:
    """An attachment, as it is on the wire."""
    match block:
        case mcp_types.ImageContent() | mcp_types.AudioContent():
            name = block.type + (mimetypes.guess_extension(block.mime_type) or "")
            return {"name": name, "data": block.data, "mediaType": block.mime_type}
        case mcp_types.EmbeddedResource(resource=mcp_types.BlobResourceContents() as blob):
            name = str(blob.uri).rpartition("/")[2][-200:] or "file"
            return {"name": name, "data": blob.blob, "mediaType": blob.mime_type}
    return None


def _text_of(block: mcp_types.ContentBlock) -> str:
    match block:
        case mcp_types.TextContent():
            return block.text
        case mcp_types.EmbeddedResource(resource=mcp_types.TextResourceContents(text=text)):
            return text
        case mcp_types.ResourceLink():
            return f"[{block.name}: {block.uri}]"
    return f"[Content of the type `{block.type}`, which cannot be shown as text.]"
