"""What an app does differently when its token is not an admin's."""

from typing import Any, TypeVar

from kernova_client._app.core import AppCore
from kernova_client._functions import Handler
from kernova_client.protocol import handlers
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Method, Params, Starting, new_id

A = TypeVar("A", bound=Params)


class Roles(AppCore):
    def _define(
        self, method: Method[..., A, Any], params: A, named: Named, handler: Handler | None = None
    ) -> None:
        """A worker defines nothing. It serves what an admin has defined."""
        if handler and self._link.welcome.role == "worker":
            super()._define(handlers.OFFER, handlers.Offer(handlers=[named]), named, handler)
        else:
            super()._define(method, params, named, handler)

    def _keyed(self, method: Method[..., A, Any], params: A) -> A:
        """The daemon derives such a caller's run ids from its owner and key, so the client does the same."""
        welcome = self._link.welcome
        if welcome.role != "admin" and isinstance(params, Starting):
            params.key, params.run_id = params.key or params.run_id, None
            if welcome.role == "user":
                params.key = params.key or new_id("key")
                params.owner = params.owner or welcome.owner
        return super()._keyed(method, params)
