import click

from kernovad.cli.control import stop_daemon
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_result
from kernovad.cli.target import refuse_service


@click.command()
@with_options
def stop(options: Options) -> None:
    """Stop the daemon. Unfinished runs resume when it starts again."""
    refuse_service(options, "stop kernovad.socket kernovad")
    folder = options.folder()
    pid = stop_daemon(folder)
    print_result(
        options,
        {"stopped": pid is not None, "pid": pid},
        f"Stopped process {pid}." if pid else f"No daemon is running in {folder}.",
    )
