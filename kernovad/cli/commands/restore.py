import shutil
from pathlib import Path

import click

from kernova_client.errors import ConfigError, StorageError
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.target import target_of
from kernovad.daemon import lock


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--replace", is_flag=True, help="Set aside the database of a folder whose daemon is stopped.")
@click.option("--check", is_flag=True, help="Only verify the backup.")
@with_options
def restore(options: Options, file: Path, replace: bool, check: bool) -> None:
    """Verify a backup, and restore it to a data folder in which no daemon runs."""
    from kernovad.backups import restore

    if check:
        taken_at = restore.verify(file)
        if options.json:
            print_json({"sound": True, "takenAt": taken_at})
        else:
            click.echo(f"{file} is sound. It was taken at {taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        return
    folder = target_of(options).folder
    if folder is None:
        raise ConfigError(
            "A restore writes to a data folder. Give --data-dir, as a user who may write there."
        )
    is_new = not folder.exists()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock.hold(folder):
            try:
                restored = restore.restore(file, folder, replace=replace)
            except BaseException:
                # Clients would mistake an empty ./kernova-data for the folder to use.
                if is_new:
                    shutil.rmtree(folder)
                raise
    except OSError as error:
        raise StorageError(f"Cannot use the data folder {folder}: {error.strerror}.") from None
    if options.json:
        print_json(restored)
        return
    click.echo(f"Restored {folder} as it was at {restored.taken_at:%Y-%m-%d %H:%M:%S} UTC.")
    if restored.set_aside:
        click.echo(f"What it held before is in {restored.set_aside}.")
    if restored.revoked:
        click.echo(
            f"Tokens, grants and pairings that were left out: {restored.revoked}. "
            "The replaced database no longer had them, or could not be read."
        )
    if restored.held_runs:
        click.echo(
            f"Unfinished runs are held: {restored.held_runs}. Start the daemon, then see `kernovad release`."
        )
