"""Connects to the Temporal server, and polls its task queues."""

import asyncio
import contextlib
import functools
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from temporalio import activity
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig
from temporalio.worker import Worker

from kernova_client.errors import ConfigError, EngineUnavailable, KernovaError
from kernovad.config.settings import EngineSettings
from kernovad.temporal.workflow import HEARTBEAT_S, MODEL_CALL, models_queue

_RPC_TIMEOUT_S = 10
_CLOSE_TIMEOUT_S = 5


async def connect(settings: EngineSettings, data_dir: Path) -> Client:
    key = settings.api_key.reveal().strip() if settings.api_key else None
    tls = _tls(settings, data_dir)
    try:
        async with asyncio.timeout(_RPC_TIMEOUT_S):
            client = await Client.connect(
                settings.address, namespace=settings.namespace, api_key=key, tls=tls, runtime=_runtime()
            )
    except (RuntimeError, TimeoutError) as error:
        # The SDK's message is a deeply nested Rust value. The operating system's error text is one field of it.
        said = re.search(r'message: "(.+?)"', str(error))
        raise _unreachable(settings, said[1] if said else str(error)) from None
    except ValueError as error:
        raise ConfigError(f"engine.address or engine.api_key cannot be used: {error}.") from None
    if problem := await check(client, settings):
        raise problem
    return client


async def check(client: Client, settings: EngineSettings) -> KernovaError | None:
    """Why this client cannot use its namespace, or None if it can."""
    try:
        await client.workflow_service.describe_namespace(
            DescribeNamespaceRequest(namespace=settings.namespace), timeout=timedelta(seconds=_RPC_TIMEOUT_S)
        )
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            return ConfigError(
                f"Temporal at {settings.address} has no namespace `{settings.namespace}`. "
                "Create it, or change engine.namespace."
            )
        if error.status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED):
            return ConfigError(f"Temporal at {settings.address} refuses this daemon. Check engine.api_key.")
        return _unreachable(settings, error.message)
    return None


async def lacks_workers(client: Client, home_queue: str) -> bool:
    """Whether Temporal reports that no Temporal worker has recently polled for model calls."""
    question = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=models_queue(home_queue)),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    try:
        queue = await client.workflow_service.describe_task_queue(
            question, timeout=timedelta(seconds=_RPC_TIMEOUT_S)
        )
    except RPCError:
        return False
    return not queue.pollers


def model_worker(
    client: Client, home_queue: str, slots: int, call: Callable[[str], Awaitable[None]], drain_ms: int = 0
) -> Worker:
    """A Temporal worker that redeems the tickets of model calls."""

    @activity.defn(name=MODEL_CALL)
    async def take(ticket_id: str) -> None:
        await with_heartbeat(call(ticket_id))

    return worker(
        client,
        models_queue(home_queue),
        activities=[take],
        max_concurrent_activities=slots,
        graceful_shutdown_timeout=timedelta(milliseconds=drain_ms),
    )


def worker(client: Client, queue: str, **options: Any) -> Worker:
    interval = timedelta(seconds=HEARTBEAT_S)
    return Worker(client, task_queue=queue, max_heartbeat_throttle_interval=interval, **options)


@contextlib.asynccontextmanager
async def polling(worker: Worker, drain_ms: int = 0) -> AsyncIterator[asyncio.Task[None]]:
    """Run a Temporal worker. The task ends early only if the server rejects it permanently."""
    task = asyncio.create_task(worker.run())
    task.add_done_callback(lambda _: task.cancelled() or task.exception())
    try:
        yield task
    finally:
        # Without a server, a Temporal worker cannot shut down cleanly. Its open activities time out.
        if not task.done():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_CLOSE_TIMEOUT_S + drain_ms / 1000):
                    await worker.shutdown()


async def with_heartbeat(work: Awaitable[None]) -> None:
    """Do an activity's work, and send Temporal heartbeats meanwhile."""

    async def beat() -> None:
        while True:
            await asyncio.sleep(HEARTBEAT_S)
            activity.heartbeat()

    beating = asyncio.create_task(beat())
    try:
        await work
    finally:
        beating.cancel()


@functools.cache
def _runtime() -> Runtime:
    """A quiet runtime. By default the SDK prints a warning for every retry of every call during an outage."""
    forwarding = LogForwardingConfig(logging.getLogger("temporalio"))
    errors = LoggingConfig(filter=TelemetryFilter("ERROR", "ERROR"), forwarding=forwarding)
    return Runtime(telemetry=TelemetryConfig(logging=errors))


def _tls(settings: EngineSettings, data_dir: Path) -> TLSConfig | bool:
    def read(key: str) -> bytes | None:
        name = getattr(settings, key)
        try:
            return (data_dir / Path(name).expanduser()).read_bytes() if name else None
        except OSError as error:
            raise ConfigError(f"Cannot read engine.{key}: {error}.") from None

    if bool(settings.tls_cert) != bool(settings.tls_key):
        raise ConfigError("Give both engine.tls_cert and engine.tls_key, or neither.")
    implied = bool(settings.api_key or settings.tls_ca or settings.tls_cert)
    if not (implied if settings.tls is None else settings.tls):
        return False
    return TLSConfig(
        server_root_ca_cert=read("tls_ca"), client_cert=read("tls_cert"), client_private_key=read("tls_key")
    )


def _unreachable(settings: EngineSettings, cause: str) -> EngineUnavailable:
    return EngineUnavailable(
        f"Cannot reach Temporal at {settings.address}: {cause or 'it does not answer'}. "
        "Start it, or check engine.address and engine.tls. Accepted work is kept, and waits for it."
    )
