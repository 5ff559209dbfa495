"""Resolves the options to a data folder and a socket, for commands that also work while no daemon runs."""

import os
from pathlib import Path
from typing import NamedTuple

from kernova_client._runtime.locate import Address, installed_services, locate, systemctl_for
from kernova_client.errors import ConfigError
from kernovad.cli.options import Options
from kernovad.daemon import lock


class Target(NamedTuple):
    folder: Path | None
    """The data folder, if it is known and this user may look inside."""
    socket: Path | None
    is_service: bool = False

    @property
    def stopped_folder(self) -> Path | None:
        """The data folder, if it is certain that no daemon runs there."""
        return (
            self.folder if self.folder and not (self.folder.is_dir() and lock.holder(self.folder)) else None
        )

    @property
    def systemctl(self) -> str:
        assert self.socket
        return systemctl_for(self.socket)

    @property
    def restart_command(self) -> str:
        return f"{self.systemctl} reload kernovad" if self.is_service else "kernovad restart"


def refuse_service(options: Options, command: str) -> None:
    """Raise if the target is a systemd service, so that `stop` and `restart` do not act on another folder."""
    target = target_of(options)
    if target.is_service:
        raise ConfigError(f"That daemon is a service. Run `{target.systemctl} {command}`.")


def target_of(options: Options) -> Target:
    address = locate(url=options.url, data_dir=options.data_dir)
    if not isinstance(address, Address):
        return Target(None, None)
    if address.kind == "socket":
        return Target(None, address.socket)
    folder = address.folder
    if address.kind == "service":
        folder = next(data for data, socket in installed_services() if socket == address.socket)
    is_closed = os.access(folder, os.F_OK) and folder.is_dir() and not os.access(folder, os.R_OK | os.X_OK)
    return Target(None if is_closed else folder, address.socket, address.kind == "service")
