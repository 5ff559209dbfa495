"""`kernovad worker`: a Temporal worker. It stores nothing, makes a home daemon's model calls, and relays clients."""

import asyncio
import contextlib
import logging
import platform
import signal
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import structs
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from kernova_client._runtime.locate import GatewayAddress
from kernova_client._runtime.websocket import open_connection
from kernova_client._wire import encode, failure_of
from kernova_client.errors import (
    ConfigError,
    DaemonUnavailable,
    InternalError,
    KernovaError,
    ModelAuthError,
    ModelNotConfigured,
    NotFound,
)
from kernovad import __version__
from kernovad.config import Settings
from kernovad.models.endpoints import Endpoints
from kernovad.models.local.server import LocalServer
from kernovad.models.transports import Transports
from kernovad.temporal import connection, frames
from kernovad.temporal.relay import relaying

log = logging.getLogger(__name__)

_RECONNECT_S = 1


class Worker:
    def __init__(self, home: GatewayAddress, settings: Settings, environ: Mapping[str, str]) -> None:
        self._home = home
        self._settings = settings.engine
        self._endpoints = Endpoints(settings, environ)
        self._transports = Transports(settings.models, LocalServer(settings.models.local, environ, print))
        self._stopping = asyncio.Event()
        self._fault: KernovaError | None = None

    async def serve(self, data_dir: Path, socket: Path) -> None:
        """Run until SIGTERM or SIGINT, or until the home daemon or Temporal rejects this process."""
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, self._stopping.set)
        slots, drain_ms = self._settings.model_slots, self._settings.shutdown_timeout_ms
        home, queue = await self._register()
        async with contextlib.AsyncExitStack() as stack:
            stack.callback(asyncio.create_task(self._stay_connected(home, queue)).cancel)
            stack.push_async_callback(self._transports.close)
            await stack.enter_async_context(relaying(socket, self._home))
            if slots:
                client = await connection.connect(self._settings, data_dir)
                worker = connection.model_worker(client, queue, slots, self._take, drain_ms)
                poll = await stack.enter_async_context(connection.polling(worker, drain_ms))
                poll.add_done_callback(self._polling_ended)
            else:
                log.warning(
                    "This worker makes no model calls, since engine.model_slots is 0. Give it --slots."
                )
            log.info(
                "Working for %s with %d slots. Clients attach at unix://%s", self._home.url, slots, socket
            )
            await self._stopping.wait()
        if self._fault:
            raise self._fault

    async def _stay_connected(self, home: ClientConnection, queue: str) -> None:
        """Stay connected to the home daemon. After a restart, it may no longer be compatible with this process."""
        while True:
            async with home:
                await home.wait_closed()
            await asyncio.sleep(_RECONNECT_S)
            try:
                home, its_queue = await self._register()
            except DaemonUnavailable:
                continue
            except KernovaError as error:
                return self._fail(error)
            if its_queue != queue:
                await home.close()
                return self._fail(
                    ConfigError("The home daemon now serves another data folder. Start this worker again.")
                )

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
        return home, welcome.queue

    async def _open(self, ticket_id: str) -> ClientConnection:
        url = f"{self._home.url.removesuffix('/rpc')}{frames.PATH}/{ticket_id}".removesuffix("/")
        query = f"version={__version__}&slots={self._settings.model_slots}"
        return await open_connection(f"{url}?{query}", self._home.token)

    async def _take(self, ticket_id: str) -> None:
        try:
            home = await self._open(ticket_id)
        except KernovaError as error:
            if not isinstance(error, DaemonUnavailable):
                self._fail(error)
            raise ApplicationError(
                "A worker cannot reach the home daemon.", category=ApplicationErrorCategory.BENIGN
            ) from None
        # The home daemon closes the connection if the ticket is void, or the call's run is cancelled.
        with contextlib.suppress(ConnectionClosed):
            async with home:
                order = msgspec.json.decode(await home.recv(), type=frames.ModelCallRequest)
                reports = asyncio.Queue[bytes]()
                tasks = [
                    asyncio.create_task(self._call_model(order, reports)),
                    asyncio.create_task(_forward(reports, home)),
                ]
                try:
                    await home.wait_closed()
                finally:
                    for task in tasks:
                        task.cancel()

    async def _call_model(self, order: frames.ModelCallRequest, reports: asyncio.Queue[bytes]) -> None:
        """Make the model call. Reports are encoded here, so that one that cannot be encoded fails the call."""

        def write(text: str) -> None:
            reports.put_nowait(encode(frames.Text(text)))

        def reason(text: str) -> None:
            reports.put_nowait(encode(frames.Reasoning(text)))

        request = structs.replace(order.request, on_reasoning=reason if order.wants_reasoning else None)
        try:
            endpoint = self._endpoints.endpoint(request.model.partition("/")[0])
            completion = await self._transports.remote(endpoint, request, write if order.wants_text else None)
            reports.put_nowait(encode(frames.Completed(completion)))
        except Exception as error:
            reports.put_nowait(encode(frames.Failed(failure_of(_reportable_error(error)))))

    def _polling_ended(self, poll: asyncio.Task[None]) -> None:
        if not poll.cancelled() and (error := poll.exception()):
            self._fail(ConfigError(f"Temporal turned this worker away: {error.__cause__ or error}"))

    def _fail(self, error: KernovaError) -> None:
        self._fault = error
        self._stopping.set()


async def _forward(reports: asyncio.Queue[bytes], home: ClientConnection) -> None:
    with contextlib.suppress(ConnectionClosed):
        while True:
            await home.send(await reports.get())


def _reportable_error(error: Exception) -> KernovaError:
    if isinstance(error, ModelAuthError | ModelNotConfigured):
        return type(error)(f"On the worker {platform.node()}: {error.message}", **error.data)
    if isinstance(error, KernovaError):
        return error
    log.error("A model call met an unexpected error", exc_info=error)
    return InternalError(f"The worker {platform.node()} met an unexpected error. Its log has the details.")
