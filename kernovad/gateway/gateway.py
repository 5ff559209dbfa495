"""The gateway's ports, each closed until something needs it, and the routes on them."""

import asyncio
import importlib
import ipaddress
import logging
import ssl
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from kernova_client.errors import ConfigError
from kernova_client.protocol.gateway import GatewayStatus
from kernovad.config.settings import GatewaySettings
from kernovad.gateway.route import Route
from kernovad.store import Reader

if TYPE_CHECKING:
    from kernovad.gateway.listener import Listener

DEFAULT_PORT = 4555

log = logging.getLogger(__name__)


class Gateway:
    def __init__(
        self,
        settings: GatewaySettings,
        data_dir: Path,
        db: Reader,
        make_routes: Callable[["Gateway"], dict[str, Route]],
    ) -> None:
        """`make_routes` is called before the shared port opens, since the routes' modules import aiohttp."""
        self._make_routes = make_routes
        self.settings = settings
        self.routes: dict[str, Route] = {}
        """By path, on the shared port. A path that ends in `/*` takes whatever is below it."""
        self._data_dir = data_dir
        self._db = db
        self._shared_port = DEFAULT_PORT if settings.port is None else settings.port
        self._listeners: dict[int | None, Listener] = {}
        self._opening = asyncio.Lock()

    @property
    def is_private(self) -> bool:
        """Whether only this machine can reach the gateway, as far as its settings tell."""
        try:
            is_loopback = ipaddress.ip_address(self.settings.host).is_loopback
        except ValueError:
            is_loopback = self.settings.host == "localhost"
        return is_loopback and self.settings.public_url is None

    def port_key(self, port: int | None) -> int | None:
        """None for the shared port, whether or not it is given by its number."""
        return None if port and port == self._shared_port else port

    async def open(self, port: int | None = None) -> "Listener":
        """The listener on a port, by default the shared one. It is opened if it is closed."""
        async with self._opening:
            port = self.port_key(port)
            if port not in self._listeners:
                await asyncio.to_thread(importlib.import_module, "kernovad.gateway.listener")
                from kernovad.gateway.listener import Listener

                if port is None:
                    self.routes |= self._make_routes(self)
                listener = Listener(self.routes if port is None else {}, self.settings, self._db)
                await listener.open(
                    self._shared_port if port is None else port,
                    await asyncio.to_thread(tls_context, self._data_dir, self.settings),
                )
                self._listeners[port] = listener
                log.info("Listening on %s", listener.url)
            return self._listeners[port]

    async def close_unused(self) -> None:
        """Close the ports, other than the shared one, that have no route left."""
        for port, listener in list(self._listeners.items()):
            if not listener.routes and port is not None:
                await self._listeners.pop(port).close()

    def close_revoked(self) -> None:
        """End the connections and requests whose token no longer exists."""
        for listener in self._listeners.values():
            listener.close_revoked()

    def status(self) -> GatewayStatus:
        shared = self._listeners.get(None)
        return GatewayStatus(
            url=shared.url if shared else None,
            routes=sorted(self.routes) if shared else [],
            connections=sum(listener.websockets for listener in self._listeners.values()),
        )

    async def close(self) -> None:
        while self._listeners:
            await self._listeners.popitem()[1].close()


def tls_context(data_dir: Path, settings: GatewaySettings) -> ssl.SSLContext | None:
    cert, key = (
        data_dir / Path(name).expanduser() if name else None for name in (settings.tls_cert, settings.tls_key)
    )
    if cert is None and key is None:
        return None
    if cert is None:
        raise ConfigError("`gateway.tls_key` is set without `gateway.tls_cert`. Set both.")
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        # With no password, OpenSSL would ask the terminal for that of an encrypted key.
        context.load_cert_chain(cert, key, password="")
    except OSError as error:
        raise ConfigError(
            f"Cannot load the TLS certificate {cert} with the key {key or cert}: {error.strerror}. "
            "Both must be PEM, saved as UTF-8, with no password."
        ) from None
    return context
