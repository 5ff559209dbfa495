import logging
import os
from pathlib import Path

import click

from kernova_client._runtime.locate import DEFAULT_DATA_DIR, GatewayAddress, locate
from kernova_client.errors import ConfigError
from kernovad.cli.options import Options, with_options


@click.command()
@click.option("--slots", type=click.IntRange(0), help="Model calls at once. Default: engine.model_slots")
@click.option(
    "--socket",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Where clients attach. Default: worker.sock in the data folder",
)
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any key of kernova.toml.")
@with_options
def worker(options: Options, slots: int | None, socket: Path | None, assignments: tuple[str, ...]) -> None:
    """Call models, embed and read documents for the home daemon at --url, and relay clients to it."""
    import uvloop

    from kernovad.config.env_files import with_env_files
    from kernovad.config.loader import CONFIG_NAME, from_assignments, load_settings
    from kernovad.daemon.systemd import log_formatter, with_credentials
    from kernovad.temporal import require_extra

    require_extra()
    from kernovad.temporal.worker import Worker

    home = locate(url=options.url)
    if not isinstance(home, GatewayAddress):
        raise ConfigError("Give the home daemon's gateway as --url ws://host:port, and KERNOVA_TOKEN.")
    folder = Path(options.data_dir or os.environ.get("KERNOVA_DATA_DIR") or DEFAULT_DATA_DIR)
    folder = folder.expanduser().resolve()
    environ = with_credentials(os.environ)
    given = [*assignments, *([] if slots is None else [f"engine.model_slots={slots}"])]
    settings = load_settings([folder / CONFIG_NAME], environ, from_assignments(given))
    environ = with_env_files(environ, folder, settings.project)
    # Libraries read their variables from the process's own environment.
    os.environ.update(environ)

    handler = logging.StreamHandler()
    handler.setFormatter(log_formatter(os.environ))
    logging.basicConfig(handlers=[handler])
    logging.getLogger("kernovad").setLevel(logging.INFO)
    uvloop.run(Worker(home, settings, environ).serve(folder, (socket or folder / "worker.sock").absolute()))
