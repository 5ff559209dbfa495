"""JSON-RPC over a WebSocket, one JSON text a frame."""

import asyncio
import contextlib
from collections import deque

from aiohttp import WSMsgType, web

from kernovad.gateway.http import IDENTITY, websocket
from kernovad.server.unix import OpenSession

_HIGH_WATER_BYTES = 2**18


class _Outbox:
    """Frames on their way out, in order."""

    def __init__(self) -> None:
        self.writable = asyncio.Event()
        self._frames: deque[bytes] = deque()
        self._bytes = 0
        self._filled = asyncio.Event()

    def send(self, frame: bytes) -> None:
        self._frames.append(frame)
        self._bytes += len(frame)
        self._filled.set()
        if self._bytes > _HIGH_WATER_BYTES:
            self.writable.clear()

    async def empty_into(self, socket: web.WebSocketResponse) -> None:
        with contextlib.suppress(ConnectionError):
            while await self._filled.wait():
                while self._frames:
                    frame = self._frames.popleft()
                    await socket.send_frame(frame, WSMsgType.TEXT)
                    self._bytes -= len(frame)
                self._filled.clear()
                self.writable.set()
        # The reader must get to see that the connection is lost.
        self.writable.set()


async def serve_rpc(open_session: OpenSession, max_bytes: int, request: web.Request) -> web.StreamResponse:
    async with websocket(request, max_bytes) as socket:
        outbox = _Outbox()
        session = open_session(request[IDENTITY], outbox.send)
        outbox.writable = session.peer.writable
        writer = asyncio.create_task(outbox.empty_into(socket))
        try:
            async for frame in socket:
                if frame.type is WSMsgType.TEXT:
                    session.receive(frame.data.encode())
                elif frame.type is WSMsgType.BINARY:
                    session.receive(frame.data)
                # A client that does not read its replies is not read either, so they cannot pile up.
                await outbox.writable.wait()
        finally:
            writer.cancel()
            session.end_of_input()
            # After the requests that have just been received have had their turn to be stored.
            asyncio.get_running_loop().call_soon(session.close)
    return socket
