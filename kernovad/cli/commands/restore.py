import asyncio
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import click

from kernova_client.errors import ConfigError, StorageError
from kernovad.cli.options import Options, with_options
from kernovad.cli.output import print_json
from kernovad.cli.target import target_of
from kernovad.config import CONFIG_NAME, load_settings
from kernovad.config.env_files import with_env_files
from kernovad.config.replication import ReplicationSettings
from kernovad.daemon import lock


@click.command()
@click.argument("file", required=False, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--from", "replica", metavar="URL", help="Restore from this replica, and take its lease.")
@click.option("--replace", is_flag=True, help="Set aside the database of a folder whose daemon is stopped.")
@click.option("--check", is_flag=True, help="Only verify the backup or the replica.")
@with_options
def restore(options: Options, file: Path | None, replica: str | None, replace: bool, check: bool) -> None:
    """Verify a backup or a replica, and restore it to a data folder in which no daemon runs."""
    from kernovad.backups import restore as backups
    from kernovad.replication import restore as replicas

    if bool(file) == bool(replica):
        raise click.UsageError("Give either a backup's file, or --from with a replica's URL.")
    folder = target_of(options).folder
    if check:
        taken_at = backups.verify(file) if file else asyncio.run(replicas.verify(*_access(replica, folder)))
        if options.json:
            print_json({"sound": True, "takenAt": taken_at})
        else:
            when = "It was taken" if file else "Its last change was"
            click.echo(f"{file or replica} is sound. {when} at {taken_at:%Y-%m-%d %H:%M:%S} UTC.")
        return
    if folder is None:
        raise ConfigError(
            "A restore writes to a data folder. Give --data-dir, as a user who may write there."
        )
    is_new = not folder.exists()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock.hold(folder):
            try:
                if file:
                    restored = backups.restore(file, folder, replace=replace)
                else:
                    restored = asyncio.run(
                        replicas.restore(*_access(replica, folder), folder, replace=replace)
                    )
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
    if replica:
        click.echo("This folder now holds the replica's lease, so the one that had it can do no more work.")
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


def _access(url: str | None, folder: Path | None) -> tuple[ReplicationSettings, Mapping[str, str]]:
    """The keys come from the environment, or from what the folder holds already."""
    settings = load_settings(
        [folder / CONFIG_NAME] if folder else [], os.environ, {"replication": {"url": url}}
    )
    return settings.replication, with_env_files(os.environ, folder) if folder else os.environ
