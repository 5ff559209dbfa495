"""Starting and stopping the daemon of a data folder."""

import asyncio
import contextlib
import os
import signal
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from kernova_client._link.launch import Launch, launch
from kernova_client.errors import TimedOut
from kernovad.cli.options import F, Options
from kernovad.cli.output import print_json
from kernovad.config.loading import from_assignments
from kernovad.daemon import lock

_STOP_WAIT_S = 120


def setting_options(function: F) -> F:
    options: list[Callable[[F], F]] = [
        click.option("--model", metavar="PROVIDER/MODEL", help="The default model."),
        click.option("--env", metavar="NAME", help="development, staging or production."),
        click.option("--debug", is_flag=True, help="Log at debug level."),
        click.option(
            "--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any key of kernova.toml."
        ),
    ]
    for option in reversed(options):
        function = option(function)
    return function


def settings_from(
    model: str | None, env: str | None, debug: bool, assignments: tuple[str, ...]
) -> dict[str, Any]:
    flags = {"models.default": model, "env": env, "debug": debug}
    return from_assignments([*assignments, *(f"{key}={value}" for key, value in flags.items() if value)])


def start_detached(options: Options, settings: dict[str, Any]) -> None:
    folder = options.folder()
    asyncio.run(launch(Launch(str(folder), settings, "detached")))
    pid = lock.holder(folder)
    if options.json:
        print_json({"pid": pid, "dataDir": str(folder)})
    else:
        click.echo(f"Started the daemon in {folder}, as process {pid}.")


def stop_daemon(folder: Path) -> int | None:
    """Stop the folder's daemon, wait until it has gone, and return its process id."""
    pid = lock.holder(folder)
    if not pid:
        return None
    with contextlib.suppress(ProcessLookupError):
        os.kill(pid, signal.SIGTERM)
    deadline = time.monotonic() + _STOP_WAIT_S
    while lock.holder(folder) == pid:
        if time.monotonic() > deadline:
            raise TimedOut(f"Process {pid} has not stopped. `kill -9 {pid}` is safe: its work will resume.")
        time.sleep(0.02)
    return pid
