"""Opens one connection to a daemon, and starts the daemon first if that is needed and allowed."""

import asyncio
import contextlib
import os
import subprocess
from collections.abc import Callable
from typing import Any, Protocol

from kernova_client._runtime.launch import Launch, launch, launch_lock, release
from kernova_client._runtime.locate import Address, GatewayAddress, systemctl_for
from kernova_client._wire import LineProtocol, socket_address
from kernova_client.errors import AlreadyRunning, DaemonUnavailable

_CLOSE_TIMEOUT_S = 2.0


class Wire(Protocol):
    def send(self, line: bytes) -> None: ...

    def close(self) -> None: ...


class _Socket(LineProtocol):
    def __init__(self, on_message: Callable[[bytes], None], on_lost: Callable[[Wire], None]) -> None:
        super().__init__()
        self._on_message = on_message
        self._on_lost = on_lost

    def line_received(self, line: bytes) -> None:
        self._on_message(line)

    def connection_lost(self, exc: Exception | None) -> None:
        self._on_lost(self)


class Dialer:
    def __init__(self, address: Address | GatewayAddress, *, may_start: bool) -> None:
        self.address = address
        self.settings: dict[str, Any] = {}
        self.may_start = may_start and address.kind in ("folder", "ephemeral")
        self._private_daemon: subprocess.Popen[bytes] | None = None
        self._websocket: asyncio.Task[None] | None = None

    def variables(self) -> dict[str, str]:
        """This process's variables that may be settings, for a daemon on this machine to compare with its own."""
        if isinstance(self.address, GatewayAddress):
            return {}
        return {
            name: value.encode(errors="replace").decode()
            for name, value in os.environ.items()
            if (name.startswith("KERNOVA_") and name != "KERNOVA_TOKEN") or name == "LLM_PROVIDER"
        }

    async def dial(self, on_message: Callable[[bytes], None], on_lost: Callable[[Wire], None]) -> Wire:
        address = self.address
        if isinstance(address, GatewayAddress):
            from kernova_client._runtime.websocket import WebSocketWire, open_connection

            wire = WebSocketWire(await open_connection(address.url, address.token), on_message, on_lost)
            self._websocket = wire.task
            return wire

        def protocol() -> _Socket:
            return _Socket(on_message, on_lost)

        try:
            return await self._connect(address, protocol)
        except DaemonUnavailable:
            if not self.may_start:
                raise
        async with launch_lock(address.folder):
            with contextlib.suppress(DaemonUnavailable):
                return await self._connect(address, protocol)
            # A daemon that has locked the folder but does not answer is starting or stopping, so the caller retries.
            with contextlib.suppress(AlreadyRunning):
                await self._launch(str(address.folder))
            return await self._connect(address, protocol)

    async def close(self) -> None:
        if self._websocket:
            await asyncio.wait([self._websocket], timeout=_CLOSE_TIMEOUT_S)
            self._websocket.cancel()
        if self._private_daemon:
            await release(self._private_daemon)

    async def _launch(self, folder: str) -> None:
        if self.address.kind == "ephemeral":
            self._private_daemon = await launch(Launch(folder, self.settings, "ephemeral"))
        else:
            await launch(Launch(folder, self.settings, "auto"))

    async def _connect(self, local: Address, protocol: Callable[[], _Socket]) -> Wire:
        path = local.socket
        try:
            with socket_address(path) as address:
                _, wire = await asyncio.get_running_loop().create_unix_connection(protocol, address)
        except PermissionError:
            remedy = (
                "Join the group `kernova`, and log in again."
                if local.kind == "service"
                else "Run this as the daemon's user."
            )
            raise DaemonUnavailable(f"This user may not open {path}. {remedy}") from None
        except OSError as error:
            remedy = (
                f"`{systemctl_for(path)} status kernovad` says why."
                if local.kind == "service"
                else "Start one with `kernovad start`."
            )
            message = f"No daemon answers at {path}: {error.strerror or error}. {remedy}"
            raise DaemonUnavailable(message, passing=True) from None
        return wire
