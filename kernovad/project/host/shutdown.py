"""Drains a host that a new version replaces. Unlike `close`, it lets running calls take as long as they need."""

import asyncio
import contextlib
import itertools
import signal

from kernova_client import Kernova
from kernova_client.protocol import handlers as rpc

_ACK_TIMEOUT_S = 30
_EXIT_TIMEOUT_S = 5


def exit_soon() -> None:
    """Have this process killed in a few seconds, in case a thread or task of the user's never ends."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_EXIT_TIMEOUT_S)


async def withdraw(app: Kernova) -> None:
    """Return once the daemon will send no more calls for the app's definitions."""
    handlers = app._handlers
    await handlers.withdraw(repeat=True)
    for named in itertools.chain.from_iterable(app._registry.defined.values()):
        if handler := handlers.by_name.pop(named, None):
            handlers.retired[named] = handler
    # Keep serving the handlers that no other process can, such as the middleware of a run that a handler started.
    if handlers.by_name:
        app._client.connection.fire_and_forget(rpc.OFFER, rpc.Offer(handlers=list(handlers.by_name)))


async def finish(app: Kernova) -> None:
    """Return once every call has ended, and the daemon has stored its result."""
    await app._handlers.idle()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_ACK_TIMEOUT_S):
            await app._handlers.stored()
