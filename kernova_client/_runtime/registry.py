"""Sends this app's definitions to the daemon, and keeps their handlers."""

import asyncio
import functools
from collections.abc import Callable
from typing import Any, TypeVar

from kernova_client._app_names import launcher_of
from kernova_client._functions import Function, Handler
from kernova_client._runtime.client import Client
from kernova_client._runtime.handlers import Handlers
from kernova_client.errors import ConfigError, KernovaError, error_for
from kernova_client.protocol import apps, handlers
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defining, Method, Params
from kernova_client.protocol.tools import DefineTool

A = TypeVar("A", bound=Params)
F = TypeVar("F", bound=Function)


class Registry:
    def __init__(self, client: Client, handlers: Handlers) -> None:
        self.defined: dict[Named, list[Named]] = {}
        """Each definition, in the order made, with the names of the handlers that serve it."""
        self._client = client
        self._handlers = handlers.by_name
        self._versions: dict[Named, str] = {}
        self._worker_tools: dict[str, DefineTool] = {}
        self._declared: list[Named] | None = None
        handlers.make_offer = self._offer

    def define(
        self,
        method: Method[..., A, Any],
        params: A,
        named: Named,
        handler: Handler | None = None,
        other_handlers: dict[Named, Handler] | None = None,
    ) -> None:
        """Send a definition without waiting. If the daemon refuses it, the next awaited call raises."""
        connection = self._client.connection
        if named.kind != "provider" and (launcher := launcher_of(connection.app)) and self._needs_name():
            raise ConfigError(
                f"Under {launcher}, every app would have the same name, and so share its definitions. "
                "Give this one its own: `Kernova.create(name=…)`."
            )
        served = ({named: handler} if handler else {}) | (other_handlers or {})

        def with_name(error: KernovaError) -> KernovaError:
            return error_for(error.code, f"The {named.kind} `{named.name}`: {error.message}", error.data)

        try:
            # A client with a worker token cannot define anything. It only serves what an admin has defined.
            if served and connection.welcome.role == "worker":
                tools = [params] if isinstance(params, DefineTool) else []
                future = connection.send(
                    handlers.OFFER, handlers.Offer(handlers=list(served), tools=[*tools])
                )
                self._worker_tools |= {tool.name: tool for tool in tools}
            else:
                if isinstance(params, Defining):
                    params.hold = True
                future = connection.send(method, params)
        except KernovaError as error:
            raise with_name(error) from None

        is_new, replaced = named not in self.defined, {name: self._handlers.get(name) for name in served}
        self.defined[named] = list({*self.defined.get(named, ()), *served})
        self._handlers |= served

        def undo(error: KernovaError) -> None:
            self._client.deferred_errors.append(with_name(error))
            if is_new:
                self.defined.pop(named, None)
            for name, earlier in replaced.items():
                if earlier:
                    self._handlers[name] = earlier
                else:
                    self._handlers.pop(name, None)

        self._client.track(future, undo)
        future.add_done_callback(functools.partial(self._note_version, named))

    def _needs_name(self) -> bool:
        """A worker's token names its app, and an ephemeral daemon has no other."""
        connection = self._client.connection
        return connection.welcome.role == "admin" and connection.dialer.address.kind != "ephemeral"

    def decorator(self, define: Callable[[F], F], warning: str) -> Callable[[F], F]:
        """Return a decorator that warns if it is never applied, which usually means a forgotten handler."""

        def decorate(function: F) -> F:
            self._client.deferred_warnings.pop(define, None)
            return define(function)

        self._client.deferred_warnings[define] = warning
        return decorate

    async def declare(self) -> None:
        """Have the daemon remove what this app declared last time and no longer defines."""
        self._declared = list(self.defined)
        await self._client.call(apps.DECLARE, apps.Declare(definitions=self._declared))

    def _note_version(self, named: Named, reply: asyncio.Future[Any]) -> None:
        if not (reply.cancelled() or reply.exception()) and (
            version := getattr(reply.result(), "version", None)
        ):
            self._versions[named] = version

    def _offer(self) -> handlers.Offer:
        return handlers.Offer(
            handlers=list(self._handlers),
            versions=[
                handlers.HeldVersion(each.kind, each.name, version)
                for each, version in self._versions.items()
            ],
            declared=self._declared,
            tools=list(self._worker_tools.values()),
        )
