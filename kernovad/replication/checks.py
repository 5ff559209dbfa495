"""The replication check of `kernovad doctor`. It writes nothing to the replica."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

import apsw

from kernova_client.errors import KernovaError
from kernova_client.protocol.operations import Check
from kernovad.backups.archive import DATABASE
from kernovad.config.replication import ReplicationSettings
from kernovad.replication.home import Home
from kernovad.replication.lease import open_storage
from kernovad.replication.litestream import Program


async def check_replica(
    data_dir: Path, settings: ReplicationSettings, environ: Mapping[str, str], *, is_running: bool
) -> Check:
    with contextlib.closing(open_storage(settings, environ)) as storage:
        home = Home(data_dir, storage)
        try:
            version = await Program(settings, storage, environ).version()
            held = await (home.check() if is_running else home.inspect(*_identity(data_dir / DATABASE)))
        except KernovaError as error:
            return Check("replica", "failed", f"{storage.url} cannot be used.", error.message)
    state = "This folder holds the lease of" if held else "The first start will make a replica at"
    return Check(
        "replica", "ok", f"{state} {storage.url}, with Litestream {version}, in {settings.mode} mode."
    )


def _identity(database: Path) -> tuple[str | None, int]:
    """The database's id, and how far its event log reaches."""
    try:
        with contextlib.closing(
            apsw.Connection(str(database), flags=apsw.SQLITE_OPEN_READWRITE)
        ) as connection:
            sql = "SELECT id, (SELECT seq FROM sqlite_sequence WHERE name = 'events') FROM engine"
            id, events = connection.execute(sql).get
            return id, events or 0
    except apsw.Error:
        return None, 0
