"""Looking into a replica, and restoring from one."""

import asyncio
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import apsw

from kernovad.config.replication import ReplicationSettings
from kernovad.replication.restore import restore
from tests.support.daemons import InProcessDaemon


def lease_of(replica):
    return json.loads((replica / "lease.json").read_text())


def frozen(replica):
    """What the replica would hold if the daemon's machine were lost now. It blocks, so the daemon does no more."""
    copy = Path(tempfile.mkdtemp(dir=replica.parent), "replica")
    return shutil.copytree(replica, copy, ignore=shutil.ignore_patterns("*.tmp", ".draft-*"))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextlib.contextmanager
def database_in(replica, *flags):
    """The database in a replica, as Litestream alone reads it."""
    with tempfile.TemporaryDirectory() as scratch:
        source = (replica / "generations" / lease_of(replica)["complete"] / "db").as_uri()
        subprocess.run(
            ["litestream", "restore", *flags, "-o", f"{scratch}/db", source], check=True, capture_output=True
        )
        with contextlib.closing(apsw.Connection(f"{scratch}/db")) as database:
            yield database


def value_in(replica, sql, *bindings):
    with database_in(replica) as database:
        return database.execute(sql, bindings).get


async def restore_to(folder, source, *, replace=False):
    await asyncio.to_thread(folder.mkdir, exist_ok=True)
    return await restore(ReplicationSettings(url=str(source)), os.environ, folder, replace=replace)


async def restored(folder, source):
    """A daemon that is yet to be started. Its settings are those that came from the replica."""
    await restore_to(folder, source)
    return InProcessDaemon(folder, {})


def litestream_of(data_dir):
    """The ids of the Litestream processes that work in this data folder."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            is_litestream = (process / "comm").read_text() == "litestream\n"
            if is_litestream and (process / "cwd").readlink().is_relative_to(data_dir):
                found.append(int(process.name))
    return found


@contextlib.contextmanager
def outage(replica):
    away = replica.rename(replica.with_name("away"))
    try:
        yield
    finally:
        # Litestream makes the folder again when it has something to write.
        while True:
            shutil.rmtree(replica, ignore_errors=True)
            with contextlib.suppress(OSError):
                away.rename(replica)
                break
