"""Which daemon a client uses."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from kernova_client._wire import SOCKET_NAME
from kernova_client.errors import ConfigError

DEFAULT_DATA_DIR = "kernova-data"
_UNIT = "kernovad.service"


@dataclass(frozen=True)
class Address:
    kind: Literal["folder", "ephemeral", "service", "socket"]
    """Only in a `folder`, or for an `ephemeral` client, may a daemon be started."""
    socket: Path

    @property
    def folder(self) -> Path:
        return self.socket.parent


def locate(
    *, url: str | None = None, data_dir: str | os.PathLike[str] | None = None, has_settings: bool = False
) -> Address:
    if url and data_dir:
        raise ConfigError("Give either `url` or `data_dir`, and not both.")
    if not url and not data_dir:
        url, data_dir = os.environ.get("KERNOVA_URL"), os.environ.get("KERNOVA_DATA_DIR")
    if url:
        if not url.startswith("unix://"):
            raise ConfigError(
                f"`{url}` is not a daemon's address. Write it as unix:///path/to/{SOCKET_NAME}."
            )
        return Address("socket", Path(url.removeprefix("unix://")))

    folder = Path(data_dir or DEFAULT_DATA_DIR).expanduser().resolve()
    may_be_any = not data_dir and not folder.exists() and not has_settings
    for service_folder, socket in _installed_services():
        if may_be_any or folder == service_folder:
            return Address("service", socket)
    return Address("folder", folder / SOCKET_NAME)


def _installed_services() -> list[tuple[Path, Path]]:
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
