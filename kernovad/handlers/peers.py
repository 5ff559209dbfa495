"""The connected clients, and the handlers that each offers."""

import asyncio
import contextlib
import enum
import itertools
from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

from kernova_client._wire import encode, error_from, exception_of, failure_of
from kernova_client.errors import RunCancelled
from kernova_client.protocol.base import DEFAULT, Callback, Failure, Value
from kernova_client.protocol.daemon import NOTICE, Notice
from kernova_client.protocol.plugins import PLUGIN_APP_PREFIX
from kernovad.auth import Identity
from kernovad.kinds.step import STEP
from kernovad.kinds.task import TASK
from kernovad.redaction import redact_failure

T = TypeVar("T")


class Handler(NamedTuple):
    app: str
    kind: str
    name: str

    @classmethod
    def of(cls, app: str, kind: str, name: str) -> "Handler":
        """Task names are daemon-wide, so their handlers belong to no app."""
        return cls("" if kind == TASK.kind else app, kind, name)

    @property
    def topic(self) -> str:
        """What a run waits on while nobody offers this handler."""
        return f"{self.kind} handler `{self.name}`" + (f" of app `{self.app}`" if self.app else "")


IN_COMPATIBLE_VERSION = " in a version that takes the arguments"
"""Ends the topic that a run waits on while its handler is offered only by versions that cannot take its call."""


class Version(NamedTuple):
    """A definition as one connection's code gave it."""

    seq: int
    """Higher for a version that was first seen later."""
    hash: str
    value: Any


class Fit(enum.IntEnum):
    """How well a version of a definition suits a call."""

    REFUSES = 0
    ACCEPTS = 1
    MADE_FOR = 2


class Outcome(Value, omit_defaults=True):
    output: Any = None
    error: Failure | None = None

    def __post_init__(self) -> None:
        # An exception's text often quotes the URL or the DSN that failed.
        self.error = self.error and redact_failure(self.error)

    @property
    def interrupted(self) -> bool:
        """The handler was stopped part of the way through, which says nothing about its effect."""
        return self.error is not None and self.error.code == RunCancelled.code

    def unwrap(self) -> Any:
        """Return the handler's output, or raise its error."""
        if self.error:
            raise exception_of(self.error)
        return self.output


class Peer:
    """The client at the other end of one connection, whatever carries it."""

    def __init__(self, identity: Identity, send: Callable[[bytes], None]) -> None:
        self.identity = identity
        self.send = send
        self.app = DEFAULT
        self.greeted = False
        self.instance_id: str | None = None
        self.keeps_results = False
        self.answers_checks = False
        self.is_serving = True
        """False once it has begun to drain, or has left."""
        self.versions: dict[Handler, Version] = {}
        self.answers_pings = False
        self.silent_ticks = 0
        """For how long it has had open calls and sent nothing. See `liveness.py`."""
        self.disconnect: Callable[[], object] = lambda: None
        self.offers: set[Handler] = set()
        self.withdrawn: set[Handler] = set()
        """What it offered before it began to drain."""
        self.subscriptions: dict[str, asyncio.Task[None]] = {}
        self.writable = asyncio.Event()
        """Clear while the client is not reading what it is sent."""
        self.writable.set()
        self.requests: dict[str, asyncio.Future[Outcome | None]] = {}
        self.reserved_calls = 0
        """Calls that it will be sent as soon as their notes are committed."""
        self._calls_within: dict[asyncio.Task[Any], str] = {}
        self._ids = itertools.count(1)

    @property
    def is_responsive(self) -> bool:
        return self.silent_ticks <= 2

    def note_call_within(self, call_id: str) -> None:
        """The current task is answering a call that this client made from inside a handler."""
        task = asyncio.current_task()
        assert task
        self._calls_within[task] = call_id
        task.add_done_callback(lambda _: self._calls_within.pop(task, None))

    def drop_calls_within(self, call_id: str) -> None:
        """The handler has been suspended, so nobody waits for those answers. The runs behind them go on."""
        for task in [task for task, within in self._calls_within.items() if within == call_id]:
            task.cancel()

    def notify(self, callback: Callback[T], params: T) -> None:
        self.send(encode({"jsonrpc": "2.0", "method": callback.name, "params": params}))

    def request(self, callback: Callback[T], params: T) -> asyncio.Future[Outcome | None]:
        """The future gives None if the connection is lost first."""
        id = f"h{next(self._ids)}"
        self.send(encode({"jsonrpc": "2.0", "id": id, "method": callback.name, "params": params}))
        future = self.requests[id] = asyncio.get_running_loop().create_future()
        return future

    def answered(self, reply: dict[str, Any]) -> None:
        future = self.requests.pop(str(reply.get("id")), None)
        if future is None:
            return
        if reply.get("error") is not None:
            future.set_result(Outcome(error=failure_of(error_from(reply["error"]))))
        else:
            future.set_result(Outcome(reply.get("result")))


