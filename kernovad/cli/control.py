"""Starting and stopping the daemon of a data folder."""

import asyncio
import contextlib
import json
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kernova_client import Kernova
from kernova_client._runtime.launch import Launch, launch, launch_lock
from kernova_client._wire import SOCKET_NAME
from kernova_client.errors import Conflict, DaemonUnavailable, TimedOut
from kernova_client.protocol.daemon import Status
from kernovad.cli.options import F, Options
from kernovad.cli.output import plain, print_json
from kernovad.config.loader import from_assignments
from kernovad.daemon import lock

_STOP_WAIT_S = 120
_LINGER_WAIT_S = 3
_FLAG_KEYS = {
    "project": "project",
    "model": "models.default",
    "env": "env",
    "debug": "debug",
    "port": "gateway.port",
    "host": "gateway.host",
    "origins": "gateway.origins",
    "allow_shell": "built_in_tools.allow_shell",
}


reset_option = click.option("--reset", is_flag=True, help="Forget the flags and the model of earlier starts.")


def setting_options(function: F) -> F:
    options: list[Callable[[F], F]] = [
        click.option(
            "--project",
            type=click.Path(file_okay=False, exists=True, resolve_path=True),
            metavar="DIR",
            help="Serve this project folder.",
        ),
        click.option("--model", metavar="PROVIDER/MODEL", help="The default model."),
        click.option("--env", metavar="NAME", help="development, staging or production."),
        click.option("--port", "--ws-port", "port", type=int, help="Open the gateway on this port."),
        click.option("--host", "--ws-host", "host", help="The gateway's address. Default: 127.0.0.1"),
        click.option(
            "--ws-origins", metavar="LIST", help="Origins that browsers may connect from, with commas."
        ),
        click.option("--allow-shell", is_flag=True, help="Enable shell-exec, with no approval."),
        click.option("--debug", is_flag=True, help="Log at debug level."),
        click.option(
            "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any key of kernova.toml."
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def settings_from(assignments: tuple[str, ...], ws_origins: str | None, **flags: Any) -> dict[str, Any]:
    if ws_origins:
        flags["origins"] = json.dumps([origin.strip() for origin in ws_origins.split(",") if origin.strip()])
    given = (
        f"{_FLAG_KEYS[name]}={value}"
        for name, value in flags.items()
        if value is not None and value is not False
    )
    return from_assignments([*assignments, *given])


def start_detached(options: Options, settings: dict[str, Any], *, reset: bool) -> None:
    folder = options.folder()

    async def start() -> None:
        async with launch_lock(folder):
            await launch(Launch(str(folder), settings, "detached", reset))

    asyncio.run(start())
    pid = lock.holder(folder)
    if options.json:
        print_json({"pid": pid, "dataDir": str(folder)})
    else:
        click.echo(f"Started the daemon in {folder}, as process {pid}.")
    # Print its problems: it starts even if its project has an error, and the user does not see its log.
    for problem in options.run(lambda app: app.get_kernel().daemon.status(), may_start=False).problems:
        click.echo(f"Warning: {plain(problem)}", err=True)


def stop_lingering(options: Options) -> None:
    """Make way for a start: a daemon that an earlier command started for itself stays for a moment after it."""
    folder = options.folder()
    if not (folder.is_dir() and (pid := lock.holder(folder))):
        return
    with contextlib.suppress(DaemonUnavailable):
        status = options.run(_status_before_start, may_start=False)
        if not status.auto_started:
            return
        if status.clients == 1:
            stop_daemon(folder)
    began = time.monotonic()
    while lock.holder(folder) == pid:
        # A daemon removes its socket as it begins to stop, and keeps the lock until its work has drained.
        patience = _LINGER_WAIT_S if (folder / SOCKET_NAME).exists() else _STOP_WAIT_S
        if time.monotonic() - began > patience:
            return
        time.sleep(0.02)


async def _status_before_start(app: Kernova) -> Status:
    app._client.warns_of_dormant_work = False
    return await app.get_kernel().daemon.status()


def stop_daemon(folder: Path) -> int | None:
    """Stop the folder's daemon, wait until it has gone, and return its process id."""
    pid = lock.holder(folder)
    if not pid:
        return None
    if not lock.is_holder_here(folder, pid) and lock.holder(folder) == pid:
        raise Conflict(
            f"The daemon of {folder} runs in another container, or as another user. Stop it there."
        )
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + _STOP_WAIT_S
    while lock.holder(folder) == pid:
        if time.monotonic() > deadline:
            raise TimedOut(f"Process {pid} has not stopped. `kill -9 {pid}` is safe: its work will resume.")
        time.sleep(0.02)
    return pid
