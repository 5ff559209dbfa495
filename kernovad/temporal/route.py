"""The gateway's route on which Temporal workers register, and take jobs."""

import contextlib
from collections.abc import AsyncIterator

from aiohttp import WSMsgType, web

from kernova_client._wire import encode
from kernova_client.errors import ConfigError, InvalidRequest
from kernovad import __version__
from kernovad.gateway.http import websocket
from kernovad.temporal import frames
from kernovad.temporal.dispatcher import Dispatcher

# Far more than any model writes, because a reply over the limit would be requested again without end.
_MAX_REPORT_BYTES = 2**28


async def serve(dispatcher: Dispatcher, namespace: str, request: web.Request) -> web.StreamResponse:
    if request.query.get("version") != __version__:
        raise ConfigError(f"The home daemon is Kernova {__version__}. Run that version on its workers.")
    slots = request.query.get("slots", "")
    if not (slots.isdecimal() and len(slots) < 20):
        raise InvalidRequest("`slots` must be a whole number. Connect with `kernovad worker`.")
    async with websocket(request, _MAX_REPORT_BYTES) as socket:
        if job_id := request.path.removeprefix(frames.PATH).strip("/"):
            for queue in (dispatcher.models, dispatcher.compute):
                await queue.take(job_id, socket)
        else:
            with dispatcher.counting_worker(int(slots)):
                await socket.send_bytes(encode(frames.Welcome(namespace, dispatcher.prefix)))
                await socket.receive()
    return socket


async def reports(worker: web.WebSocketResponse, request: frames.Request) -> AsyncIterator[frames.Report]:
    """Send a worker its request, and give what it reports until the connection is lost."""
    with contextlib.suppress(ConnectionError):
        await worker.send_bytes(encode(request))
        while (frame := await worker.receive()).type is WSMsgType.BINARY:
            yield frames.decode_report(frame.data)
