"""A Temporal worker's Unix socket, which relays each local client to the home daemon.

The relay keeps no state. A client that loses it reconnects, and the home daemon asks it again for its results.
"""

import asyncio
import contextlib
import socket
from collections.abc import AsyncIterator
from pathlib import Path

from websockets.asyncio.client import ClientConnection
from websockets.exceptions import ConnectionClosed

from kernova_client._runtime.locate import GatewayAddress
from kernova_client._runtime.websocket import open_connection
from kernova_client._wire import socket_address
from kernova_client.errors import AlreadyRunning, KernovaError, StorageError

# The home daemon applies its own limit. This one only bounds the relay's buffer.
_MAX_LINE_BYTES = 2**28


@contextlib.asynccontextmanager
async def relaying(path: Path, home: GatewayAddress) -> AsyncIterator[None]:
    clients: set[asyncio.Task[None]] = set()

    def accept(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        client = asyncio.create_task(_relay(reader, writer, home))
        clients.add(client)
        client.add_done_callback(clients.discard)

    server = await asyncio.start_unix_server(accept, sock=_bind(path), limit=_MAX_LINE_BYTES)
    try:
        yield
    finally:
        server.close()
        path.unlink(missing_ok=True)
        for client in clients:
            client.cancel()
        await asyncio.gather(*clients, return_exceptions=True)


def _bind(path: Path) -> socket.socket:
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with socket_address(path) as address:
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(address) == 0:
                    raise AlreadyRunning(f"{path} is in use. Give this worker another --socket.")
            if path.is_socket():
                path.unlink()
            listener = socket.socket(socket.AF_UNIX)
            listener.bind(address)
        path.chmod(0o600)
    except OSError as error:
        raise StorageError(f"Cannot listen at {path}: {error.strerror}.") from None
    return listener


async def _relay(reader: asyncio.StreamReader, writer: asyncio.StreamWriter, home: GatewayAddress) -> None:
    with contextlib.closing(writer), contextlib.suppress(KernovaError):
        async with await open_connection(home.url, home.token) as connection:
            directions = [
                asyncio.create_task(_client_to_home(reader, connection)),
                asyncio.create_task(_home_to_client(connection, writer)),
            ]
            try:
                await asyncio.wait(directions, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for direction in directions:
                    direction.cancel()


async def _client_to_home(client: asyncio.StreamReader, home: ClientConnection) -> None:
    with contextlib.suppress(ConnectionClosed, ConnectionError, ValueError):
        async for line in client:
            if line.strip():
                await home.send(line)


async def _home_to_client(home: ClientConnection, client: asyncio.StreamWriter) -> None:
    with contextlib.suppress(ConnectionClosed, ConnectionError):
        while not client.is_closing():
            client.write(await home.recv(decode=False) + b"\n")
            await client.drain()
