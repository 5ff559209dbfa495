"""Starts a daemon's parts in order, serves, and stops them."""

import asyncio
import contextlib
import logging
import os
import socket
from collections.abc import Callable, Coroutine, Mapping, Sequence
from pathlib import Path
from typing import Any

from kernova_client._wire import SOCKET_NAME
from kernova_client.errors import KernovaError, StorageError
from kernova_client.protocol.daemon import STOPPING, Status, Stopping
from kernovad import __version__, clock
from kernovad.api.clock import ClockApi
from kernovad.api.daemon import Controls, DaemonApi
from kernovad.approvals.table import pending_count
from kernovad.config import Settings
from kernovad.daemon import lock, private_files
from kernovad.daemon.shared_variables import SharedVariables
from kernovad.daemon.standby import Standby
from kernovad.daemon.wiring.assembly import assemble
from kernovad.daemon.wiring.core import Core, Features
from kernovad.daemon.wiring.routes import session_factory
from kernovad.engine import backend, runs
from kernovad.project.supervisors import Supervisors
from kernovad.server import UnixServer
from kernovad.store import Store

DATABASE_NAME = "kernova.db"

log = logging.getLogger(__name__)

# How long an auto-started daemon waits for another client, and for its first.
_LINGER_S = 2.0
_FIRST_CLIENT_S = 10.0


