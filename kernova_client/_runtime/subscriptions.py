"""Subscriptions to the event log, which resume after a reconnection with no gap and no repeat."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Callable, Generator
from typing import Any, Self

from kernova_client._functions import call_function
from kernova_client._runtime.client import Client
from kernova_client.errors import CursorExpired, DaemonUnavailable, KernovaError
from kernova_client.protocol import events as rpc
from kernova_client.protocol.base import new_id

log = logging.getLogger("kernova")

# When this many events are queued, delivery pauses. It resumes from the log once the handler has caught up.
_BACKLOG = 1000


class Subscription:
    """A subscription, whose handler gets events one at a time, in order. Await it to know that it is active."""

    def __init__(
        self,
        client: Client,
        active: dict[str, "Subscription"],
        params: rpc.Subscribe,
        handler: Callable[[rpc.Event], object],
    ) -> None:
        self._client = client
        self._active = active
        self._params = params
        self._handler = handler
        self._backlog: asyncio.Queue[rpc.Event] = asyncio.Queue()
        self._paused = False
        self._id = str(params.subscription_id)
        self._subscribe()
        self._worker = asyncio.create_task(self._work(), context=contextvars.Context())

    def __await__(self) -> Generator[Any, None, Self]:
        yield from self._client.ready().__await__()
        return self

    def unsubscribe(self) -> None:
        if self._active.pop(self._id, None):
            self._worker.cancel()
            self._stop_delivery()

    def _subscribe(self) -> None:
        if self._paused:
            return
        future = self._client.connection.send(rpc.SUBSCRIBE, self._params, repeat=False)
        future.add_done_callback(self._subscribed)
        self._client.track(future, self._refused)

    def _subscribed(self, reply: asyncio.Future[rpc.Subscribed]) -> None:
        if self._params.after is None and not reply.cancelled() and not reply.exception():
            self._params.after = reply.result().after

    def _refused(self, error: KernovaError) -> None:
        if not isinstance(error, DaemonUnavailable):
            self.unsubscribe()
            self._client.deferred_errors.append(error)

    def _stop_delivery(self) -> None:
        with contextlib.suppress(DaemonUnavailable):
            self._client.connection.fire_and_forget(rpc.UNSUBSCRIBE, rpc.Unsubscribe(self._id))

    def _receive(self, event: rpc.Event) -> None:
        # An event that is not stored has the `seq` 0, and does not move the cursor.
        if self._paused or 0 < event.seq <= (self._params.after or 0):
            return
        self._params.after = event.seq or self._params.after
        self._backlog.put_nowait(event)
        if self._backlog.qsize() >= _BACKLOG:
            self._paused = True
            self._stop_delivery()

    async def _work(self) -> None:
        while self._id in self._active:
            event = await self._backlog.get()
            try:
                await call_function(self._handler, event)
            except Exception:
                log.exception("The handler for `%s` failed on event %d", self._params.pattern, event.seq)
            if self._paused and self._backlog.empty():
                await self._resume()

    async def _resume(self) -> None:
        # Events in flight at the pause were dropped. Once this call returns, no more of them can arrive.
        with contextlib.suppress(KernovaError):
            await self._client.connection.send(rpc.UNSUBSCRIBE, rpc.Unsubscribe(self._id), repeat=False)
        self._paused = False
        self._subscribe()


class Subscriptions:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._subscriptions: dict[str, Subscription] = {}
        client.connection.listen(rpc.EVENT, self._event_received)
        client.connection.listen(rpc.LOST, self._subscription_lost)
        client.connection.on_reconnect.append(self._resubscribe)

    def _resubscribe(self) -> None:
        for subscription in self._subscriptions.values():
            subscription._subscribe()

    def unsubscribe_all(self) -> None:
        for subscription in list(self._subscriptions.values()):
            subscription.unsubscribe()

    def subscribe(
        self,
        pattern: str,
        handler: Callable[[rpc.Event], object],
        after: int | None,
        owner: str | None,
        app: str | None = None,
    ) -> Subscription:
        id = new_id("sub")
        params = rpc.Subscribe(pattern=pattern, after=after, owner=owner, app=app, subscription_id=id)
        subscription = self._subscriptions[id] = Subscription(
            self._client, self._subscriptions, params, handler
        )
        return subscription

    def _event_received(self, delivery: rpc.Delivery) -> None:
        if subscription := self._subscriptions.get(delivery.subscription_id):
            subscription._receive(delivery)

    def _subscription_lost(self, lost: rpc.Lost) -> None:
        if subscription := self._subscriptions.get(lost.subscription_id):
            subscription._refused(CursorExpired(lost.message))
