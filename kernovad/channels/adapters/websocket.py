"""A chat over a WebSocket of the gateway. The token says who is speaking."""

import asyncio
from typing import Any

from aiohttp import WSMsgType, web

from kernova_client._wire import checked, encode
from kernova_client.errors import Forbidden, InvalidParams, KernovaError
from kernova_client.protocol.base import DEFAULT, Input
from kernova_client.protocol.channels import ChannelUnavailable, SenderId
from kernova_client.protocol.messages import Attachments
from kernovad.channels.adapter import Adapter, ChannelConfig, IncomingMessage, OutgoingPart
from kernovad.gateway import http

_SEND_S = 10


class WebSocketConfig(ChannelConfig):
    pass


class _Frame(Input):
    content: str = ""
    attachments: Attachments = []
    id: SenderId | None = None
    conversation: SenderId | None = None
    metadata: dict[str, Any] = {}


class WebSocket(Adapter[WebSocketConfig]):
    config_type = WebSocketConfig
    methods = ("GET",)
    roles = ("user", "admin")
    idempotent = True
    audience = "anyone"

    def prepare(self) -> None:
        self._sockets: dict[str, dict[web.WebSocketResponse, asyncio.Task[Any] | None]] = {}

    @property
    def default_path(self) -> str:
        return f"/channels/{self.channel.name}"

    async def handle(self, request: web.Request) -> web.StreamResponse:
        identity = request[http.IDENTITY]
        if identity.app not in (None, self.channel.app):
            raise Forbidden(f"This token is for the app `{identity.app}`, and this channel is another's.")
        sender = identity.owner or request.query.get("sender") or DEFAULT
        async with http.websocket(request, self.host.settings.limits.webhook_bytes) as socket:
            self._sockets.setdefault(sender, {})[socket] = asyncio.current_task()
            self.host.wake(self._topic(sender))
            try:
                async for frame in socket:
                    if frame.type in (WSMsgType.TEXT, WSMsgType.BINARY):
                        await socket.send_frame(encode(await self._take(sender, frame.data)), WSMsgType.TEXT)
            finally:
                del self._sockets[sender][socket]
                if not self._sockets[sender]:
                    del self._sockets[sender]
        return socket

    def awaited(self, recipient: str) -> str | None:
        return None if recipient in self._sockets else self._topic(recipient)

    async def send(self, outgoing_part: OutgoingPart) -> str:
        frame = encode(
            {
                "type": "message",
                "id": outgoing_part.id,
                "content": outgoing_part.content,
                "conversation": outgoing_part.conversation,
                "inReplyTo": outgoing_part.in_reply_to,
            }
            | ({"attachments": outgoing_part.attachments} if outgoing_part.attachments else {})
        )
        sockets = self._sockets.get(outgoing_part.recipient, {})
        sends = (_send(socket, frame) for socket in sockets)
        if None not in await asyncio.gather(*sends, return_exceptions=True):
            raise ChannelUnavailable(f"The connection to `{outgoing_part.recipient}` was lost.")
        return outgoing_part.id

    def close(self) -> None:
        for sockets in self._sockets.values():
            for task in filter(None, sockets.values()):
                task.cancel()

    def _topic(self, recipient: str) -> str:
        return f"`{recipient}` to connect to the channel `{self.channel.name}`"

    async def _take(self, sender: str, data: str | bytes) -> dict[str, Any]:
        try:
            text = data if isinstance(data, str) else http.decode_text(data)
            is_json = text.lstrip().startswith("{")
            fields = (
                http.decode_json(text, self.host.settings.limits.nesting) if is_json else {"content": text}
            )
            frame = checked(fields, _Frame)
            if not (frame.content.strip() or frame.attachments):
                raise InvalidParams("A message needs `content` or `attachments`.", field="content")
            incoming = IncomingMessage(
                # Clients choose their ids, and one must not be able to silence another's.
                id=encode([sender, frame.id]).decode() if frame.id else None,
                sender=sender,
                owner=sender,
                content=frame.content,
                attachments=frame.attachments,
                conversation=frame.conversation,
                route={"conversation": frame.conversation} if frame.conversation else {},
                metadata=frame.metadata,
            )
            acceptance = await self.accept(incoming)
        except KernovaError as error:
            return {"type": "error", **http.error_body(error)}
        return {"type": "ack", "id": frame.id, "messageId": acceptance.id, "status": acceptance.status}


ADAPTER = WebSocket


async def _send(socket: web.WebSocketResponse, frame: bytes) -> None:
    async with asyncio.timeout(_SEND_S):
        await socket.send_frame(frame, WSMsgType.TEXT)
