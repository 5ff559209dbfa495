"""The direct transport: Chat Completions over aiohttp, at a small cost for each streamed chunk."""

import email.utils
import time
from collections.abc import AsyncIterator

import aiohttp
import msgspec

from kernova_client.errors import ModelAuthError, ModelError, ModelUnavailable
from kernovad.kinds import preview
from kernovad.models.chat_format import Json, ReplyBuilder, request_body
from kernovad.models.endpoint import Endpoint
from kernovad.models.request import ModelReply, ModelRequest, OnText

_CONNECT_S = 10
_decode = msgspec.json.Decoder(Json).decode


class Direct:
    def __init__(self, timeout_ms: int) -> None:
        self._session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(sock_connect=_CONNECT_S, sock_read=timeout_ms / 1000),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    async def close(self) -> None:
        await self._session.close()

    async def complete(self, endpoint: Endpoint, request: ModelRequest, on_text: OnText | None) -> ModelReply:
        headers = {"Content-Type": "application/json"}
        if endpoint.api_key:
            headers["Authorization"] = f"Bearer {endpoint.api_key.reveal()}"
        body = msgspec.json.encode(request_body(request, stream=on_text is not None))
        builder = ReplyBuilder(request.model, on_text)
        try:
            async with self._session.post(endpoint.url, data=body, headers=headers) as response:
                if response.status != 200:
                    raise _refusal(endpoint, response, await response.text(errors="replace"))
                if response.content_type == "text/event-stream":
                    await _read_stream(endpoint, response, builder)
                else:
                    builder.add(_checked(endpoint, await response.read()))
            return builder.reply()
        except (aiohttp.ClientError, TimeoutError) as error:
            cause = endpoint.redact(str(error)) or type(error).__name__
            raise ModelUnavailable(
                f"No reply from the model server at {endpoint}: {cause}. Is it up?"
            ) from None
        except (msgspec.DecodeError, AttributeError, TypeError, ValueError, RecursionError) as error:
            message = f"The reply from {endpoint} is not in the Chat Completions format: {error}."
            raise ModelUnavailable(endpoint.redact(message)) from None


async def _read_stream(endpoint: Endpoint, response: aiohttp.ClientResponse, builder: ReplyBuilder) -> None:
    done = False
    async for lines in _lines(response):
        for line in lines:
            data = line[5:].strip() if line.startswith(b"data:") else b""
            if data == b"[DONE]":
                done = True
            elif data:
                builder.add(_checked(endpoint, data))
    if not done and builder.finish_reason is None:
        raise ModelUnavailable(f"The reply from {endpoint} stopped halfway.")


async def _lines(response: aiohttp.ClientResponse) -> AsyncIterator[list[bytes]]:
    partial = b""
    async for data in response.content.iter_any():
        *lines, partial = (partial + data).split(b"\n")
        yield lines
    yield [partial]


def _checked(endpoint: Endpoint, data: bytes) -> Json:
    chunk = _decode(data)
    if chunk.get("error"):
        raise ModelUnavailable(f"{endpoint} sent an error: {_explanation(endpoint, data.decode())}")
    return chunk


def _explanation(endpoint: Endpoint, body: str) -> str:
    try:
        error = _decode(body)["error"]
        body = str(error["message"] if isinstance(error, dict) else error)
    except (msgspec.DecodeError, KeyError):
        pass
    return preview(endpoint.redact(" ".join(body.split())))


def _refusal(endpoint: Endpoint, response: aiohttp.ClientResponse, body: str) -> ModelError:
    status = response.status
    said = f"{endpoint} answered {status}: {_explanation(endpoint, body)}"
    if status in (401, 403):
        return ModelAuthError(
            f"{said} Set {endpoint.key_variable} in the daemon's environment.", status=status
        )
    if status in (408, 409, 429) or status >= 500:
        return ModelUnavailable(
            said, status=status, retryAfterMs=retry_after_ms(response.headers.get("Retry-After"))
        )
    return ModelError(said, status=status)


def retry_after_ms(header: str | None) -> int | None:
    """`Retry-After` is either seconds or a date."""
    if header is None:
        return None
    try:
        return max(0, round(float(header) * 1000))
    except (ValueError, OverflowError):
        date = email.utils.parsedate_tz(header)
        return max(0, round((email.utils.mktime_tz(date) - time.time()) * 1000)) if date else None
