"""Migrations: numbered SQL files, each committed together with its version."""

from importlib import resources

import apsw

from kernova_client.errors import StorageError

_APPLICATION_ID = int.from_bytes(b"KRNV")


class UnreadableDatabase(StorageError):
    """The file is from a newer release, or from another program."""


def migrations() -> dict[int, str]:
    folder = resources.files("kernovad.store") / "migrations"
    files = (file for file in folder.iterdir() if file.name.endswith(".sql"))
    return dict(sorted((int(file.name.partition("_")[0]), file.read_text("utf-8")) for file in files))


def check_readable(connection: apsw.Connection) -> None:
    """Refuse a file that is newer or not ours, before anything has been written to it."""
    version, newest = connection.pragma("user_version"), max(migrations())
    is_empty = connection.execute("SELECT count(*) FROM sqlite_schema").get == 0
    if not is_empty and connection.pragma("application_id") != _APPLICATION_ID:
        raise UnreadableDatabase(f"{connection.filename} is not a Kernova database. Use another data folder.")
    if version > newest:
        raise UnreadableDatabase(
            f"{connection.filename} has format version {version}, and this Kernova reads up to {newest}. "
            "Upgrade Kernova. The file has not been changed."
        )


def migrate(connection: apsw.Connection) -> None:
    current = connection.pragma("user_version")
    for version, script in migrations().items():
        if version > current:
            with connection:
                connection.execute(script).fetchall()
                connection.pragma("application_id", _APPLICATION_ID)
                connection.pragma("user_version", version)
