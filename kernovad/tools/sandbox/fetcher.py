"""HTTP requests whose address a model chose."""

import asyncio
import importlib
import socket
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

from msgspec import Struct

from kernova_client.errors import KernovaError, OutcomeUnknown, TimedOut, ToolDenied
from kernova_client.protocol.tools import ToolFailed
from kernovad import __version__
from kernovad.config.tools import HttpFetchSettings
from kernovad.tools.sandbox.addresses import is_public

if TYPE_CHECKING:
    import aiohttp

_MAX_REDIRECTS = 10


class Request(Struct, frozen=True):
    url: str
    method: str = "GET"
    headers: Mapping[str, str] = {}
    body: str = ""

    @property
    def is_safe(self) -> bool:
        return self.method in ("GET", "HEAD")


class Response(Struct, frozen=True):
    status: int
    url: str
    content_type: str
    charset: str | None
    body: bytes
    truncated: bool


class _Guard:
    """Makes every socket of one fetch. It sees the very address to be connected to, after any lookup or redirect."""

    def __init__(self, allow_private: bool, may_redirect: Callable[[str, int], bool] | None) -> None:
        self._may_redirect = may_redirect
        self.refused: str | None = None
        self.sent = False
        self._allow_private = allow_private

    def open(self, address: tuple[Any, ...]) -> socket.socket:
        family, kind, protocol, _, (host, *_) = address
        if not self._allow_private and not is_public(host):
            self.refused = host
            raise PermissionError
        return socket.socket(family, kind, protocol)

    async def note_sent(self, *_trace: object) -> None:
        self.sent = True

    async def check_redirect(
        self, _session: object, _context: object, hop: "aiohttp.TraceRequestRedirectParams"
    ) -> None:
        status, headers = hop.response.status, hop.response.headers
        target = hop.url.join(type(hop.url)(headers.get("Location") or headers.get("URI", "")))
        if self._may_redirect and not self._may_redirect(str(target), status):
            hop.response.close()
            raise ToolDenied(
                f"The request was sent, and answered {status}. Its redirect to {target.host} was not followed, since "
                "that host is not in built_in_tools.http_fetch.allow_hosts."
            )


class Fetcher:
    def __init__(self, settings: HttpFetchSettings) -> None:
        self._settings = settings

    async def fetch(
        self,
        request: Request,
        *,
        trusted: bool = False,
        may_redirect: Callable[[str, int], bool] | None = None,
    ) -> Response:
        """`trusted` is for an address that the user chose."""
        if not request.url.lower().startswith(("http://", "https://")):
            raise ToolFailed("The URL must start with http:// or https://.")
        # Its import takes a fifth of a second, which neither start-up nor the loop should pay.
        await asyncio.to_thread(importlib.import_module, "aiohttp")
        import aiohttp

        guard = _Guard(trusted or self._settings.allow_private_network, may_redirect)
        failure: KernovaError
        try:
            async with asyncio.timeout(self._settings.timeout_ms / 1000):
                return await self._exchange(request, guard)
        except TimeoutError:
            failure = TimedOut(f"The request did not finish within {self._settings.timeout_ms} ms.")
        except aiohttp.TooManyRedirects:
            failure = ToolFailed(f"The server redirected {_MAX_REDIRECTS} times without an answer.")
        except (aiohttp.ClientError, OSError, ValueError) as error:
            failure = ToolFailed(
                f"The request failed: {type(error).__name__}: {error!s:.300}".encode(
                    errors="replace"
                ).decode()
            )
        if guard.refused:
            failure = ToolDenied(
                f"{guard.refused} is not a public address, and built_in_tools.http_fetch.allow_private_network is off."
            )
        raise OutcomeUnknown(failure.message) if guard.sent and not request.is_safe else failure

    async def _exchange(self, request: Request, guard: _Guard) -> Response:
        import aiohttp

        trace = aiohttp.TraceConfig()
        trace.on_request_headers_sent.append(guard.note_sent)
        trace.on_request_redirect.append(guard.check_redirect)
        # A session of its own: no cookie or connection passes between calls, and no proxy hides the address.
        session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(socket_factory=guard.open),
            headers={"User-Agent": f"Kernova/{__version__}"},
            timeout=aiohttp.ClientTimeout(),
            trace_configs=[trace],
        )
        # aiohttp would send a PUT or a DELETE again when a server hangs up, and has no public switch for it.
        session._retry_connection = request.is_safe
        async with (
            session,
            session.request(
                request.method,
                request.url,
                headers=request.headers,
                data=request.body or None,
                max_redirects=_MAX_REDIRECTS,
            ) as reply,
        ):
            max_bytes = self._settings.max_response_bytes
            body = await _read(reply.content, max_bytes + 1)
            return Response(
                reply.status,
                str(reply.url),
                ascii(reply.content_type)[1:-1],
                reply.charset,
                body[:max_bytes],
                len(body) > max_bytes,
            )


async def _read(content: "aiohttp.StreamReader", max_bytes: int) -> bytes:
    body = bytearray()
    while len(body) < max_bytes and (chunk := await content.read(min(max_bytes - len(body), 2**16))):
        body += chunk
    return bytes(body)
