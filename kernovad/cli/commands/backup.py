from pathlib import Path

import click

from kernova_client.errors import Forbidden
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import plain, print_json
from kernovad.cli.target import target_of


@click.command()
@click.argument("path", required=False, type=click.Path(path_type=Path, readable=False))
@with_options
def backup(options: Options, path: Path | None) -> None:
    """Write a backup, whether or not the daemon runs. PATH is a new file or a folder; by default, backups/."""
    from kernovad.backups.archive import write_backup

    target = target_of(options)
    if target.folder:
        # This process writes the file, since a service may not be able to reach this user's folders.
        taken = write_backup(target.folder, path)
    elif target.is_service and path:
        raise Forbidden("The service cannot write there. Run this with sudo, or leave PATH out.")
    else:
        remote = None if path is None else str(path.absolute() if target.socket else path)
        taken = options.run(lambda app: app.get_kernel().daemon.backup(path=remote), may_start=False)
    if options.json:
        print_json(taken)
        return
    for name in taken.left_out:
        click.echo(f"Left out {plain(name)}: it is a link, a special file, or unreadable.", err=True)
    click.echo(f"Wrote {plain(taken.path)} ({taken.bytes // 1000:,} kB).")
