"""The connection to a daemon. It reconnects by itself, and then resends the calls that had no reply."""

import asyncio
import contextlib
import contextvars
import itertools
import logging
import time
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from kernova_client._limits import ShapeLimits
from kernova_client._runtime.dial import Dialer, Wire
from kernova_client._wire import checked, encode, error_from
from kernova_client.errors import DaemonUnavailable, DatabaseChanged, KernovaError, LimitExceeded
from kernova_client.protocol import daemon
from kernova_client.protocol.base import AnyMethod, Callback, Method, Params, new_id

A = TypeVar("A", bound=Params)
R = TypeVar("R")

Observer = Callable[[asyncio.Future[Any]], None]

log = logging.getLogger("kernova")

_CONNECT_TIMEOUT_S = 30.0
_SERVICE_WAIT_S = 10.0
_MAX_BACKOFF_S = 0.5
_HELLO_TIMEOUT_S = 10.0
_PING_INTERVAL_S = 5.0
_MAX_SILENT_INTERVALS = 4
_UNRESPONSIVE = (
    "The daemon does not answer. If it is stopped or stuck, `kill -9` is safe: its work will resume."
)
_RESTORED = (
    "The daemon now serves another database, as after a restore. This call may have taken effect before that, "
    "so it was not sent again."
)
_NULL = msgspec.Raw(b"null")


class _Message(msgspec.Struct):
    id: int | str | None = None
    method: str | None = None
    params: msgspec.Raw = _NULL
    result: msgspec.Raw = _NULL
    error: Any = None


_decode = msgspec.json.Decoder(_Message).decode


class _Call(msgspec.Struct):
    line: bytes
    result: Any
    future: asyncio.Future[Any]
    repeat: bool
    was_sent: bool
    encode_again: Callable[[], bytes] | None = None


def _request(id: object, name: str, params: object) -> bytes:
    return encode({"jsonrpc": "2.0", "id": id, "method": name, "params": params})


