"""One JSON-RPC connection, over the Unix socket or a WebSocket."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from kernova_client._limits import ShapeLimits
from kernova_client._wire import encode
from kernova_client.errors import InternalError, InvalidParams, LimitExceeded, ParseError
from kernovad.api.caller import Origin
from kernovad.api.trust import TokenPeer
from kernovad.auth import Identity
from kernovad.config.settings import LimitSettings
from kernovad.handlers import Peer, Peers
from kernovad.server.dispatch import Dispatcher, Json, error_reply, invalid_request
from kernovad.server.fair_queue import FairQueue

log = logging.getLogger(__name__)

_CHEAP_BYTES = 2**16
_ABSENT = msgspec.Raw()


class Session:
    def __init__(
        self,
        dispatcher: Dispatcher,
        peers: Peers,
        limits: LimitSettings,
        identity: Identity,
        send: Callable[[bytes], None],
    ) -> None:
        self.peer = Peer(identity, send) if identity.role == "admin" else TokenPeer(identity, send)
        self.calls: set[asyncio.Task[None]] = set()
        self._dispatcher = dispatcher
        self._peers = peers
        self._limits = limits
        self._shape_limits = ShapeLimits(limits.nesting, limits.values, limits.batch)
        self._fair_queue = FairQueue(self._start, dispatcher.catch_up)
        peers.join(self.peer)

    def receive(self, text: bytes) -> None:
        """Take one message. Requests start in the order received, and are answered as they finish."""
        self.peer.silent_ticks = 0
        try:
            message = self._decode(text)
        except LimitExceeded as error:
            self._refuse(text, error)
            return
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            self._send(error_reply(ParseError("Parse error", detail=f"{error}.")))
            return

        if _is_reply(message):
            self.peer.answered(message)
        elif message == []:
            self._send(invalid_request("A batch must hold at least one request."))
        else:
            # A client that has had all its answers is in no burst, and must not wait for another's.
            if not self.calls:
                self._fair_queue.renew()
            self._fair_queue.add(message)

    def refuse_size(self) -> None:
        cause = f"The message is larger than {self._limits.message_bytes} bytes"
        self._send(error_reply(LimitExceeded(f"{cause}. Send less, or raise limits.message_bytes.")))

    def end_of_input(self) -> None:
        """The client will send no more, but may still be reading."""
        self._fair_queue.start_all()
        self._peers.leave(self.peer)

    def close(self) -> None:
        """Stop answering. Whatever the calls have started carries on: a disconnect never cancels a run."""
        self._fair_queue.drop_all()
        self._peers.leave(self.peer)
        for task in (*self.calls, *self.peer.subscriptions.values()):
            task.cancel()

    def _start(self, message: object) -> None:
        if isinstance(message, list):
            # Started here, so that a batch's requests keep their place before those of the next message.
            origin = Origin(self.peer, asyncio.Event())
            batch = asyncio.gather(*(self._dispatcher.dispatch(origin, request) for request in message))
            self._spawn(self._answer_batch(origin, batch))
        else:
            self._spawn(self._answer(message))

    def _spawn(self, answer: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(answer)
        self.calls.add(task)
        task.add_done_callback(self.calls.discard)

    async def _answer(self, request: object) -> None:
        origin = Origin(self.peer, asyncio.Event())
        if reply := await self._dispatcher.dispatch(origin, request):
            self._send(reply)
        origin.replied.set()

    async def _answer_batch(self, origin: Origin, batch: asyncio.Future[list[Json | None]]) -> None:
        if replies := [_encoded(reply) for reply in await batch if reply]:
            self.peer.send(b"[" + b",".join(replies) + b"]")
        origin.replied.set()

    def _send(self, reply: Json) -> None:
        self.peer.send(_encoded(reply))

    def _decode(self, text: bytes) -> Any:
        try:
            self._shape_limits.check(text)
        except LimitExceeded:
            # A text that is not JSON at all should be told that, where it costs little to find out.
            if len(text) <= _CHEAP_BYTES:
                with contextlib.suppress(RecursionError):
                    msgspec.json.decode(text)
            raise
        return msgspec.json.decode(text)

    def _refuse(self, text: bytes, error: LimitExceeded) -> None:
        """Refuse a message under its own id, if that can be read without decoding the rest."""
        envelope, id = _Envelope(), None
        with contextlib.suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            envelope = msgspec.json.decode(text, type=_Envelope)
            id = msgspec.json.decode(envelope.id, type=str | int)
        if not envelope.method and (envelope.result or envelope.error):
            # The handler has run, and it is its caller who must hear that the result was refused.
            self.peer.answered(error_reply(LimitExceeded(error.message, returned=True), id))
        else:
            self._send(error_reply(error, id))


class _Envelope(msgspec.Struct):
    id: msgspec.Raw = msgspec.Raw(b"null")
    method: msgspec.Raw = _ABSENT
    result: msgspec.Raw = _ABSENT
    error: msgspec.Raw = _ABSENT


def _is_reply(message: object) -> bool:
    return (
        isinstance(message, dict) and "method" not in message and ("result" in message or "error" in message)
    )


def _encoded(reply: Json) -> bytes:
    try:
        return encode(reply)
    except InvalidParams as error:
        log.error("A reply cannot be encoded: %s", error)
        return encode(error_reply(InternalError("The reply cannot be encoded as JSON."), reply["id"]))
