import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Any

from kernova_client.errors import Forbidden
from kernova_client.protocol import daemon as rpc
from kernova_client.protocol.base import Done, Params
from kernovad import __version__
from kernovad.api.caller import Caller, serves
from kernovad.api.openrpc import openrpc_document
from kernovad.config import Settings, check_shared, public_settings
from kernovad.handlers import Invoker, Peers


@dataclass(frozen=True)
class Controls:
    """What `DaemonApi` needs from the daemon itself: its status, and a way to stop it."""

    auto_started: bool
    database_id: str
    status: Callable[[], Awaitable[rpc.Status]]
    dormant: Callable[[], list[str]]
    stop: Callable[[int | None], None]


class DaemonApi:
    def __init__(self, settings: Settings, peers: Peers, invoker: Invoker, controls: Controls) -> None:
        self._settings = settings
        self._peers = peers
        self._invoker = invoker
        self._controls = controls

    @serves(rpc.PING)
    async def ping(self, caller: Caller, params: Params) -> rpc.Pong:
        return rpc.Pong()

    @serves(rpc.DISCOVER)
    async def discover(self, caller: Caller, params: Params) -> dict[str, Any]:
        return openrpc_document()

    @serves(rpc.HELLO)
    async def hello(self, caller: Caller, params: rpc.Hello) -> rpc.Welcome:
        identity, instance_id = caller.peer.identity, params.instance_id
        is_admin = identity.role == "admin"
        # Only an admin's settings are compared, or the refusal would let anyone guess at secrets.
        if params.settings and not is_admin:
            raise Forbidden("Only an admin may give the daemon's settings. Leave them out.")
        check_shared(self._settings, params.settings)
        # An instance is asked again for the calls that it was making, so no token may pose as another's.
        if instance_id and not is_admin:
            instance_id = f"{identity.token_id}/{instance_id}"
        caller.peer.answers_pings = params.answers_pings
        self._peers.greet(caller.peer, caller.app, instance_id, params.keeps_results)
        caller.peer.answers_checks = params.answers_checks
        return rpc.Welcome(
            version=__version__,
            pid=os.getpid() if is_admin else 0,
            auto_started=self._controls.auto_started,
            max_message_bytes=self._settings.limits.message_bytes,
            max_nesting=self._settings.limits.nesting,
            max_values=self._settings.limits.values,
            database_id=self._controls.database_id,
            role=identity.role,
            owner=identity.owner,
        )

    @serves(rpc.GOODBYE)
    async def goodbye(self, caller: Caller, params: Params) -> rpc.Farewell:
        self._peers.withdraw(caller.peer)
        self._invoker.depart(caller.peer)
        is_last = self._controls.auto_started and self._peers.external_clients <= {caller.peer}
        return rpc.Farewell(
            self._controls.dormant() if is_last and caller.peer.identity.role == "admin" else []
        )

    @serves(rpc.STATUS)
    async def status(self, caller: Caller, params: Params) -> rpc.Status:
        return await self._controls.status()

    @serves(rpc.SHUTDOWN)
    async def shutdown(self, caller: Caller, params: rpc.Shutdown) -> Done:
        self._controls.stop(params.shutdown_timeout_ms)
        return Done()

    @serves(rpc.CONFIG)
    async def config(self, caller: Caller, params: Params) -> dict[str, Any]:
        return public_settings(self._settings)
