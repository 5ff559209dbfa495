"""The direct transport: Chat Completions over aiohttp, at a small cost for each streamed chunk."""

import contextlib
from codecs import BOM_UTF8
from collections.abc import AsyncIterator

import aiohttp
import msgspec

from kernova_client.errors import ModelUnavailable
from kernovad.models import errors
from kernovad.models.chat_format import Json, ReplyBuilder, request_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.request import Completion, ModelRequest, OnText
from kernovad.models.tick_limiter import TickLimiter

_CONNECT_S = 10
_READS_PER_TURN = 64
_decode = msgspec.json.Decoder(Json).decode


class DirectTransport:
    def __init__(self, timeout_ms: int) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_S, sock_read=timeout_ms / 1000),
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        self._tick_limiter = TickLimiter(_READS_PER_TURN)

    async def close(self) -> None:
        await self._session.close()

    async def complete(
        self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None, **options: object
    ) -> Completion:
        body = request_body(request, stream=on_text is not None) | options
        builder = ReplyBuilder(request.model, on_text, request.on_reasoning)
        async with self._posting(endpoint, "chat/completions", request.model, body) as response:
            if response.content_type == "text/event-stream":
                await _read_stream(endpoint, _lines(response, self._tick_limiter), builder)
            else:
                builder.add(_checked(endpoint, await response.read()))
            return builder.completion()

    async def post(self, endpoint: Endpoint, path: str, model: str, body: Json) -> Json:
        """Use one of a server's other routes."""
        async with self._posting(endpoint, path, model, body) as response:
            return _checked(endpoint, await response.read())

    @contextlib.asynccontextmanager
    async def _posting(
        self, endpoint: Endpoint, path: str, model: str, body: Json
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        url, headers = f"{endpoint.base_url}/{path}", {"Content-Type": "application/json"}
        if endpoint.api_key:
            headers["Authorization"] = f"Bearer {endpoint.api_key.reveal()}"
        try:
            async with self._session.post(url, data=msgspec.json.encode(body), headers=headers) as response:
                if response.status != 200:
                    said, wait = await response.text(errors="replace"), response.headers.get("Retry-After")
                    raise errors.refusal(endpoint, model, response.status, said, wait)
                yield response
        except (aiohttp.ClientError, TimeoutError) as error:
            raise errors.unreachable(endpoint, str(error) or type(error).__name__) from None
        except (
            AttributeError,
            LookupError,
            TypeError,
            ValueError,
            RecursionError,
            msgspec.DecodeError,
        ) as error:
            message = f"The reply from {endpoint} is not in the Chat Completions format: {error}."
            raise ModelUnavailable(endpoint.redact(message)) from None


async def _read_stream(endpoint: Endpoint, stream: AsyncIterator[list[bytes]], builder: ReplyBuilder) -> None:
    done = False
    # An event's data may span lines. Each is first tried alone, since some servers end no event with a blank.
    unfinished: list[bytes] = []
    async for lines in stream:
        for line in lines:
            if not line.startswith(b"data:"):
                if unfinished and not line:
                    builder.add(_checked(endpoint, b"\n".join(unfinished)))
                    unfinished.clear()
            elif unfinished:
                unfinished.append(line[5:])
            elif (data := line[5:].strip()) == b"[DONE]":
                done = True
            elif data:
                try:
                    builder.add(_checked(endpoint, data))
                except msgspec.DecodeError:
                    unfinished.append(data)
    if not done and builder.finish_reason is None:
        raise errors.broken_off(endpoint)


async def _lines(response: aiohttp.ClientResponse, tick_limiter: TickLimiter) -> AsyncIterator[list[bytes]]:
    """Lines end with LF, CRLF or CR. The last one given is always blank."""
    partial, after_cr = bytearray(), False
    async for data in response.content.iter_any():
        await tick_limiter.enter()
        partial += data.removeprefix(b"\n") if after_cr else data
        after_cr = data.endswith(b"\r")
        if b"\n" in data or b"\r" in data:
            text = bytes(partial).removeprefix(BOM_UTF8)
            lines = text.splitlines()
            partial[:] = lines.pop() if lines and not text.endswith((b"\n", b"\r")) else b""
            yield lines
    yield [bytes(partial), b""]


def _checked(endpoint: Endpoint, data: bytes) -> Json:
    chunk = _decode(data.removeprefix(BOM_UTF8))
    if chunk.get("error"):
        raise ModelUnavailable(f"{endpoint} sent an error: {errors.explanation(endpoint, data.decode())}.")
    return chunk
