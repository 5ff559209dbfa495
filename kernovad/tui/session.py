"""The dashboard's connection. It keeps the daemon's status and events coming through restarts."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import NoReturn

from kernova_client import Kernova
from kernova_client._runtime.subscriptions import Subscription
from kernova_client.errors import DaemonUnavailable, KernovaError
from kernova_client.protocol import daemon, threads
from kernova_client.protocol.agent_events import FOLLOW, AgentEvent, Follow
from kernova_client.protocol.events import Event
from kernovad.tui.activity import Activity

_EVENTS_FOR_SPARKLINE = 5000
_MIN_PAUSE_S = 0.1


class Refresher:
    """Runs a refresh on request. Requests are coalesced, so that it takes at most a third of the time."""

    def __init__(self, work: Callable[[], Awaitable[object]]) -> None:
        self._work = work
        self._requested = asyncio.Event()

    def request(self) -> None:
        self._requested.set()

    async def run(self) -> NoReturn:
        while True:
            await self._requested.wait()
            self._requested.clear()
            began = time.monotonic()
            await self._work()
            await asyncio.sleep(min(max(_MIN_PAUSE_S, 2 * (time.monotonic() - began)), 1))


class Session:
    def __init__(self, client: Kernova) -> None:
        self.kernel = client.get_kernel()
        self.status: daemon.Status | None = None
        self.status_error: str | None = None
        """Why the daemon refused to give its status."""
        self.notice: daemon.Notice | None = None
        """The progress of a download, while it lasts."""
        self.activity = Activity()
        self.own_runs: set[str] = set()
        """The runs that this dashboard has started."""
        self.on_event: list[Callable[[Event], object]] = []
        self.on_status: list[Callable[[], object]] = []
        self.on_connect: list[Callable[[], object]] = []
        self.refresher = Refresher(self._read_status)
        self._client = client._client
        self._connection = client._client.connection
        self._approvals: Subscription | None = None
        self._subscription: Subscription | None = None
        self._feeds = client._requests.feeds
        self._connection.listen(daemon.NOTICE, self._noticed)
        # This runs before the client resubscribes, because the old cursor is invalid after a restore.
        self._connection.on_reconnect.insert(0, self._reconnected)

    @property
    def online(self) -> bool:
        return self._connection.wire is not None

    async def send(
        self,
        ask: threads.Send,
        on_feed: Callable[[AgentEvent], object],
        on_thinking: Callable[[Event], object],
    ) -> None:
        """Send a message, which steers any turn in progress, and pass on its run's feed until that ends.

        Unlike `Kernova.stream`, it survives any outage and never cancels the run.
        """
        run_id = str(ask.run_id)

        async def event_received(event: Event) -> None:
            if event.run_id == run_id:
                on_thinking(event)

        thinking = self.kernel.events.subscribe("agent.thinking.*", event_received, owner=ask.owner)
        self.own_runs.add(run_id)
        try:
            while True:
                with contextlib.suppress(DaemonUnavailable):
                    await self._client.ready()
                    await self._client.call(threads.SEND, ask)
                    with self._feeds.follow(FOLLOW, Follow(run_id=run_id)) as follower:
                        follower.cancels_run = False
                        async for event in follower:
                            on_feed(event)
                        await follower.reply
                        return
                await asyncio.sleep(1)
        finally:
            thinking.unsubscribe()

    async def _read_status(self) -> None:
        try:
            if self._subscription is None:
                await self._follow()
            self.status, self.status_error = await self.kernel.daemon.status(), None
            self.activity.sample(sum(self.status.runs.values()))
        except KernovaError as error:
            self.status_error = None if isinstance(error, DaemonUnavailable) else error.message
        for listener in self.on_status:
            listener()

    async def _follow(self) -> None:
        recent = await self.kernel.events.list(newest_first=True, limit=_EVENTS_FOR_SPARKLINE)
        self.activity.recount(recent.items, whole=recent.next_cursor is None)
        after = recent.items[0].seq if recent.items else None
        self._subscription = await self.kernel.events.subscribe("*", self._event_received, after=after)
        # This tells the daemon that someone is here to answer them. Their events come with all the others.
        self._approvals = self._approvals or self.kernel.events.subscribe("approval.*", lambda _event: None)
        for listener in self.on_connect:
            listener()

    async def _event_received(self, event: Event) -> None:
        self.activity.count_event(event)
        self.refresher.request()
        for listener in self.on_event:
            listener(event)

    def _reconnected(self) -> None:
        if self._subscription:
            self._subscription.unsubscribe()
        self._subscription = self.notice = None
        self.refresher.request()

    def _noticed(self, notice: daemon.Notice) -> None:
        if notice.topic != "approval":
            self.notice = notice if notice.total and (notice.done or 0) < notice.total else None
