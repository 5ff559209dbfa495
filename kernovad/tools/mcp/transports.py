"""The ways to reach an MCP server."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Mapping
from pathlib import Path
from typing import Any

import anyio
import httpx2
import mcp_types
from mcp.client.stdio import DEFAULT_INHERITED_ENV_VARS
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.message import SessionMessage

from kernovad import children
from kernovad.children.output import BoundedLog
from kernovad.config.tools import McpServerSettings

_LINE_BYTES = 32 * 2**20

UNDELIVERED = -39001
"""The code of the error that stands for an old session, or a server out of reach. It is no code of the protocol's."""

_ADVICE = {
    401: " Check the credentials in its `headers`.",
    403: " Its credentials do not allow this.",
    429: " Try again later.",
}


class _HttpClient(httpx2.AsyncClient):
    """Turns a refusal into a JSON-RPC error that says so. The SDK would report it as it does a server's crash."""

    async def send(self, request: httpx2.Request, **options: Any) -> httpx2.Response:
        try:
            response = await super().send(request, **options)
        except (httpx2.ConnectError, httpx2.ConnectTimeout):
            if not _is_call(request):
                raise
            return _refusal(request, 503, UNDELIVERED, "The server cannot be reached.")
        if request.method != "POST" or not response.is_client_error:
            return response
        status, body = response.status_code, await response.aread()
        # The specification says 404, but many servers answer 400 and name the session.
        if "Mcp-Session-Id" in request.headers and (
            status == 404 or (status == 400 and b"session" in body.lower())
        ):
            return _refusal(request, status, UNDELIVERED, "The server no longer knows this session.")
        if status in _ADVICE or (_is_call(request) and b'"jsonrpc"' not in body):
            message = f"The server refused the request, with {status} {response.reason_phrase}."
            return _refusal(request, status, mcp_types.INVALID_REQUEST, message + _ADVICE.get(status, ""))
        return response


def _is_call(request: httpx2.Request) -> bool:
    return b'"tools/call"' in request.content


def _refusal(request: httpx2.Request, status: int, code: int, message: str) -> httpx2.Response:
    error = {"code": code, "message": message}
    return httpx2.Response(status, json={"jsonrpc": "2.0", "id": None, "error": error}, request=request)


@contextlib.asynccontextmanager
async def http(settings: McpServerSettings) -> AsyncIterator[Any]:
    headers = {name: value.reveal() for name, value in settings.headers.items()}
    # Making a client reads the system's certificates.
    client = await asyncio.to_thread(_HttpClient, headers=headers, timeout=httpx2.Timeout(30, read=None))
    async with client, streamable_http_client(str(settings.url), http_client=client) as streams:
        yield streams


@contextlib.asynccontextmanager
async def stdio(
    settings: McpServerSettings, data_dir: Path, environ: Mapping[str, str], lost: asyncio.Event
) -> AsyncIterator[Any]:
    """In place of the SDK's own, whose server would outlive a daemon that is killed."""
    env = {name: environ[name] for name in (*DEFAULT_INHERITED_ENV_VARS, "LANG") if name in environ}
    env |= {name: value.reveal() for name, value in settings.env.items()}
    pipe = asyncio.subprocess.PIPE
    child = await children.spawn(
        [str(settings.command), *settings.args],
        env,
        cwd=data_dir / settings.cwd,
        stdin=pipe,
        stdout=pipe,
        stderr=pipe,
        limit=_LINE_BYTES,
    )
    stdin, stdout, stderr = child.process.stdin, child.process.stdout, child.process.stderr
    assert stdin and stdout and stderr
    output = BoundedLog(str(settings.command))
    to_session, from_server = anyio.create_memory_object_stream[SessionMessage | Exception]()
    to_server, from_session = anyio.create_memory_object_stream[SessionMessage]()

    async def receive() -> None:
        with to_session, contextlib.suppress(anyio.BrokenResourceError, ValueError):
            async for line in stdout:
                try:
                    message = mcp_types.jsonrpc_message_adapter.validate_json(line)
                except ValueError:
                    await output.write(b"a line that is not MCP: " + line[:200])
                else:
                    await to_session.send(SessionMessage(message))
        lost.set()

    async def send() -> None:
        with from_session, contextlib.suppress(OSError, RuntimeError):
            async for sent in from_session:
                stdin.write(sent.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")
                await stdin.drain()

    receiving, sending = asyncio.create_task(receive()), asyncio.create_task(send())
    logging_errors = asyncio.create_task(output.copy(stderr))
    try:
        with from_server, to_server:
            yield from_server, to_server
    except Exception:
        if not lost.is_set():
            raise
        await asyncio.gather(child.stop(), _discard(stdout, receiving))
        raise ConnectionError(
            f"`{settings.command}` ended with status {child.process.returncode}. The daemon's log has its output."
        ) from None
    finally:
        sending.cancel()
        # What it has written is no longer wanted, and reading it line by line could take long.
        receiving.cancel()
        receiving = asyncio.create_task(_discard(stdout, receiving))
        stdin.close()
        await child.stop()
        await receiving
        await logging_errors


async def _discard(stream: asyncio.StreamReader, earlier_reader: asyncio.Task[None]) -> None:
    """A process with a full pipe is never seen to end."""
    await asyncio.wait([earlier_reader])
    while await stream.read(2**16):
        pass
