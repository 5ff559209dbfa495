"""One connection's conversation, whatever carries its messages."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

import msgspec

from kernova_client._wire import encode, nests_deeper
from kernova_client.errors import InternalError, InvalidParams, LimitExceeded, ParseError
from kernovad.api.caller import Origin
from kernovad.api.trust import TokenPeer
from kernovad.auth import Identity
from kernovad.config.settings import LimitSettings
from kernovad.handlers import Peer, Peers
from kernovad.server.dispatch import Dispatcher, Json, error_reply, invalid_request
from kernovad.server.fair_queue import FairQueue

log = logging.getLogger(__name__)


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
        self._fair_queue = FairQueue(self._start, dispatcher.catch_up)
        peers.join(self.peer)

    def receive(self, text: bytes) -> None:
        """Take one message. Requests start in the order received, and are answered as they finish."""
        try:
            message = msgspec.json.decode(text)
        except RecursionError:
            self._refuse_nesting(None)
            return
        except (msgspec.DecodeError, UnicodeDecodeError) as error:
            self._send(error_reply(ParseError("Parse error", detail=f"{error}.")))
            return

        too_deep = isinstance(message, dict | list) and nests_deeper(text, message, self._limits.nesting)
        if _is_reply(message):
            # The handler has run, and it is its caller who must hear that the result was refused.
            refusal = LimitExceeded(self._too_deep().message, returned=True)
            self.peer.answered(error_reply(refusal, message.get("id")) if too_deep else message)
        elif too_deep:
            self._refuse_nesting(message.get("id") if isinstance(message, dict) else None)
        elif message == []:
            self._send(invalid_request("A batch must hold at least one request."))
        elif isinstance(message, list) and len(message) > self._limits.batch:
            self._refuse(f"The batch has more than {self._limits.batch} calls", "batch")
        else:
            # A client that has had all its answers is in no burst, and must not wait for another's.
            if not self.calls:
                self._fair_queue.renew()
            self._fair_queue.add(message)

    def refuse_size(self) -> None:
        self._refuse(f"The message is larger than {self._limits.message_bytes} bytes", "message_bytes")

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

    def _refuse_nesting(self, id: object) -> None:
        self._send(error_reply(self._too_deep(), id if isinstance(id, str | int) else None))

    def _too_deep(self) -> LimitExceeded:
        return _past(f"The message is nested more than {self._limits.nesting} levels deep", "nesting")

    def _refuse(self, cause: str, setting: str) -> None:
        self._send(error_reply(_past(cause, setting)))


def _past(cause: str, setting: str) -> LimitExceeded:
    return LimitExceeded(f"{cause}. Send less, or raise limits.{setting}.")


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
