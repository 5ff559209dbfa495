"""Decides which daemon a client connects to."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

from kernova_client._wire import SOCKET_NAME
from kernova_client.errors import ConfigError

DEFAULT_DATA_DIR = "kernova-data"
_UNIT = "kernovad.service"


@dataclass(frozen=True)
class Address:
    kind: Literal["folder", "ephemeral", "service", "socket"]
    """A daemon may be started only for the kinds `folder` and `ephemeral`."""
    socket: Path

    @property
    def folder(self) -> Path:
        return self.socket.parent


@dataclass(frozen=True)
class GatewayAddress:
    url: str
    token: str = field(repr=False)
    kind: Literal["gateway"] = "gateway"


def locate(
    *,
    url: str | None = None,
    token: str | None = None,
    data_dir: str | os.PathLike[str] | None = None,
    has_settings: bool = False,
) -> Address | GatewayAddress:
    if url and data_dir:
        raise ConfigError("Give either `url` or `data_dir`, and not both.")
    if not url and not data_dir:
        url, data_dir = os.environ.get("KERNOVA_URL"), os.environ.get("KERNOVA_DATA_DIR")
    if url and url.startswith(("ws://", "wss://")):
        return _gateway(url, token or os.environ.get("KERNOVA_TOKEN", ""))
    if token:
        raise ConfigError(
            "`token` needs a ws:// or wss:// `url`. The Unix socket grants everything without one."
        )
    if url:
        if not url.startswith("unix://"):
            raise ConfigError(
                f"`{url}` is not a daemon's address. Write it as unix:///path/to/{SOCKET_NAME}, "
                "ws://host:port or wss://host:port."
            )
        return Address("socket", Path(url.removeprefix("unix://")))

    folder = Path(data_dir or DEFAULT_DATA_DIR).expanduser().resolve()
    may_be_any = not data_dir and not folder.exists() and not has_settings
    for service_folder, socket in installed_services():
        if may_be_any or folder == service_folder:
            return Address("service", socket)
    return Address("folder", folder / SOCKET_NAME)


def systemctl_for(socket: Path) -> str:
    """The command that controls the service with this socket."""
    return "sudo systemctl" if socket.parent == Path("/run/kernova") else "systemctl --user"


def _gateway(url: str, token: str) -> GatewayAddress:
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ConfigError(
            f"{url} needs a token: pass `token`, or set KERNOVA_TOKEN. `kernovad token create` makes one."
        )
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise ConfigError(f"`{url}` is not a daemon's address: {error}.") from None
    return GatewayAddress(parts._replace(path=parts.path.rstrip("/") or "/rpc").geturl(), token)


def installed_services() -> list[tuple[Path, Path]]:
    """The data folder and the socket of the user's service, then of the system's."""

    def folder(variable: str, default: str) -> Path:
        return Path(os.path.expanduser(os.environ.get(variable) or default))  # noqa: PTH111

    units = [
        (
            folder("XDG_CONFIG_HOME", "~/.config") / "systemd" / "user",
            folder("XDG_STATE_HOME", "~/.local/state"),
            folder("XDG_RUNTIME_DIR", f"/run/user/{os.getuid()}"),
        ),
        (Path("/etc/systemd/system"), Path("/var/lib"), Path("/run")),
    ]
    return [
        (state / "kernova", runtime / "kernova" / SOCKET_NAME)
        for unit_folder, state, runtime in units
        if os.access(unit_folder / _UNIT, os.F_OK)
    ]
