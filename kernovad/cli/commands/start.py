import os
from pathlib import Path
from typing import Any

import click

from kernovad.cli.control import setting_options, settings_from, start_detached
from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--detach", is_flag=True, help="Run in the background, and return once ready.")
@setting_options
@with_options
def start(options: Options, detach: bool, **flags: Any) -> None:
    """Run the daemon, until it is stopped."""
    settings = settings_from(**flags)
    if detach:
        start_detached(options, settings)
        return
    from kernovad.daemon.process import run_daemon

    # Only the service itself may start a daemon in a service's folder.
    is_service = "NOTIFY_SOCKET" in os.environ
    folder = (
        Path(options.data_dir).expanduser().resolve() if is_service and options.data_dir else options.folder()
    )
    run_daemon(folder, settings, lambda _stop: None)
