"""A daemon that a client has started does no work until a call needs it, so a command that only looks resumes none."""

import asyncio

from kernova_client.protocol import daemon
from kernova_client.protocol.base import DEFAULT, AnyMethod, Params
from kernova_client.protocol.plugins import PLUGIN_APP_PREFIX
from kernovad.handlers import Peer
from kernovad.project.origins import Project

_READING = {
    "get",
    "list",
    "history",
    "stats",
    "status",
    "preview",
    "held",
    "senders",
    "messages",
    "getContext",
    "read",
    "export",
}
_STOPPING_WORK = {"cancel", "dismiss", "pause", "remove", "shutdown"}
_IDLE_METHODS = {"ping", "rpc.discover", "client.hello", "client.goodbye", "token.create", "token.revoke"}


def needs_work(method: AnyMethod) -> bool:
    """Whether a call may start or wait for a run. Unless it is known not to, it is assumed to."""
    verb = method.name.rpartition(".")[2]
    return not (method.name in _IDLE_METHODS or verb in _READING or verb in _STOPPING_WORK)


class Standby:
    def __init__(self) -> None:
        self.wanted = asyncio.Event()
        self.working = asyncio.Event()

    async def admit(self, peer: Peer, method: AnyMethod, params: Params) -> None:
        """Hold a call that needs work until the daemon is at work, with its project and plugins loaded."""
        app = params.app or peer.app
        if self.working.is_set() or app == Project.app or app.startswith(PLUGIN_APP_PREFIX):
            return
        # Commands connect as the default app. Any other client is a program, which may serve handlers.
        if needs_work(method) or (method is daemon.HELLO and app != DEFAULT):
            self.wanted.set()
            await self.working.wait()
