"""Sending runs' feeds to connections."""

import contextlib
from collections.abc import Awaitable, Callable

from kernova_client.errors import InvalidParams, RunCancelled
from kernova_client.protocol import agent_events as rpc
from kernova_client.protocol import runs as wire
from kernova_client.protocol.agent_events import AgentEvent
from kernova_client.protocol.agent_runs import RunAgent
from kernova_client.protocol.base import Done
from kernova_client.protocol.intents import Stream
from kernovad.api.caller import Caller, serves
from kernovad.api.user_view import started_by
from kernovad.engine import Engine, emit_event, runs
from kernovad.engine.views import run_view
from kernovad.feed.events import for_user
from kernovad.feed.feeds import RunFeeds
from kernovad.feed.follower import Follower
from kernovad.handlers import Peer
from kernovad.kinds.ask import ASK, AskInput
from kernovad.store import Store, Tx, load


class FeedApi:
    def __init__(self, store: Store, engine: Engine, feeds: RunFeeds) -> None:
        self._db = store.reader
        self._finalizer = engine.finalizer
        self._feeds = feeds
        self._open: dict[tuple[Peer, str | None], Follower | None] = {}
        """By connection and `followId`. None while the call's run is still being stored."""

    @serves(rpc.FOLLOW)
    async def follow(self, caller: Caller, params: rpc.Follow) -> wire.Run:
        return run_view(self._db, (await self.follow_for(caller, params, params.run_id)).run)

    @serves(rpc.UNFOLLOW)
    async def unfollow(self, caller: Caller, params: rpc.Unfollow) -> Done:
        def cancel_if_abandoned(tx: Tx) -> None:
            run = runs.get(tx, params.cancel_run_id or "")
            if run is None or run.kind != ASK.kind or caller.scope not in (None, run.owner):
                return
            if caller.is_user and not started_by(caller.peer.identity, run):
                return
            if load(run.input, AskInput).stream and not self._feeds.followers_of(run):
                self._finalizer.cancel(tx, run, keep_queued=True)

        if follower := self._open.pop((caller.peer, params.follow_id), None):
            follower.stop()
        if params.cancel_run_id:
            await caller.write(cancel_if_abandoned)
        return Done()

    @serves(rpc.PROGRESS)
    async def progress(self, caller: Caller, params: rpc.ReportProgress) -> Done:
        run, call = caller.parent, params.parent
        if run is None or call is None:
            raise InvalidParams("Only a handler reports progress. Give its call as `parent`.", field="parent")

        def report(tx: Tx) -> Done:
            emit_event(tx, run, "run.progress", {"text": params.text, "callId": call.call_id})
            return Done()

        return await caller.write(report)

    async def follow_for(
        self,
        caller: Caller,
        params: rpc.Follow | RunAgent | Stream,
        run_id: str | Awaitable[str],
        *,
        send: Callable[[AgentEvent], None] | None = None,
        wants_text: bool = True,
        until_approval: bool = False,
    ) -> Follower:
        """Send a run's events to a caller, by default as `run.event`, and return the follower once it is done."""
        peer, key = caller.peer, (caller.peer, params.follow_id)
        is_user, can_be_stopped = caller.is_user, params.follow_id is not None
        with contextlib.ExitStack() as stack:
            if can_be_stopped:
                self._open[key] = None
                stack.callback(self._open.pop, key, None)
            run = runs.require(self._db, run_id if isinstance(run_id, str) else await run_id, caller.scope)
            if can_be_stopped and key not in self._open:
                raise RunCancelled("This call stopped following the run.")
            follower = stack.enter_context(self._feeds.follow(run, params.after, wants_text=wants_text))
            if can_be_stopped:
                self._open[key] = follower

            send = send or (
                lambda event: peer.notify(rpc.EVENT, rpc.RunEvent(run.id, params.follow_id, event))
            )
            async for batch in follower.batches(until_approval=until_approval):
                await peer.writable.wait()
                for event in filter(None, map(for_user, batch)) if is_user else batch:
                    send(event)
            return follower