class Peers:
    def __init__(self) -> None:
        self.connected: set[Peer] = set()
        self.on_offers_changed: list[Callable[[Handler], object]] = []
        self.on_instance_changed: list[Callable[[str], object]] = []
        """Called with the id of an instance that has come or gone."""
        self.on_withdrawn: list[Callable[[Peer], object]] = []
        self.on_left: list[Callable[[Peer], object]] = []
        self.on_count_changed: list[Callable[[], object]] = []
        self._offers: dict[Handler, list[Peer]] = {}
        self._instances: dict[str, Peer] = {}
        self._instance_joined = asyncio.Event()

    @property
    def external_clients(self) -> set[Peer]:
        """The clients that an auto-started daemon stays for: all but its own plugins' processes."""
        return {peer for peer in self.connected if not peer.app.startswith(PLUGIN_APP_PREFIX)}

    def join(self, peer: Peer) -> None:
        self.connected.add(peer)
        self._count_changed()

    def greet(self, peer: Peer, app: str, instance_id: str | None, keeps_results: bool) -> None:
        peer.app, peer.greeted = app, True
        if app.startswith(PLUGIN_APP_PREFIX):
            self._count_changed()
        # An instance is asked again for its results, so one that may serve nothing may not claim to be one.
        if instance_id and peer.identity.role != "user" and peer in self.connected:
            peer.instance_id, peer.keeps_results = instance_id, keeps_results
            self._instances[instance_id] = peer
            self._instance_joined.set()
            self._instance_changed(instance_id)

    def offer(self, peer: Peer, handler: Handler, *, is_awaited: bool = True) -> None:
        """`is_awaited` is off for a handler so new that no run can be waiting for it."""
        handler = Handler.of(*handler)
        if handler not in peer.offers and peer in self.connected:
            peer.offers.add(handler)
            self._offers.setdefault(handler, []).append(peer)
            if is_awaited:
                self._offers_changed(handler)

    def set_version(self, peer: Peer, handler: Handler, version: Version) -> None:
        peer.versions[handler] = version
        if handler in peer.offers:
            self._offers_changed(handler)

    def withdraw(self, peer: Peer, *, draining: bool = False) -> None:
        """Send the peer no new calls. One that is draining keeps the steps of the handlers that it is running."""
        offers = {handler for handler in peer.offers if not (draining and handler.kind == STEP.kind)}
        peer.offers -= offers
        peer.withdrawn = peer.withdrawn | offers if draining else set()
        for handler in offers:
            self._offers[handler].remove(peer)
            if not self._offers[handler]:
                del self._offers[handler]
            self._offers_changed(handler)
        peer.is_serving = False
        for listener in self.on_withdrawn:
            listener(peer)

    def retire(self, handler: Handler) -> None:
        """Forget a handler that will never be called again."""
        for peer in self._offers.pop(handler, ()):
            peer.offers.discard(handler)

    def leave(self, peer: Peer) -> None:
        """The peer will send nothing more."""
        if peer not in self.connected:
            return
        self.connected.remove(peer)
        self.withdraw(peer)
        if peer.instance_id and self._instances.get(peer.instance_id) is peer:
            del self._instances[peer.instance_id]
            self._instance_changed(peer.instance_id)
        while peer.requests:
            peer.requests.popitem()[1].set_result(None)
        self._count_changed()
        for listener in self.on_left:
            listener(peer)

    def offering(self, handler: Handler) -> list[Peer]:
        return self._offers.get(handler, [])

    def choose(
        self, handler: Handler, preferred_instance: str | None, fit: Callable[[Any], Fit] | None = None
    ) -> Peer | None:
        """The preferred one or the least busy, among those whose version fits best."""
        candidates = self.offering(handler)
        if fit and candidates:
            ranks = [_rank(peer.versions.get(handler), fit) for peer in candidates]
            best = max(ranks)
            candidates = [
                peer for peer, rank in zip(candidates, ranks, strict=True) if rank == best and rank[0]
            ]
        candidates = [peer for peer in candidates if peer.is_responsive] or candidates
        preferred = self._instances.get(preferred_instance or "")
        if preferred in candidates:
            return preferred
        return min(candidates, key=lambda peer: len(peer.requests) + peer.reserved_calls, default=None)

    def instance(self, instance_id: str | None) -> Peer | None:
        return self._instances.get(instance_id or "")

    async def await_instance(self, instance_id: str, seconds: float) -> Peer | None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while instance_id not in self._instances:
                    self._instance_joined.clear()
                    await self._instance_joined.wait()
        return self._instances.get(instance_id)

    def broadcast(self, notice: Notice) -> None:
        for peer in self.connected:
            if peer.greeted and peer.writable.is_set():
                peer.notify(NOTICE, notice)

    def _instance_changed(self, instance_id: str) -> None:
        for listener in self.on_instance_changed:
            listener(instance_id)

    def _count_changed(self) -> None:
        for listener in self.on_count_changed:
            listener()

    def _offers_changed(self, handler: Handler) -> None:
        for listener in self.on_offers_changed:
            listener(handler)


def _rank(version: Version | None, fit: Callable[[Any], Fit]) -> tuple[Fit, int]:
    """Among versions that merely accept a call, the newest is best. A client that gave no version takes anything."""
    if version is None:
        return Fit.ACCEPTS, 0
    found = fit(version.value)
    return found, version.seq if found is Fit.ACCEPTS else 0