class Connection:
    def __init__(self, dialer: Dialer, app: str, reconnect_timeout_ms: int) -> None:
        self.app = app
        self.dialer = dialer
        self.wire: Wire | None = None
        """None while there is no connection."""
        self.welcome: daemon.Welcome
        self.on_reconnect: list[Callable[[], object]] = []
        """Called on each new connection, before the open calls are sent again."""
        self.before_send: Callable[[AnyMethod, Params], Observer | None] = lambda _method, _params: None
        """Sees each call. What it returns is given the future of the reply."""
        self._instance_id = new_id("client")
        self._reconnect_timeout_s = reconnect_timeout_ms / 1000
        self._ids = itertools.count(1)
        self._calls: dict[int | str | None, _Call] = {}
        self._listeners: dict[str, tuple[Any, Callable[[Any, Any], object]]] = {}
        self._connecting: Wire | None = None
        self._reconnecting: asyncio.Task[None] | None = None
        self._closed = False
        self._loop = asyncio.get_running_loop()
        self._database_id: str | None = None
        """That of the last connection."""
        self._silent_intervals = 0
        self._watchdog: asyncio.TimerHandle | None = None
        self.listen(daemon.STOPPING, self._daemon_stopping)
        self.listen(daemon.CLIENT_PING, lambda _params: self._ping())

    @property
    def current(self) -> Wire | None:
        """The transport on which the daemon's requests arrive. One may arrive before the handshake has ended."""
        return self.wire or self._connecting

    def listen(self, callback: Callback[R], listener: Callable[[R], object]) -> None:
        self._listeners[callback.name] = (callback.params, lambda params, _id: listener(params))

    def answer(self, callback: Callback[R], listener: Callable[[R, int | str], object]) -> None:
        """Listen for a request. The listener is given its id, and replies on `current`."""
        self._listeners[callback.name] = (callback.params, listener)

    async def open(self) -> None:
        kind = self.dialer.address.kind
        timeout_s = _CONNECT_TIMEOUT_S if self.dialer.may_start else _SERVICE_WAIT_S * (kind == "service")
        deadline = time.monotonic() + timeout_s
        while True:
            try:
                await self._connect()
                return
            except DaemonUnavailable as error:
                if not error.data.get("passing") or time.monotonic() >= deadline:
                    raise
            await asyncio.sleep(0.05)

    def send(self, method: Method[..., A, R], params: A, *, repeat: bool = True) -> asyncio.Future[R]:
        """Send a call now, in order. Unless `repeat` is off, it is sent again after each reconnection."""
        observer = self.before_send(method, params)
        future = self._send(method.name, params, method.params, method.result, repeat)
        if observer:
            observer(future)
        return future

    def send_resumable(self, method: Method[..., A, R], params: A) -> asyncio.Future[R]:
        """As `send`, but a reconnection sends `params` as they are by then, so a cursor in them can advance."""
        future = self.send(method, params)
        id = next(reversed(self._calls))
        self._calls[id].encode_again = lambda: _request(id, method.name, params)
        return future

    def send_raw(self, name: str, params: dict[str, Any]) -> asyncio.Future[Any]:
        """Send a call as it is given. It may have no key, so it is never sent again."""
        return self._send(name, params, dict, object, repeat=False)

    def fire_and_forget(self, method: Method[..., A, Any], params: A) -> None:
        """Send a call and ignore its failure. For calls that are made again on each new connection anyway."""
        self.send(method, params, repeat=False).add_done_callback(
            lambda done: done.cancelled() or done.exception()
        )

    def forget_cancelled(self) -> None:
        """Stop expecting the replies that nobody waits for."""
        self._calls = {id: call for id, call in self._calls.items() if not call.future.cancelled()}

    def require_own_loop(self) -> None:
        """Raise unless this is the event loop that opened the connection. On another, no reply would arrive."""
        with contextlib.suppress(RuntimeError):
            if asyncio.get_running_loop() is self._loop:
                return
        raise RuntimeError(
            "An app works only on the event loop that opened it. Make this handler `async def`, "
            "and call `asyncio.run` once, around the whole script."
        )

    def check_limits(self, line: bytes) -> None:
        """Refuse an oversized message here, because the daemon could not tell which call to fail."""
        size = self.welcome.max_message_bytes
        if len(line) > size:
            raise LimitExceeded(
                f"The message is larger than {size} bytes. Send less, or raise limits.message_bytes."
            )
        ShapeLimits(self.welcome.max_nesting, self.welcome.max_values).check(line)

    async def close(self) -> None:
        self._closed = True
        if self._watchdog:
            self._watchdog.cancel()
        if self._reconnecting:
            self._reconnecting.cancel()
            await asyncio.wait([self._reconnecting])
        if self.wire:
            self.wire.close()
        self._fail_all(DaemonUnavailable("This app is closed. Its runs carry on in the daemon."))
        await self.dialer.close()

    def _send(
        self, name: str, params: object, shape: Callable[..., object], result: type[R], repeat: bool
    ) -> asyncio.Future[R]:
        if self._closed:
            raise DaemonUnavailable("This app is closed.")
        self.require_own_loop()
        id = next(self._ids)
        line = _request(id, name, params)
        self.check_limits(line)
        checked(msgspec.json.decode(line)["params"], shape)
        future = self._expect(id, line, result, repeat)
        if self.wire:
            self.wire.send(line)
        elif not repeat:
            self._fail(id, DaemonUnavailable("There is no connection to the daemon."))
        return future

    def _expect(self, id: int, line: bytes, result: type[R], repeat: bool) -> asyncio.Future[R]:
        future: asyncio.Future[R] = asyncio.get_running_loop().create_future()
        self._calls[id] = _Call(line, result, future, repeat, was_sent=self.wire is not None)
        return future

    async def _connect(self) -> None:
        wire = self._connecting = await self.dialer.dial(self._receive, self._lost)
        hello = daemon.Hello(
            app=self.app,
            instance_id=self._instance_id,
            keeps_results=True,
            answers_checks=True,
            answers_pings=True,
            settings=self.dialer.settings,
            variables=self.dialer.variables() if self._database_id is None else {},
        )
        try:
            id = next(self._ids)
            line = _request(id, daemon.HELLO.name, hello)
            wire.send(line)
            async with asyncio.timeout(_HELLO_TIMEOUT_S):
                self.welcome = await self._expect(id, line, daemon.Welcome, repeat=False)
            if self._connecting is not wire:
                raise DaemonUnavailable("The connection to the daemon was lost.", passing=True)
        except TimeoutError:
            wire.close()
            raise DaemonUnavailable(_UNRESPONSIVE, passing=True) from None
        except BaseException:
            wire.close()
            raise
        self.wire, self._connecting = wire, None
        # A daemon that was started by hand is not restarted automatically.
        self.dialer.may_start &= self.welcome.auto_started
        if self._database_id not in (None, self.welcome.database_id):
            for sent in [each for each, call in self._calls.items() if call.was_sent]:
                self._fail(sent, DatabaseChanged(_RESTORED))
        self._database_id, self._silent_intervals = self.welcome.database_id, 0
        if self._watchdog is None:
            self._watch()
        open_calls = [call for call in self._calls.values() if not call.future.done()]
        for listener in self.on_reconnect:
            listener()
        for call in open_calls:
            wire.send(call.encode_again() if call.encode_again else call.line)
            call.was_sent = True

    def _watch(self) -> None:
        """Drop a connection on which calls are open, if the daemon answers no ping."""
        self._watchdog = self._loop.call_later(_PING_INTERVAL_S, self._watch, context=contextvars.Context())
        if not (self._calls and (wire := self.wire)):
            return
        self._silent_intervals += 1
        if self._silent_intervals == 2:
            self._ping()
        elif self._silent_intervals > _MAX_SILENT_INTERVALS:
            self._lost(wire, _UNRESPONSIVE)
            wire.close()

    def _ping(self) -> None:
        if wire := self.current:
            wire.send(_request("ping", daemon.PING.name, {}))

    def _receive(self, line: bytes) -> None:
        self._silent_intervals = 0
        message = _decode(line)
        if message.method is not None:
            if listener := self._listeners.get(message.method):
                listener[1](msgspec.json.decode(message.params, type=listener[0]), message.id)
        elif message.error is not None:
            self._fail(message.id, error_from(message.error))
        elif (call := self._calls.pop(message.id, None)) and not call.future.done():
            try:
                call.future.set_result(msgspec.json.decode(message.result, type=call.result))
            except msgspec.ValidationError as error:
                call.future.set_exception(
                    KernovaError(f"Cannot read the daemon's reply: {error}. Upgrade the client.")
                )

    def _lost(self, wire: Wire, cause: str = "The connection to the daemon was lost.") -> None:
        if wire is not self.wire and wire is not self._connecting:
            return
        was_open, self.wire, self._connecting = wire is self.wire, None, None
        for id, call in list(self._calls.items()):
            if not call.repeat or call.future.done():
                self._fail(id, DaemonUnavailable(cause, passing=True))
        if was_open and not self._closed:
            self._reconnecting = asyncio.create_task(self._reconnect(), context=contextvars.Context())

    async def _reconnect(self) -> None:
        """Retry for as long as the app is open. Waiting calls time out meanwhile, but their runs are not lost."""
        timeout_s = 0 if self.dialer.address.kind == "ephemeral" else self._reconnect_timeout_s
        deadline, pause = time.monotonic() + timeout_s, 0.02
        while True:
            try:
                await self._connect()
                return
            except KernovaError as error:
                log.debug("Cannot reconnect: %s", error)
                if not isinstance(error, DaemonUnavailable) or time.monotonic() >= deadline:
                    self._fail_all(error)
            await asyncio.sleep(pause)
            pause = min(pause * 2, _MAX_BACKOFF_S)

    def _daemon_stopping(self, stopping: daemon.Stopping) -> None:
        if stopping.on_purpose:
            self.dialer.may_start = False

    def _fail(self, id: int | str | None, error: KernovaError) -> None:
        call = self._calls.pop(id, None)
        if call and not call.future.done():
            call.future.set_exception(error)

    def _fail_all(self, error: KernovaError) -> None:
        for id in list(self._calls):
            self._fail(id, error)
