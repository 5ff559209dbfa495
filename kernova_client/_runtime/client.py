"""Makes calls to the daemon. Each gets an idempotency key, and waits for the definitions sent before it."""

import asyncio
import contextlib
import contextvars
import logging
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

import msgspec

from kernova_client._app_names import scoped_key
from kernova_client._runtime.connection import Connection, Observer
from kernova_client._runtime.scope import CURRENT_SCOPE
from kernova_client._terminal import Notices
from kernova_client._wire import encode
from kernova_client.errors import DaemonUnavailable, KernovaError
from kernova_client.protocol import daemon, runs
from kernova_client.protocol.base import (
    DEFAULT,
    AnyMethod,
    Keyed,
    Method,
    Params,
    Starting,
    new_id,
    run_id_for,
)

A = TypeVar("A", bound=Params)
R = TypeVar("R")

CallName = tuple[str, ...]

log = logging.getLogger("kernova")

_GOODBYE_TIMEOUT_S = 2.0


class Client:
    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.notices = Notices()
        self.is_closing = False
        self.warns_of_dormant_work = True
        """False for a command that starts the daemon next, or itself tells the user to."""
        self.unconfirmed: set[asyncio.Future[Any]] = set()
        """Calls that were sent with nobody awaiting them, such as definitions."""
        self.deferred_errors: list[BaseException] = []
        """The errors of those calls. The next awaited call raises them, one at a time."""
        self.deferred_warnings: dict[object, str] = {}
        """Warnings that are logged at the next awaited call, unless they are removed first."""
        self._background_tasks: set[asyncio.Task[None]] = set()
        connection.listen(daemon.NOTICE, self.notices.show)
        connection.before_send = self._before_send

    async def ready(self) -> None:
        self.connection.require_own_loop()
        self.log_warnings()
        while self.unconfirmed:
            await asyncio.wait(self.unconfirmed)
        if self.deferred_errors:
            raise self.deferred_errors.pop(0)

    async def call(self, method: Method[..., A, R], params: A, name: CallName | None = None) -> R:
        await self.ready()
        return await self.connection.send(method, self.with_key(method, params, name))

    async def call_or_cancel(self, method: Method[..., A, R], params: A) -> R:
        """Send a call that starts a run, and already has its key. If the caller is cancelled, cancel the run."""
        try:
            return await self.connection.send(method, params)
        except asyncio.CancelledError:
            self.cancel_run(str(getattr(params, "run_id")))  # noqa: B009
            raise

    def with_key(self, method: Method[..., A, Any], params: A, name: CallName | None = None) -> A:
        """Give a call its parent, and a key, so that sending it again after a restart is safe.

        Inside a handler, the key comes from the call's `name` if it has one, and otherwise from its arguments.
        """
        welcome, scope = self.connection.welcome, CURRENT_SCOPE.get()
        if welcome.role != "admin" and isinstance(params, Starting):
            # The daemon derives such a caller's run ids from its owner and key, so the client does the same.
            params.key, params.run_id = params.key or params.run_id, None
            if welcome.role == "user":
                params.key = params.key or new_id("key")
                params.owner = params.owner or welcome.owner

        scope = scope if scope and scope.connection is self.connection else None
        if scope:
            params.parent = scope.parent
        if not isinstance(params, Keyed) or (isinstance(params, Starting) and params.run_id):
            return params
        if scope and name:
            params.parent = msgspec.structs.replace(scope.parent, named=True)
            params.key = scope.key_for(msgspec.json.encode([method.name, *name]) + scope.position())
        elif scope and params.key is None:
            fields = msgspec.json.decode(encode(params)) | {"parent": None}
            params.key = scope.key_for(msgspec.json.encode([method.name, fields], order="sorted"))
        if isinstance(params, Starting):
            owner = params.owner or (scope.owner if scope else DEFAULT)
            key = params.key
            if key and welcome.role == "admin":
                key = scoped_key(method.name, params.app or self.connection.app, key)
            params.run_id = run_id_for(owner, key) if key else new_id("run")
        elif params.key is None:
            params.key = new_id("key")
        return params

    def _before_send(self, method: AnyMethod, params: Params) -> Observer | None:
        scope = CURRENT_SCOPE.get()
        if scope and scope.activation and scope.connection is self.connection:
            return scope.activation.before_call(method, params)
        return None

    def track(self, future: asyncio.Future[Any], on_error: Callable[[KernovaError], object]) -> None:
        """Track a call that nobody awaits, so that `ready`, every awaited call and `close` wait for it."""

        def done(_future: object) -> None:
            self.unconfirmed.discard(future)
            if not future.cancelled() and isinstance(error := future.exception(), KernovaError):
                on_error(error)

        self.unconfirmed.add(future)
        future.add_done_callback(done)

    def send_and_forget(self, method: Method[..., A, Any], params: A) -> None:
        """Send a call that `close` waits for, and whose failure does not matter."""
        with contextlib.suppress(DaemonUnavailable):
            self.track(self.connection.send(method, params), lambda _error: None)

    def cancel_run(self, run_id: str, *, keep_queued: bool = True) -> None:
        self.send_and_forget(runs.CANCEL, runs.CancelRun(run_id, keep_queued=keep_queued))

    def spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """Run a task outside any handler's scope, until it ends or the app closes."""
        task = asyncio.create_task(work, context=contextvars.Context())
        self._background_tasks.add(task)
        task.add_done_callback(self._background_tasks.discard)
        return task

    def log_warnings(self) -> None:
        while self.deferred_warnings:
            log.warning("%s", self.deferred_warnings.popitem()[1])

    async def say_goodbye(self) -> None:
        for task in self._background_tasks:
            task.cancel()
        with contextlib.suppress(KernovaError, TimeoutError):
            async with asyncio.timeout(_GOODBYE_TIMEOUT_S):
                if self.unconfirmed and self.connection.wire:
                    await asyncio.wait(self.unconfirmed)
                farewell = await self.connection.send(daemon.GOODBYE, Params(), repeat=False)
            if farewell.dormant and self.warns_of_dormant_work:
                log.warning(
                    "The daemon stops with its last client, and leaves %s dormant until it starts again. "
                    "To keep it running, use `kernovad start`.",
                    " and ".join(farewell.dormant),
                )
