import os
from pathlib import Path
from typing import Any

import click

from kernovad.cli.control import reset_option, setting_options, settings_from, start_detached, stop_lingering
from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--detach", is_flag=True, help="Run in the background, and return once ready.")
@reset_option
@setting_options
@with_options
def start(options: Options, detach: bool, reset: bool, **flags: Any) -> None:
    """Run the daemon, until it is stopped. Its flags also hold for later starts."""
    settings = settings_from(**flags)
    if detach:
        stop_lingering(options)
        start_detached(options, settings, reset=reset)
        return
    from kernovad.daemon.process import run_daemon

    # Only the service itself may start a daemon in a service's folder.
    if "NOTIFY_SOCKET" in os.environ:
        folder = Path(options.data_dir).expanduser().resolve() if options.data_dir else options.folder()
        run_daemon(folder, settings, lambda _stop: None, given="unit")
    else:
        stop_lingering(options)
        run_daemon(
            options.folder(), settings, lambda _stop: None, given="flags_with_reset" if reset else "flags"
        )
