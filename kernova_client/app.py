"""`Kernova`, the fluent API."""

import asyncio
import signal
import threading
from typing import Self, Unpack

from kernova_client._app.automating import Automating
from kernova_client._app.defining import Defining
from kernova_client._app.holding import Holding
from kernova_client._app.messaging import Messaging
from kernova_client._app.opening import HOW_TO_OPEN, Opening, open_app
from kernova_client._app.orchestrating import Orchestrating
from kernova_client._app.providing import Providing
from kernova_client._app.remembering import Remembering
from kernova_client._app.running import Running
from kernova_client._app.tooling import Tooling
from kernova_client._link.link import Link
from kernova_client.config import KernovaConfig
from kernova_client.errors import DaemonUnavailable
from kernova_client.kernel import Kernel
from kernova_client.protocol import apps, events
from kernova_client.thread import ThreadHandle


class Kernova(
    Orchestrating, Defining, Running, Providing, Automating, Remembering, Tooling, Messaging, Holding
):
    """One app's connection to a daemon. Its handlers are served for as long as it is open."""

    def __new__(cls, *args: object, **_settings: object) -> Self:
        if not (args and isinstance(args[0], Link)):
            raise TypeError(f"An app is not made directly. {HOW_TO_OPEN}")
        return super().__new__(cls)

    @classmethod
    def create(cls, **config: Unpack[KernovaConfig]) -> Opening[Self]:
        """Connect to a daemon, starting one if its data folder has none. Await this, or use `async with`."""
        return Opening(open_app(cls, config))

    def thread(self, thread_id: str, owner: str | None = None) -> ThreadHandle:
        return ThreadHandle(self, thread_id, owner)

    def get_kernel(self) -> Kernel:
        return Kernel(self)

    async def serve(
        self, *, shutdown_timeout_ms: int = 5000, heartbeat_interval_ms: int | None = None
    ) -> None:
        """Serve until SIGINT, SIGTERM or `close()`, then let running handlers finish, and close.

        Whatever the app had defined before its previous `serve()`, and no longer defines, is removed.
        Meanwhile `daemon.heartbeat` comes every `heartbeat_interval_ms`; by default, every 30 seconds.
        """
        if heartbeat_interval_ms is not None:
            wish = events.SetHeartbeat(interval_ms=heartbeat_interval_ms)
            await self._call(events.HEARTBEAT, wish)
            self._link.on_reconnect.append(lambda: self._link.tell(events.HEARTBEAT, wish))
        loop, stop = asyncio.get_running_loop(), asyncio.Event()
        on_main_thread = threading.current_thread() is threading.main_thread()
        before = {
            number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM) if on_main_thread
        }
        for number in before:
            loop.add_signal_handler(number, stop.set)
        self._on_close.append(stop.set)
        try:
            await self.ready()
            if self._link.welcome.role == "admin":
                await self._call(apps.DECLARE, apps.Declare(definitions=list(self._defined)))
            await stop.wait()
        except DaemonUnavailable:
            # A `close()` that comes while serving is still starting ends it like any other.
            if not self._closing:
                raise
        finally:
            for number, handler in before.items():
                loop.remove_signal_handler(number)
                signal.signal(number, handler)
        await self._close(shutdown_timeout_ms)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_error: object) -> None:
        await self.close()
