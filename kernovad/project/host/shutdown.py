"""Making way for a new version. Unlike `close`, this sets no limit on the calls that are running."""

import asyncio
import contextlib
import itertools
import signal

from kernova_client import Kernova
from kernova_client.protocol import handlers as rpc

_ACKNOWLEDGED_S = 30
_TIDYING_S = 5


def end_soon() -> None:
    """A thread or a task of the user's that never ends must not keep an old version running."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.alarm(_TIDYING_S)


async def hand_over(app: Kernova) -> None:
    """Return once the daemon will send no more calls for the app's definitions."""
    handlers = app._handlers
    await handlers.withdraw(repeat=True)
    for named in itertools.chain.from_iterable(app._registry.defined.values()):
        if handler := handlers.by_name.pop(named, None):
            handlers.retired[named] = handler
    # What is left, such as the middleware of a run that a handler started, no other process can serve.
    if handlers.by_name:
        app._client.connection.tell(rpc.OFFER, rpc.Offer(handlers=list(handlers.by_name)))


async def finish(app: Kernova) -> None:
    """Return once every call has ended, and the daemon has stored its result."""
    await app._handlers.idle()
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(_ACKNOWLEDGED_S):
            await app._handlers.stored()
