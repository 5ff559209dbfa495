import os
from typing import Any

import click

from kernovad.cli.control import reset_option, setting_options, settings_from, start_detached, stop_daemon
from kernovad.cli.options import Options, with_options
from kernovad.cli.target import refuse_service


@click.command()
@click.option("--detach", is_flag=True, hidden=True, expose_value=False)
@reset_option
@setting_options
@with_options
def restart(options: Options, reset: bool, **flags: Any) -> None:
    """Stop the daemon, and start it in the background, with the flags that it had and these."""
    from kernovad.daemon.start_settings import StartSettings

    refuse_service(options, "restart kernovad")
    folder, settings = options.folder(), settings_from(**flags)
    # Check the settings first, so that a mistake in them leaves the daemon running.
    start = StartSettings(folder, os.environ, settings, "flags_with_reset" if reset else "flags")
    start.require_key(start.load())
    stop_daemon(folder)
    start_detached(options, settings, reset=reset)
