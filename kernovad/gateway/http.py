"""What the handlers of routes share: tokens, bodies, errors and WebSockets."""

import contextlib
import math
from collections.abc import AsyncIterator
from typing import Any

import msgspec
from aiohttp import WSCloseCode, hdrs, web

from kernova_client._limits import ShapeLimits
from kernova_client._wire import encode
from kernova_client.errors import InvalidRequest, KernovaError, LimitExceeded, ParseError
from kernovad.auth import Identity
from kernovad.config.settings import MAX_VALUES

IDENTITY = web.RequestKey("identity", Identity)
"""Whose token a request carries, on a route that asks for one."""
KEEP_ALIVE_S = web.AppKey("keep_alive_s", float)

_SUBPROTOCOL = "kernova"
_STATUSES = {
    "parse_error": 400,
    "invalid_request": 400,
    "invalid_params": 400,
    "ambiguous": 400,
    "context_overflow": 400,
    "unauthorized": 401,
    "forbidden": 403,
    "not_found": 404,
    "conflict": 409,
    "limit_exceeded": 413,
    "rate_limited": 429,
    "budget_exceeded": 429,
    "model_error": 502,
    "model_auth": 502,
    "model_refused": 422,
    "reply_truncated": 502,
    "empty_reply": 502,
    "model_unavailable": 503,
    "channel_unavailable": 503,
    "storage_error": 503,
    "replica_unavailable": 503,
    "timeout": 504,
}


def bearer_token(request: web.Request) -> str | None:
    scheme, _, token = request.headers.get(hdrs.AUTHORIZATION, "").partition(" ")
    if scheme.lower() == "bearer":
        return token.strip()
    # A browser cannot set a WebSocket's headers, and a token in the URL would end up in logs.
    offered = (each.strip() for each in request.headers.get(hdrs.SEC_WEBSOCKET_PROTOCOL, "").split(","))
    return next((each.removeprefix("bearer.") for each in offered if each.startswith("bearer.")), None)


def json_response(value: object, status: int = 200) -> web.Response:
    return web.Response(body=encode(value), status=status, content_type="application/json")


def error_body(error: KernovaError) -> dict[str, Any]:
    return {"error": {"code": error.code, "message": error.message}}


def error_response(error: KernovaError, status: int | None = None) -> web.Response:
    response = json_response(error_body(error), status or _STATUSES.get(error.code, 500))
    if response.status == 401:
        response.headers[hdrs.WWW_AUTHENTICATE] = "Bearer"
    if wait_ms := error.data.get("retryAfterMs"):
        response.headers[hdrs.RETRY_AFTER] = str(math.ceil(wait_ms / 1000))
    return response


async def read_body(request: web.Request, limit: int, setting: str) -> bytes:
    """The body, which is counted as it arrives, since it may be chunked or compressed."""
    too_large = LimitExceeded(f"The body is larger than {limit} bytes. Send less, or raise {setting}.")
    if (request.content_length or 0) > limit:
        raise too_large
    body = bytearray()
    try:
        async for chunk in request.content.iter_any():
            body += chunk
            if len(body) > limit:
                raise too_large
    except web.RequestPayloadError:
        raise ParseError("The body is cut short, or does not match its Content-Encoding.") from None
    return bytes(body)


def decode_text(body: bytes, charset: str | None = None) -> str:
    try:
        return body.decode(charset or "utf-8").removeprefix("\ufeff")
    except (UnicodeError, LookupError):
        raise ParseError(
            f"The body is not {charset or 'UTF-8'!a} text. Name its charset in Content-Type, or send UTF-8."
        ) from None


def decode_json(text: str, nesting: int, values: int = MAX_VALUES) -> Any:
    try:
        encoded = text.encode()
        ShapeLimits(nesting, values).check(encoded)
        return msgspec.json.decode(encoded)
    except LimitExceeded as error:
        if error.data["setting"] != "nesting":
            raise
        raise ParseError(f"The JSON is nested more than {nesting} levels deep. Flatten it.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise ParseError(f"The body is not JSON: {error}.") from None


@contextlib.asynccontextmanager
async def websocket(request: web.Request, max_bytes: int) -> AsyncIterator[web.WebSocketResponse]:
    """A WebSocket that is kept alive, and closed however its handler ends."""
    socket = web.WebSocketResponse(
        timeout=1,
        heartbeat=request.app[KEEP_ALIVE_S],
        protocols=[_SUBPROTOCOL],
        # aiohttp refuses a message of exactly its limit.
        max_msg_size=max_bytes + 1,
        compress=False,
    )
    if not socket.can_prepare(request):
        raise InvalidRequest("This path takes a WebSocket. Connect to it with ws:// or wss://.")
    await socket.prepare(request)
    try:
        yield socket
    finally:
        await socket.close(code=WSCloseCode.GOING_AWAY, drain=False)
