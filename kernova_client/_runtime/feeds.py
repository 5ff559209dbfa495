"""Follows runs' feeds, through the calls that send `run.event`. They resume after each reconnection."""

import asyncio
import contextlib
from collections.abc import Iterator
from typing import Any, Generic, Self, TypeVar

import msgspec

from kernova_client._runtime.client import Client
from kernova_client.protocol import agent_events as rpc
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.agent_runs import RunAgent
from kernova_client.protocol.base import Callback, Method, Value, new_id
from kernova_client.protocol.intents import Stream

FollowParams = rpc.Follow | RunAgent | Stream

A = TypeVar("A", bound=FollowParams)
R = TypeVar("R")

_decode_event = msgspec.json.Decoder(AgentEvent).decode


class _Notification(Value):
    """A `run.event` whose event is not yet decoded, since a newer daemon may have more types."""

    event: msgspec.Raw
    follow_id: str | None = None


class Follower(Generic[R]):
    """Loop over it for the events, and then await `reply` for what the call returned."""

    def __init__(self, params: FollowParams, reply: asyncio.Future[R]) -> None:
        self.params = params
        self.reply = reply
        self.cancels_run = isinstance(params, Stream)
        """Whether leaving early asks the daemon to cancel the run."""
        self._events: asyncio.Queue[AgentEvent | None] = asyncio.Queue()
        reply.add_done_callback(lambda _: self._events.put_nowait(None))

    def receive(self, event: AgentEvent) -> None:
        self.params.after = event.seq
        self._events.put_nowait(event)

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> AgentEvent:
        event = await self._events.get()
        if event is None:
            raise StopAsyncIteration
        return event


class Feeds:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._followers: dict[str | None, Follower[Any]] = {}
        client.connection.listen(Callback(rpc.EVENT.name, _Notification, rpc.EVENT.summary), self._received)

    @contextlib.contextmanager
    def follow(self, method: Method[..., A, R], params: A) -> Iterator[Follower[R]]:
        follow_id = params.follow_id = new_id("follow")
        reply = self._client.connection.send_resumable(method, params)
        follower = self._followers[follow_id] = Follower(params, reply)
        try:
            yield follower
        finally:
            self._leave(follow_id)

    def leave_streams(self) -> None:
        """Unfollow the open streams. `close` calls this, since a generator's clean-up may not have run yet."""
        for follow_id, follower in list(self._followers.items()):
            if follow_id and follower.cancels_run:
                self._client.send_and_forget(rpc.UNFOLLOW, _unfollow(follow_id, follower))

    def _leave(self, follow_id: str) -> None:
        follower = self._followers.pop(follow_id)
        if follower.reply.cancel():
            self._client.send_and_forget(rpc.UNFOLLOW, _unfollow(follow_id, follower))
        elif not follower.reply.cancelled():
            # Mark the error as retrieved, since the reader may have left before reaching it.
            follower.reply.exception()

    def _received(self, notification: _Notification) -> None:
        if follower := self._followers.get(notification.follow_id):
            try:
                follower.receive(_decode_event(notification.event))
            except msgspec.ValidationError:
                return


def _unfollow(follow_id: str, follower: Follower[Any]) -> rpc.Unfollow:
    return rpc.Unfollow(
        follow_id=follow_id, cancel_run_id=follower.params.run_id if follower.cancels_run else None
    )
