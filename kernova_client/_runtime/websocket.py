"""A connection to a daemon's gateway. Only a `ws://` or `wss://` address loads this module."""

import asyncio
import contextlib
import contextvars
import ssl
from collections.abc import Callable

import msgspec
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from kernova_client.errors import ConfigError, DaemonUnavailable, KernovaError, error_for


class WebSocketWire:
    def __init__(
        self,
        connection: ClientConnection,
        on_message: Callable[[bytes], None],
        on_lost: Callable[["WebSocketWire"], None],
    ) -> None:
        self._connection = connection
        self._outgoing = asyncio.Queue[bytes | None]()
        self.task = asyncio.create_task(self._pump(on_message), context=contextvars.Context())
        self.task.add_done_callback(lambda _: on_lost(self))

    def send(self, line: bytes) -> None:
        self._outgoing.put_nowait(line)

    def close(self) -> None:
        self._outgoing.put_nowait(None)

    async def _pump(self, on_message: Callable[[bytes], None]) -> None:
        writer = asyncio.create_task(self._write())
        try:
            with contextlib.suppress(ConnectionClosed):
                while True:
                    on_message(await self._connection.recv(decode=False))
        finally:
            writer.cancel()
            self._connection.transport.abort()

    async def _write(self) -> None:
        with contextlib.suppress(ConnectionClosed):
            while (line := await self._outgoing.get()) is not None:
                await self._connection.send(line, text=True)
            await self._connection.close()


async def open_connection(url: str, token: str) -> ClientConnection:
    try:
        return await connect(
            url,
            additional_headers={"Authorization": f"Bearer {token}"},
            max_size=None,
            compression=None,
            proxy=None,
            close_timeout=1,
        )
    except InvalidStatus as refusal:
        raise _refused(url, refusal.response.status_code, bytes(refusal.response.body)) from None
    except ssl.SSLCertVerificationError as error:
        raise ConfigError(
            f"The certificate of {url} is not trusted: {error.verify_message}. "
            "Name a private authority's certificate in SSL_CERT_FILE."
        ) from None
    except (InvalidURI, ValueError) as error:
        raise ConfigError(f"`{url}` is not a daemon's address: {error}.") from None
    except (OSError, WebSocketException) as error:
        raise DaemonUnavailable(
            f"No daemon answers at {url}: {error}. Start one with `kernovad start --port`.", passing=True
        ) from None


def _refused(url: str, status: int, body: bytes) -> KernovaError:
    with contextlib.suppress(msgspec.DecodeError, KeyError):
        error = msgspec.json.decode(body, type=dict[str, dict[str, str]])["error"]
        return error_for(error["code"], error["message"])
    # This status comes from a proxy in front of the gateway, whose daemon may be restarting.
    return DaemonUnavailable(f"No daemon answers at {url}: the server replied {status}.", passing=True)
