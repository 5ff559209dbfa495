"""The replica stays whole while commits race with checkpoints, snapshots and the change of generation."""

import asyncio
import contextlib
import os
import time

import pytest

from kernovad.replication import litestream, replicator
from kernovad.replication.storage import FolderStorage
from kernovad.store import compaction
from tests.replication.replicas import database_in, lease_of, restore_to, value_in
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


async def test_a_stop_that_meets_the_change_of_generation_leaves_a_replica_that_restores(
    short_generations, daemon, replica, tmp_path, monkeypatch
):
    snapshot, put, loop = litestream.Program.snapshot, FolderStorage.put, asyncio.get_running_loop()
    is_uploading, may_end = asyncio.Event(), asyncio.Event()

    async def held_back(*arguments):
        await snapshot(*arguments)
        is_uploading.set()
        await may_end.wait()

    def overtaken(storage, name, content):
        """The last upload to the old generation is so slow that the next one could replace it meanwhile."""
        put(storage, name, content)
        if old in name:
            loop.call_soon_threadsafe(may_end.set)
            deadline = time.monotonic() + 2
            while (replica / name).exists() and time.monotonic() < deadline:
                time.sleep(0.01)

    monkeypatch.setattr(litestream.Program, "snapshot", held_back)
    await is_uploading.wait()
    old = lease_of(replica)["complete"]
    monkeypatch.setattr(FolderStorage, "put", overtaken)
    (daemon.data_dir / "constitution.md").write_text("Be brief.")
    await daemon.stop()
    await restore_to(tmp_path / "new", replica.as_uri())
    assert (tmp_path / "new" / "constitution.md").read_text() == "Be brief."


async def test_a_removal_ends_only_when_all_has_gone_though_an_earlier_one_still_runs(replica):
    """An erasure cancels the removal of older generations, but cannot stop its thread."""
    storage, old = FolderStorage(replica.as_uri(), replica), replica / "old"
    for level in range(4):
        (old / str(level)).mkdir(parents=True)
        for number in range(500):
            (old / str(level) / str(number)).touch()

    def is_left():
        storage.remove("old/")
        return old.exists()

    with contextlib.closing(storage):
        assert await asyncio.gather(*(storage.call(is_left) for _ in range(3))) == [False] * 3


async def test_a_word_index_that_changes_between_full_copies_is_not_taken_for_damage(daemon, app):
    store = daemon.core.store
    for _ in range(3):
        await app.remember(f"The code is {os.urandom(8).hex()}.")
        async with store.replica.rewriting():
            await store.write(lambda tx: compaction.merge_word_index(tx.connection))
        assert daemon.features.problems() == []
