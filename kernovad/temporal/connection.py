"""Connects to the Temporal server, and polls its task queues."""

import asyncio
import contextlib
import functools
import logging
import re
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from datetime import timedelta
from pathlib import Path

from temporalio import activity
from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeNamespaceRequest, DescribeTaskQueueRequest
from temporalio.client import Client
from temporalio.common import RawValue
from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig, TelemetryFilter
from temporalio.service import RPCError, RPCStatusCode, TLSConfig
from temporalio.worker import Worker

from kernova_client.errors import ConfigError, EngineUnavailable
from kernovad.config.settings import EngineSettings

RPC_TIMEOUT = timedelta(seconds=10)
HEARTBEAT_S = 2
_CLOSE_TIMEOUT_S = 5


async def connect(settings: EngineSettings, data_dir: Path) -> Client:
    key = settings.api_key.reveal().strip() if settings.api_key else None
    tls = _tls(settings, data_dir)
    try:
        async with asyncio.timeout(RPC_TIMEOUT.total_seconds()):
            client = await Client.connect(
                settings.address, namespace=settings.namespace, api_key=key, tls=tls, runtime=_runtime()
            )
    except (RuntimeError, TimeoutError) as error:
        # The SDK's message is a deeply nested Rust value. The operating system's error text is one field of it.
        match = re.search(r'message: "(.+?)"', str(error))
        raise _unreachable(settings, match[1] if match else str(error)) from None
    except ValueError as error:
        raise ConfigError(f"engine.address or engine.api_key cannot be used: {error}.") from None
    await check(client, settings)
    return client


async def check(client: Client, settings: EngineSettings) -> None:
    """Raise if this client cannot use its namespace."""
    try:
        namespace = await client.workflow_service.describe_namespace(
            DescribeNamespaceRequest(namespace=settings.namespace), timeout=RPC_TIMEOUT
        )
    except RPCError as error:
        if error.status == RPCStatusCode.NOT_FOUND:
            raise ConfigError(
                f"Temporal at {settings.address} has no namespace `{settings.namespace}`. "
                "Create it, or change engine.namespace."
            ) from None
        if error.status in (RPCStatusCode.UNAUTHENTICATED, RPCStatusCode.PERMISSION_DENIED):
            raise ConfigError(
                f"Temporal at {settings.address} refuses this daemon. Check engine.api_key."
            ) from None
        raise _unreachable(settings, error.message) from None
    if not namespace.namespace_info.capabilities.standalone_activities:
        raise ConfigError(
            f"Temporal at {settings.address} has no standalone activities. Upgrade it to 1.32, "
            "or on 1.31 set `activity.enableStandalone` to true in its dynamic configuration."
        )


async def lacks_workers(client: Client, queue: str) -> bool:
    """Whether Temporal reports that no Temporal worker has recently polled this task queue."""
    question = DescribeTaskQueueRequest(
        namespace=client.namespace,
        task_queue=TaskQueue(name=queue),
        task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_ACTIVITY,
    )
    try:
        described = await client.workflow_service.describe_task_queue(question, timeout=RPC_TIMEOUT)
    except RPCError:
        return False
    return not described.pollers


@contextlib.asynccontextmanager
async def polling(
    client: Client, queue: str, slots: int, take: Callable[[str], Awaitable[None]], drain_ms: int
) -> AsyncIterator[asyncio.Task[None]]:
    """Call `take` with the id of each activity of a task queue. The task ends early only if the server rejects it."""

    @activity.defn(dynamic=True)
    async def any_activity(_arguments: Sequence[RawValue]) -> None:
        beating = asyncio.create_task(_send_heartbeats())
        try:
            await take(activity.info().activity_id)
        finally:
            beating.cancel()

    worker = Worker(
        client,
        task_queue=queue,
        activities=[any_activity],
        max_concurrent_activities=slots,
        max_heartbeat_throttle_interval=timedelta(seconds=HEARTBEAT_S),
        graceful_shutdown_timeout=timedelta(milliseconds=drain_ms),
    )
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


async def _send_heartbeats() -> None:
    while True:
        await asyncio.sleep(HEARTBEAT_S)
        activity.heartbeat()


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
        "Start it, or check engine.address and engine.tls. Accepted work is kept, and what needs a worker waits for it."
    )
