"""`kernovad worker`: a Temporal worker. It stores nothing, does a home daemon's jobs, and relays clients."""

import asyncio
import contextlib
import logging
import signal
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
from temporalio.client import Client
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from kernova_client._runtime.locate import GatewayAddress
from kernova_client._runtime.websocket import open_connection
from kernova_client._wire import encode
from kernova_client.errors import (
    ConfigError,
    DaemonUnavailable,
    KernovaError,
    NotFound,
)
from kernovad import __version__
from kernovad.config import Settings
from kernovad.temporal import connection, frames
from kernovad.temporal.activities import Activities
from kernovad.temporal.relay import relaying

log = logging.getLogger(__name__)

_RECONNECT_S = 1


class Worker:
    def __init__(self, home: GatewayAddress, settings: Settings, environ: Mapping[str, str]) -> None:
        self._home = home
        self._settings = settings.engine
        self._activities = Activities(settings, environ)
        self._prefix = ""
        self._leaving = asyncio.Event()
        """Ends the polling of the task queues that begin with the present prefix."""
        self._stopping = asyncio.Event()
        self._fault: KernovaError | None = None

    async def serve(self, data_dir: Path, socket: Path) -> None:
        """Run until SIGTERM or SIGINT, or until the home daemon or Temporal rejects this process."""
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stop)
        slots = self._settings.model_slots
        home, self._prefix = await self._register()
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(asyncio.create_task(self._stay_connected(home)).cancel)
            stack.push_async_callback(self._activities.close)
            await stack.enter_async_context(relaying(socket, self._home))
            if slots:
                client = await connection.connect(self._settings, data_dir)
                polls = await stack.enter_async_context(asyncio.TaskGroup())
                polls.create_task(self._poll(client, frames.models_queue, slots))
                polls.create_task(self._poll(client, frames.compute_queue, frames.COMPUTE_SLOTS))
            else:
                log.warning("This worker takes no jobs, since engine.model_slots is 0. Give it --slots.")
            log.info(
                "Working for %s with %d slots. Clients attach at unix://%s", self._home.url, slots, socket
            )
            await self._stopping.wait()
        if self._fault:
            raise self._fault

    async def _poll(self, client: Client, queue_name: Callable[[str], str], slots: int) -> None:
        drain_ms = self._settings.shutdown_timeout_ms
        while not self._stopping.is_set():
            queue, leaving = queue_name(self._prefix), self._leaving
            async with connection.polling(client, queue, slots, self._take, drain_ms) as poll:
                poll.add_done_callback(self._polling_ended)
                await leaving.wait()

    async def _stay_connected(self, home: ClientConnection) -> None:
        """Stay connected to the home daemon. After a restart, it may no longer be compatible with this process."""
        while True:
            async with home:
                await home.wait_closed()
            await asyncio.sleep(_RECONNECT_S)
            try:
                home, prefix = await self._register()
            except DaemonUnavailable:
                continue
            except KernovaError as error:
                return self._fail(error)
            if prefix != self._prefix:
                log.info("The home daemon now serves another data folder, whose jobs this worker takes")
                self._leaving.set()
                self._prefix, self._leaving = prefix, asyncio.Event()

    async def _register(self) -> tuple[ClientConnection, str]:
        try:
            home = await self._open("")
            welcome = msgspec.json.decode(await home.recv(), type=frames.Welcome)
        except ConnectionClosed:
            raise DaemonUnavailable(f"The daemon at {self._home.url} hung up. Try again.") from None
        except NotFound:
            raise ConfigError(
                f"The daemon at {self._home.url} takes no workers. Set its engine.backend to `temporal`."
            ) from None
        if welcome.namespace != self._settings.namespace:
            await home.close()
            raise ConfigError(f"Set engine.namespace to `{welcome.namespace}`, as it is on the home daemon.")
        return home, welcome.queue_prefix

    async def _open(self, job_id: str) -> ClientConnection:
        url = f"{self._home.url.removesuffix('/rpc')}{frames.PATH}/{job_id}".removesuffix("/")
        query = f"version={__version__}&slots={self._settings.model_slots}"
        return await open_connection(f"{url}?{query}", self._home.token)

    async def _take(self, job_id: str) -> None:
        try:
            home = await self._open(job_id)
        except KernovaError as error:
            if not isinstance(error, DaemonUnavailable):
                self._fail(error)
            raise ApplicationError(
                "A worker cannot reach the home daemon.", category=ApplicationErrorCategory.BENIGN
            ) from None
        # The home daemon closes the connection if the job is gone, has ended, or is cancelled.
        with contextlib.suppress(ConnectionClosed):
            async with home:
                request = frames.decode_request(await home.recv())
                reports = asyncio.Queue[bytes]()
                tasks = [
                    asyncio.create_task(
                        self._activities.perform(request, lambda report: reports.put_nowait(encode(report)))
                    ),
                    asyncio.create_task(_forward(reports, home)),
                ]
                try:
                    await home.wait_closed()
                finally:
                    for task in tasks:
                        task.cancel()

    def _polling_ended(self, poll: asyncio.Task[None]) -> None:
        if not poll.cancelled() and (error := poll.exception()):
            self._fail(ConfigError(f"Temporal turned this worker away: {error.__cause__ or error}"))

    def _fail(self, error: KernovaError) -> None:
        self._fault = error
        self._stop()

    def _stop(self) -> None:
        self._stopping.set()
        self._leaving.set()


async def _forward(reports: asyncio.Queue[bytes], home: ClientConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        while True:
            await home.send(await reports.get())
