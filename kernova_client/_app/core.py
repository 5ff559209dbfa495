"""What every feature of an app is built on: calls, definitions and handlers, over one link."""

import asyncio
import contextlib
import logging
from collections.abc import Callable
from typing import Any, TypeVar

import msgspec

from kernova_client._app.notices import Notices
from kernova_client._app.serving import Serving
from kernova_client._functions import Function, Handler
from kernova_client._link.link import Link
from kernova_client._wire import encode
from kernova_client.context import _CURRENT, Context
from kernova_client.errors import KernovaError, error_for
from kernova_client.protocol import daemon
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import DEFAULT, Keyed, Method, Params, Parent, Starting, new_id, run_id_for

A = TypeVar("A", bound=Params)
R = TypeVar("R")
F = TypeVar("F", bound=Function)

log = logging.getLogger("kernova")

_FAREWELL_S = 2.0


class AppCore:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._serving = Serving(link, lambda invoke: Context(self, invoke))
        self._notices = Notices()
        self._defined: dict[Named, None] = {}
        self._tool_names: dict[Function, str] = {}
        self._outputs: dict[str, Any] = {}
        """By an agent's name, the type of its structured output."""
        self._unconfirmed: set[asyncio.Future[Any]] = set()
        self._mistakes: list[BaseException] = []
        self._unapplied: dict[object, str] = {}
        """The decorators that have been given no function yet, each with its warning."""
        self._on_close: list[Callable[[], object]] = []
        self._closing: asyncio.Future[None] | None = None
        link.listen(daemon.NOTICE, self._notices.show)

    @property
    def name(self) -> str:
        """The app to which this process's definitions belong."""
        return self._link.app

    async def ready(self) -> None:
        """Wait until the daemon has taken every definition so far, and raise if it refused one."""
        self._link.require_own_loop()
        self._warn_of_unapplied()
        while self._unconfirmed:
            await asyncio.wait(self._unconfirmed)
        if self._mistakes:
            raise self._mistakes.pop(0)

    async def close(self) -> None:
        """Let running handlers finish, for up to five seconds, and disconnect. Runs carry on in the daemon."""
        await self._close(5000)

    def _adopt(self, settings: dict[str, Any]) -> dict[str, Any]:
        """Replace the Python objects in `create`'s settings with data. Each feature takes its own."""
        return settings

    def _opened(self) -> None:
        """Called once connected, for a feature to define what `_adopt` took."""

    async def _call(self, method: Method[..., A, R], params: A) -> R:
        await self.ready()
        return await self._link.send(method, self._keyed(method, params))

    def _keyed(self, method: Method[..., A, Any], params: A) -> A:
        """Give a call its parent, and a key, so that sending it again after a restart is safe."""
        context = _CURRENT.get()
        context = context if context and context._app is self else None
        if context:
            params.parent = Parent(context.run_id, context.call_id)
        if not isinstance(params, Keyed) or (isinstance(params, Starting) and params.run_id):
            return params
        if context and params.key is None:
            fields = msgspec.json.decode(encode(params)) | {"parent": None}
            params.key = context._key_for(msgspec.json.encode([method.name, fields], order="sorted"))
        if isinstance(params, Starting):
            owner = params.owner or (context.owner if context else DEFAULT)
            params.run_id = run_id_for(owner, params.key) if params.key else new_id("run")
        elif params.key is None:
            params.key = new_id("key")
        return params

    def _define(
        self, method: Method[..., A, Any], params: A, named: Named, handler: Handler | None = None
    ) -> None:
        """Send a definition without waiting. If the daemon refuses it, the next awaited call raises."""

        def blame(error: KernovaError) -> KernovaError:
            return error_for(error.code, f"The {named.kind} `{named.name}`: {error.message}", error.data)

        try:
            future = self._link.send(method, params)
        except KernovaError as error:
            raise blame(error) from None
        is_new, before = named not in self._defined, self._serving.handlers.get(named)
        self._defined[named] = None
        if handler:
            self._serving.handlers[named] = handler

        def refused(error: KernovaError) -> None:
            self._mistakes.append(blame(error))
            if is_new:
                self._defined.pop(named, None)
            if before:
                self._serving.handlers[named] = before
            else:
                self._serving.handlers.pop(named, None)

        self._track(future, refused)

    def _decorator(self, define: Callable[[F], F], warning: str) -> Callable[[F], F]:
        """A definition whose handler was forgotten looks just like a decorator, and would do nothing unseen."""

        def decorate(function: F) -> F:
            self._unapplied.pop(define, None)
            return define(function)

        self._unapplied[define] = warning
        return decorate

    def _warn_of_unapplied(self) -> None:
        while self._unapplied:
            log.warning("%s", self._unapplied.popitem()[1])

    def _track(self, future: asyncio.Future[Any], on_error: Callable[[KernovaError], object]) -> None:
        """Make `ready`, and so every awaited call and `close`, wait for a call that nobody awaits."""

        def done(_future: object) -> None:
            self._unconfirmed.discard(future)
            if not future.cancelled() and isinstance(error := future.exception(), KernovaError):
                on_error(error)

        self._unconfirmed.add(future)
        future.add_done_callback(done)

    async def _close(self, drain_ms: int) -> None:
        if self._closing:
            await asyncio.shield(self._closing)
            return
        self._closing = asyncio.get_running_loop().create_future()
        self._warn_of_unapplied()
        try:
            await self._serving.drain(drain_ms)
            for listener in self._on_close:
                listener()
            await self._say_goodbye()
        finally:
            mistakes = list(self._mistakes)
            self._serving.abort()
            await self._link.close()
            self._closing.set_result(None)
        if mistakes:
            raise mistakes[0]

    async def _say_goodbye(self) -> None:
        with contextlib.suppress(KernovaError, TimeoutError):
            async with asyncio.timeout(_FAREWELL_S):
                if self._unconfirmed and self._link.wire:
                    await asyncio.wait(self._unconfirmed)
                farewell = await self._link.send(daemon.GOODBYE, Params(), repeat=False)
            if farewell.dormant:
                log.warning(
                    "The daemon stops with its last client, and leaves %s dormant until it starts again. "
                    "To keep it running, use `kernovad start`.",
                    " and ".join(farewell.dormant),
                )
