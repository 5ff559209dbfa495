import os
from pathlib import Path
from typing import Any

import click

from kernovad.cli.control import setting_options, settings_from, start_detached, stop_daemon
from kernovad.cli.options import Options, with_options
from kernovad.cli.target import refuse_service
from kernovad.config import CONFIG_NAME, load_settings
from kernovad.project.folder import check as check_project


@click.command()
@click.option("--detach", is_flag=True, hidden=True, expose_value=False)
@setting_options
@with_options
def restart(options: Options, **flags: Any) -> None:
    """Stop the daemon, and start it in the background."""
    refuse_service(options, "restart kernovad")
    folder, settings = options.folder(), settings_from(**flags)
    # Check the settings first, so that a mistake in them leaves the daemon running.
    if project := load_settings([folder / CONFIG_NAME], os.environ, settings).project:
        check_project(Path(project))
    stop_daemon(folder)
    start_detached(options, settings)