class Daemon:
    core: Core
    features: Features
    supervisors: Supervisors

    def __init__(
        self,
        data_dir: Path,
        settings: Settings,
        environ: Mapping[str, str],
        *,
        auto_started: bool = False,
        durable: bool = True,
        supervisors: Supervisors | None = None,
        proven: Settings | None = None,
        on_open: Callable[[str | None], object] = lambda _model: None,
    ) -> None:
        """`supervisors` are given, and closed, by a process that keeps them for its next daemon.

        `proven` are the settings that it last served with. `on_open` is given the default model, before any work.
        """
        self._is_engine_proven = proven is not None and proven.engine == settings.engine
        self._on_open = on_open
        self._standby = Standby() if auto_started and proven is None else None
        self._given_supervisors = supervisors
        self._data_dir = data_dir
        self._settings = settings
        self._environ = environ
        self._auto_started = auto_started
        self._durable = durable
        self._started_at = clock.now()
        self._stopping = asyncio.Event()
        self._is_ready = False
        self._on_purpose = False
        self._drain_ms = settings.engine.shutdown_timeout_ms
        self._idle: asyncio.TimerHandle | None = None
        self._fault: BaseException | None = None

    def stop(self, drain_ms: int | None = None) -> None:
        """Begin to shut down. No client will start this daemon again."""
        self._on_purpose = True
        if drain_ms is not None:
            self._drain_ms = drain_ms
        self._stopping.set()

    async def run(self, on_ready: Callable[[], object]) -> None:
        with lock.hold(self._data_dir):
            await self.serve(on_ready)

    async def serve(self, on_ready: Callable[[], object], passed: Sequence[socket.socket] = ()) -> None:
        """As `run`, for a caller that holds the folder's lock, and may have sockets that systemd passed."""
        async with contextlib.AsyncExitStack() as stack:
            private_files.create_database(self._data_dir)
            private_files.make_private(self._data_dir)
            store = Store(self._data_dir / DATABASE_NAME, durable=self._durable)
            stack.push_async_callback(store.close)
            supervisors = self.supervisors = self._given_supervisors or await stack.enter_async_context(
                contextlib.aclosing(Supervisors(self._data_dir, self._environ))
            )
            self.core, self.features = assemble(
                self._data_dir, self._settings, self._environ, store, supervisors
            )
            core, features = self.core, self.features
            server = self._unix_server()
            for closer in features.closers:
                stack.push_async_callback(closer)
            stack.callback(server.close)
            stack.push_async_callback(core.engine.close)

            # An outage must not turn a reload into an exit.
            for probe in () if self._is_engine_proven else features.probes:
                await probe()
            await core.engine.recover()
            for opener in features.openers:
                await opener()
            self._on_open(self._default_model())
            await server.listen(passed)
            if self._standby:
                self._become_ready(on_ready)
                await self._unless_stopping(self._standby.wanted.wait())
            services: list[asyncio.Task[None]] = []
            if not self._stopping.is_set():
                stack.push_async_callback(_cancel, [self._start(core.engine.serve())])
                services = [self._start(service()) for service in features.services]
                await self._unless_stopping(supervisors.settled())
            if self._standby:
                self._standby.working.set()
            else:
                self._become_ready(on_ready)

            await self._stopping.wait()
            # Clients that are connected stay so, because the runs that are draining need their handlers.
            server.stop_listening()
            for peer in core.peers.connected:
                if peer.greeted:
                    peer.notify(STOPPING, Stopping(self._on_purpose))
            await _cancel(services)
            await core.engine.drain(0 if store.fault or self._fault else self._drain_ms)
            # The replies to runs that have just ended are on their way out.
            await asyncio.sleep(0.01)
        log.info("Stopped")
        if self._fault:
            raise self._fault

    def _become_ready(self, on_ready: Callable[[], object]) -> None:
        self._is_ready = True
        self._count_clients(_FIRST_CLIENT_S)
        log.info("Serving %s as process %d", self._data_dir, os.getpid())
        on_ready()

    def _default_model(self) -> str | None:
        with contextlib.suppress(KernovaError):
            return self.core.models.choose()
        return None

    def _unix_server(self) -> UnixServer:
        core, features = self.core, self.features
        controls = Controls(
            self._auto_started, backend.database_id(core.store.reader), self._status, self._dormant, self.stop
        )
        features.gates.append(SharedVariables(self._settings, self._environ).admit)
        if self._standby:
            features.gates.append(self._standby.admit)
        features.apis.append(DaemonApi(self._settings, core.peers, core.invoker, controls))
        features.apis.append(ClockApi(core.store, core.engine, is_ephemeral=not self._durable))
        core.peers.on_count_changed.append(lambda: self._count_clients(_LINGER_S))
        return UnixServer(
            self._data_dir / SOCKET_NAME, session_factory(core, features), self._settings.limits.message_bytes
        )

    def _dormant(self) -> list[str]:
        return [text for describe in self.features.dormant if (text := describe())]

    def _start(self, service: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """A daemon that lost a background task would look healthy and do nothing, so it stops instead."""

        def ended(task: asyncio.Task[None]) -> None:
            # With a damaged database it stays up, to tell each caller so.
            if not task.cancelled() and task.exception() and not self.core.store.fault:
                self._fault = task.exception()
                self._stopping.set()

        task = asyncio.create_task(service)
        task.add_done_callback(ended)
        return task

    async def _unless_stopping(self, waiting: Coroutine[Any, Any, Any]) -> None:
        tasks = [asyncio.create_task(waiting), asyncio.create_task(self._stopping.wait())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await _cancel(tasks)

    def _count_clients(self, timeout_s: float) -> None:
        if self._idle:
            self._idle.cancel()
        if self._auto_started and self._is_ready and not self.core.peers.external_clients:
            self._idle = asyncio.get_running_loop().call_later(timeout_s, self._stopping.set)

    async def _status(self) -> Status:
        core = self.core
        counts: dict[str, int] = {}
        approvals = 0
        with contextlib.suppress(StorageError):
            counts, approvals = await core.store.read(
                lambda db: (runs.unfinished_counts(db), pending_count(db))
            )
        problems = self.features.problems()
        return Status(
            version=__version__,
            pid=os.getpid(),
            data_dir=str(self._data_dir),
            started_at=clock.moment(self._started_at),
            uptime_ms=clock.now() - self._started_at,
            auto_started=self._auto_started,
            healthy=not problems,
            problems=[str(problem) for problem in problems],
            problem_details=problems,
            clients=len(core.peers.connected),
            model=self._default_model(),
            runs=counts,
            pending_approvals=approvals,
            components={}
            if core.store.fault
            else {name: report() for name, report in self.features.components.items()},
        )


async def _cancel(tasks: Sequence[asyncio.Task[Any]]) -> None:
    for task in tasks:
        task.cancel()
    await asyncio.gather(*tasks, return_exceptions=True)
