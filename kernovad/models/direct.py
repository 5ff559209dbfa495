"""The direct transport: sends a request over aiohttp, and reads the reply at a small cost for each chunk."""

import asyncio
import contextlib
import json
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping

import aiohttp
import msgspec

from kernova_client.errors import ModelUnavailable
from kernovad.config.models import ModelSettings
from kernovad.models import errors
from kernovad.models.chat_format import ChatReader, direct_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.limits import Watchdog
from kernovad.models.reader import Json, ReplyReader, ServerError
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.ticks import TickLimiter, next_stage

_CONNECT_S = 10
_READS_PER_TICK = 64
_END_OF_BODY_S = 1
_WRONG_SHAPE = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError, RecursionError)
_decode_strictly = msgspec.json.Decoder(Json).decode


class DirectTransport:
    def __init__(self, settings: ModelSettings) -> None:
        self._settings = settings
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_S),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._tick_limiter = TickLimiter(_READS_PER_TICK)

    async def close(self) -> None:
        await self._session.close()

    async def complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None, **options: object
    ) -> Completion:
        """Make a call in the Chat Completions format."""
        body = direct_body(request, stream=on_text is not None) | options
        return await self.send(endpoint, "chat/completions", body, ChatReader(request, on_text))

    async def send(
        self,
        endpoint: Endpoint,
        path: str,
        body: Json,
        reader: ReplyReader,
        headers: Mapping[str, str] | None = None,
    ) -> Completion:
        """Make a call in the reader's format. `headers` stand in for the bearer key and the endpoint's own."""
        watchdog, model = Watchdog(self._settings, endpoint, reader), reader.request.model
        async with watchdog:
            with _reporting_faults(endpoint, model, reader.format):
                async with await self._post(endpoint, path, model, body, headers) as response:
                    if response.content_type == "text/event-stream":
                        await self._read_stream(response, reader, watchdog)
                    else:
                        await _read_whole(response, reader, watchdog)
                if not (reader.is_done or reader.finish_reason):
                    raise errors.broken_off(endpoint)
                return reader.completion()

    async def post(self, endpoint: Endpoint, path: str, model: str, body: Json) -> Json:
        """Use one of a server's other routes."""
        with _reporting_faults(endpoint, model, "expected"):
            async with (
                asyncio.timeout(self._settings.timeout_ms / 1000),
                await self._post(endpoint, path, model, body) as response,
            ):
                return _decode(await _read_at_most(response, self._settings.reply_bytes))

    async def _post(
        self, endpoint: Endpoint, path: str, model: str, body: Json, headers: Mapping[str, str] | None = None
    ) -> aiohttp.ClientResponse:
        if headers is None:
            headers = endpoint.headers_with_key()
        await next_stage()
        response = await self._session.post(
            f"{endpoint.base_url}/{path}",
            data=msgspec.json.encode(body),
            headers={"content-type": "application/json", **headers},
            proxy=endpoint.proxy,
            # aiohttp keeps only this header from another host, and others may hold keys too.
            allow_redirects=headers.keys() <= {"authorization"},
        )
        if response.status == 200:
            return response
        async with response:
            text = (await _read_at_most(response, errors.MAX_BODY_CHARS)).decode(errors="replace")
        raise errors.from_response(endpoint, model, response.status, text, response.headers)

    async def _read_stream(
        self, response: aiohttp.ClientResponse, reader: ReplyReader, watchdog: Watchdog
    ) -> None:
        events = _EventParser(reader)
        async for data in response.content.iter_any():
            await self._tick_limiter.enter()
            watchdog.count_bytes(len(data))
            events.feed(data)
            watchdog.note_progress()
            if reader.is_done:
                return await _await_end_of_body(response)
        return events.close()


class _EventParser:
    """Server-sent events, from bytes in any pieces. Lines end with LF, CRLF or CR."""

    def __init__(self, reader: ReplyReader) -> None:
        self._reader = reader
        self._partial_line = bytearray()
        self._after_cr = False
        self._partial_event: list[bytes] = []

    def feed(self, data: bytes) -> None:
        self._partial_line += data.removeprefix(b"\n") if self._after_cr else data
        self._after_cr = data.endswith(b"\r")
        if b"\n" in data or b"\r" in data:
            text = bytes(self._partial_line).removeprefix(BOM_UTF8)
            lines = text.splitlines()
            self._partial_line[:] = lines.pop() if lines and not text.endswith((b"\n", b"\r")) else b""
            self._read(lines)

    def close(self) -> None:
        self._read([bytes(self._partial_line), b""])

    def _read(self, lines: list[bytes]) -> None:
        # An event's data may span lines. Each is first tried alone, since some servers end no event with a blank.
        reader, partial = self._reader, self._partial_event
        for line in lines:
            if not line.startswith(b"data:"):
                if partial and not line:
                    reader.add(_decode(b"\n".join(partial)))
                    partial.clear()
            elif partial:
                partial.append(line[5:])
            elif (data := line[5:].strip()) == b"[DONE]":
                reader.is_done = True
            elif data:
                try:
                    event = _decode(data)
                except json.JSONDecodeError:
                    partial.append(data)
                else:
                    reader.add(event)


async def _read_whole(response: aiohttp.ClientResponse, reader: ReplyReader, watchdog: Watchdog) -> None:
    body = bytearray()
    try:
        async for data in response.content.iter_any():
            watchdog.count_bytes(len(data))
            body += data
    except aiohttp.ClientPayloadError:
        reader.size = len(body.strip())
        raise
    reader.add(_decode(bytes(body)))
    reader.is_done = True


async def _read_at_most(response: aiohttp.ClientResponse, limit: int) -> bytes:
    try:
        return await response.content.readexactly(limit)
    except asyncio.IncompleteReadError as ended:
        return ended.partial


async def _await_end_of_body(response: aiohttp.ClientResponse) -> None:
    """A connection is used again only if its reply was read to the end, which a server may never send."""
    if not response.content.is_eof():
        with contextlib.suppress(TimeoutError, aiohttp.ClientError):
            async with asyncio.timeout(_END_OF_BODY_S):
                await response.content.wait_eof()


def _decode(data: bytes) -> Json:
    try:
        return _decode_strictly(data)
    except (msgspec.DecodeError, UnicodeError):
        # Unlike msgspec, this takes half a surrogate pair, whose other half may be in the next chunk.
        return {**json.loads(data.decode("utf-8-sig", errors="replace"))}


@contextlib.contextmanager
def _reporting_faults(endpoint: Endpoint, model: str, format: str) -> Iterator[None]:
    try:
        yield
    except ServerError as error:
        raise errors.from_event(endpoint, model, error.args[0]) from None
    except aiohttp.ClientPayloadError:
        raise errors.broken_off(endpoint) from None
    except (aiohttp.ClientError, TimeoutError) as error:
        raise errors.unreachable(endpoint, str(error) or type(error).__name__) from None
    except _WRONG_SHAPE as error:
        cause = errors.explanation(endpoint, str(error))
        raise ModelUnavailable(f"The reply from {endpoint} is not in the {format} format: {cause}.") from None
