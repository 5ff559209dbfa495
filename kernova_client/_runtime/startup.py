"""An app's start and stop: from the arguments of `Kernova.create` to a connection, and the stop signals."""

import asyncio
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Callable, Coroutine, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

import msgspec

from kernova_client._runtime.connection import Connection
from kernova_client._runtime.dial import Dialer
from kernova_client._runtime.locate import Address, GatewayAddress, locate
from kernova_client._wire import SOCKET_NAME
from kernova_client.errors import ConfigError
from kernova_client.options import KernovaConfig
from kernova_client.protocol.base import DEFAULT


class _Closable(Protocol):
    async def close(self) -> None: ...


App = TypeVar("App", bound=_Closable)

HOW_TO_OPEN = "Write `app = await Kernova.create()`, or `async with Kernova.create() as app`."


class Opening(Coroutine[Any, Any, App], Generic[App]):
    """Await it for an app, or use it in `async with` for one that is closed at the end."""

    def __init__(self, opening: Coroutine[Any, Any, App]) -> None:
        self._opening = opening

    def __await__(self) -> Generator[Any, None, App]:
        return self._opening.__await__()

    def send(self, value: Any) -> Any:
        return self._opening.send(value)

    def throw(self, *error: Any) -> Any:
        return self._opening.throw(*error)

    def close(self) -> None:
        self._opening.close()

    async def __aenter__(self) -> App:
        self._app = await self._opening
        return self._app

    async def __aexit__(self, *_error: object) -> None:
        await self._app.close()

    # Hidden from type checkers, so that they still catch these mistakes.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            raise AttributeError(f"This app is not open yet, so it has no `{name}`. {HOW_TO_OPEN}")

        def __enter__(self):
            self.close()
            raise TypeError(f"Kernova is asynchronous. {HOW_TO_OPEN}")

        def __exit__(self, *_error):
            pass


def connection_for(config: KernovaConfig, *, may_start: bool) -> tuple[Connection, dict[str, Any]]:
    """A connection that is not yet open, and the rest of the arguments, which are the daemon's settings."""
    given: dict[str, Any] = {key: value for key, value in config.items() if value is not None}
    name = given.pop("name", None) or _main_module()
    url, data_dir, ephemeral = (
        given.pop("url", None),
        given.pop("data_dir", None),
        given.pop("ephemeral", False),
    )
    reconnect_timeout_ms = given.pop("reconnect_timeout_ms", 60_000)
    token = given.pop("token", None)
    address: Address | GatewayAddress
    if ephemeral:
        import tempfile

        address = Address("ephemeral", Path(tempfile.mkdtemp(prefix="kernova-")) / SOCKET_NAME)
    else:
        address = locate(url=url, token=token, data_dir=data_dir, has_settings=bool(given))

    return Connection(Dialer(address, may_start=may_start), name, reconnect_timeout_ms), given


def _main_module() -> str:
    file = getattr(sys.modules.get("__main__"), "__file__", None)
    return str(Path(file).resolve()) if file else DEFAULT


def plain_settings(settings: dict[str, Any]) -> dict[str, Any]:
    try:
        plain: dict[str, Any] = msgspec.to_builtins(settings, enc_hook=lambda path: os.path.abspath(path))  # noqa: PTH100
    except TypeError as error:
        raise ConfigError(f"A setting is not plain data: {error}.") from None
    return plain


@contextlib.contextmanager
def on_stop_signal(stop: Callable[[], object]) -> Iterator[None]:
    """Call `stop` on SIGINT or SIGTERM, and afterwards put the program's own handlers back."""
    loop = asyncio.get_running_loop()
    numbers = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
    before = {number: signal.getsignal(number) for number in numbers}
    for number in numbers:
        loop.add_signal_handler(number, stop)
    try:
        yield
    finally:
        for number, handler in before.items():
            loop.remove_signal_handler(number)
            signal.signal(number, handler)
