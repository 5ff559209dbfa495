"""The replica stays whole while commits race with checkpoints, snapshots and the change of generation."""

import asyncio
import contextlib
import os

import pytest

from kernovad.replication import litestream, replicator
from tests.replication.replicas import database_in, lease_of, value_in
from tests.support.s3 import needs
from tests.support.waiting import eventually

pytestmark = needs("litestream")


@pytest.fixture(autouse=True)
def short_wal(monkeypatch):
    for module in (litestream, replicator):
        monkeypatch.setattr(module, "CHECKPOINT_FRAMES", 60)


@pytest.fixture
def short_generations(monkeypatch):
    monkeypatch.setattr(replicator, "GENERATION_S", 0.2)


@contextlib.asynccontextmanager
async def filling(store):
    """Commit without a break, and give the rows that have been committed."""
    await store.write(lambda tx: tx.execute("CREATE TABLE filler (id INTEGER PRIMARY KEY, data BLOB UNIQUE)"))
    rows, is_filling = [], True

    async def fill():
        while is_filling:
            data = os.urandom(3000)
            await store.write(
                lambda tx, data=data: tx.execute("INSERT INTO filler (data) VALUES (?)", (data,))
            )
            rows.append(data)
            await asyncio.sleep(0.001)

    task = asyncio.create_task(fill())
    try:
        yield rows
    finally:
        is_filling = False
        await task


async def assert_replicated(store, replica, rows):
    expected = list(rows)
    await store.replica.confirm()
    with database_in(replica) as database:
        assert database.pragma("integrity_check") == "ok"
        found = [data for (data,) in database.execute("SELECT data FROM filler ORDER BY id")]
    assert found[: len(expected)] == expected


async def test_checkpoints_among_commits_leave_the_replica_whole_and_the_wal_short(daemon, replica):
    store, generation = daemon.core.store, lease_of(replica)["complete"]
    async with filling(store) as rows:
        while len(rows) < 600:
            await store.replica.confirm()
    await assert_replicated(store, replica, rows)
    assert lease_of(replica)["complete"] == generation
    assert store.reader.all("PRAGMA wal_checkpoint(NOOP)")[0][1] < 600


async def test_litestream_takes_no_snapshot_of_its_own_among_the_checkpoints(daemon, replica):
    store = daemon.core.store
    (snapshot,) = replica.glob("generations/*/db/ltx/9/*")
    async with filling(store) as rows:
        # Its first compaction comes when its first snapshot would, and this gives that time to be written.
        await eventually(lambda: list(replica.glob("generations/*/db/ltx/1/*.ltx")))
        enough = len(rows) + 200
        while len(rows) < enough:
            await store.replica.confirm()
    assert list(replica.glob("generations/*/db/ltx/9/*")) == [snapshot]
    await assert_replicated(store, replica, rows)


async def test_each_generation_gives_way_to_a_whole_one(short_generations, daemon, replica, caplog):
    store, seen = daemon.core.store, set()
    async with filling(store) as rows:
        while len(seen) < 4:
            await assert_replicated(store, replica, rows)
            seen.add(lease_of(replica)["complete"])
    for folder in (replica / "generations", daemon.data_dir / "replication"):
        await eventually(lambda folder=folder: not (folder / min(seen)).exists())
    assert [record.getMessage() for record in caplog.records if record.levelname != "INFO"] == []


async def test_work_is_acknowledged_while_the_next_generation_is_uploaded(
    short_generations, daemon, app, replica, monkeypatch
):
    snapshot, is_uploading = litestream.Program.snapshot, asyncio.Event()

    async def never_ending(*arguments):
        await snapshot(*arguments)
        is_uploading.set()
        await asyncio.Future()

    monkeypatch.setattr(litestream.Program, "snapshot", never_ending)
    await is_uploading.wait()
    run_id = await app.enqueue("later", 1)
    assert value_in(replica, "SELECT id FROM runs WHERE kind = 'task'") == run_id

    # The folder of the generation that holds the lease outlives a stop, or the daemon would count as replaced.
    await daemon.stop()
    monkeypatch.setattr(litestream.Program, "snapshot", snapshot)
    await daemon.start()
    assert daemon.core.store.replica.status()["available"]
