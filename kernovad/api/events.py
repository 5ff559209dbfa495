import asyncio

from msgspec import structs

from kernova_client.errors import CursorExpired, NotFound
from kernova_client.protocol import events as rpc
from kernova_client.protocol.base import Done, Page, new_id
from kernovad import clock, events
from kernovad.api.caller import Caller, serves
from kernovad.approvals.approvers import Approvers
from kernovad.auth import ensure_owner
from kernovad.automation.heartbeat import Heartbeat
from kernovad.feed.drafts import LiveThinking
from kernovad.store import Store, Tx


class EventApi:
    def __init__(
        self, store: Store, feed: events.EventFeed, thinking: LiveThinking, approvers: Approvers
    ) -> None:
        self._approvers = approvers
        self._thinking = thinking
        self._store = store
        self._feed = feed

    @serves(rpc.PUBLISH)
    async def publish(self, caller: Caller, params: rpc.Publish) -> rpc.Event:
        events.check_publishable(params.type)
        run_id, cause = (caller.parent.id, caller.parent.caused_by) if caller.parent else (None, None)

        def publish(tx: Tx) -> rpc.Event:
            ensure_owner(tx, caller.owner)
            seq = events.append(
                tx, params.type, params.data, owner=caller.owner, run_id=run_id, caused_by=cause
            )
            return rpc.Event(seq, params.type, clock.moment(tx.now), params.data, run_id, caller.owner, cause)

        return await caller.write(publish, effect=("event", params.type))

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: rpc.ListEvents) -> Page[rpc.Event]:
        return await self._store.read(lambda db: events.search(db, params, caller.scope))

    @serves(rpc.SUBSCRIBE)
    async def subscribe(self, caller: Caller, params: rpc.Subscribe) -> rpc.Subscribed:
        subscribed = rpc.Subscribed(params.subscription_id or new_id("sub"), self._feed.cursor(params.after))
        subscriptions = caller.peer.subscriptions
        if replaced := subscriptions.get(subscribed.subscription_id):
            replaced.cancel()
        subscriptions[subscribed.subscription_id] = asyncio.create_task(
            self._deliver(caller, params, subscribed)
        )
        return subscribed

    @serves(rpc.UNSUBSCRIBE)
    async def unsubscribe(self, caller: Caller, params: rpc.Unsubscribe) -> Done:
        subscription = caller.peer.subscriptions.pop(params.subscription_id, None)
        if subscription is None:
            raise NotFound(f"This connection has no subscription `{params.subscription_id}`.")
        subscription.cancel()
        return Done()

    async def _deliver(self, caller: Caller, params: rpc.Subscribe, subscribed: rpc.Subscribed) -> None:
        peer, id = caller.peer, subscribed.subscription_id
        await caller.replied.wait()

        def send(event: rpc.Event) -> None:
            # Only a live event can find the client behind. It is dropped, and never queued.
            if (peer.writable.is_set() or event.seq) and (shown := caller.shown(event)):
                peer.notify(rpc.EVENT, rpc.Delivery(*structs.astuple(shown), id))  # type: ignore[call-arg]

        try:
            with (
                self._thinking.subscribed(params.pattern, caller.scope, send),
                self._approvers.subscribed(peer, params),
            ):
                async for event in self._feed.follow(subscribed.after, params.pattern, caller.scope):
                    await peer.writable.wait()
                    send(event)
        except CursorExpired as error:
            del peer.subscriptions[id]
            peer.notify(rpc.LOST, rpc.Lost(id, error.message))


class HeartbeatApi:
    def __init__(self, heartbeat: Heartbeat) -> None:
        self._heartbeat = heartbeat

    @serves(rpc.HEARTBEAT)
    async def set_interval(self, caller: Caller, params: rpc.SetHeartbeat) -> Done:
        self._heartbeat.set_interval(caller.peer, params.interval_ms)
        return Done()
