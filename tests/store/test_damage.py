"""Files that are deleted or damaged under a live daemon are noticed and named, and no work is accepted."""

import asyncio
import contextlib
import shutil
from pathlib import Path

import apsw
import pytest

from kernova_client import Kernova
from kernova_client.errors import DatabaseCorrupt, StorageError
from kernovad.backups.archive import write_backup
from kernovad.backups.scratch import BACKUP, scratch_folder
from kernovad.store import Store
from tests.support.daemons import InProcessDaemon
from tests.support.waiting import eventually


@pytest.fixture
async def own(model, tmp_path):
    """A daemon whose database no fixture reads afterwards."""
    async with InProcessDaemon(tmp_path / "own", {}) as daemon:
        yield daemon


def damage(data_dir, table):
    with contextlib.closing(apsw.Connection(str(data_dir / "kernova.db"))) as database:
        page = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = ?", (table,)).get
        size = database.pragma("page_size")
    with (data_dir / "kernova.db").open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)


@pytest.mark.parametrize("name", ["kernova.db-wal", "kernova.db", ""])
async def test_a_deleted_file_is_noticed_before_any_more_work_is_acknowledged(own, name):
    async with Kernova.create(url=own.url) as app:
        await app.enqueue("mail")
        (own.data_dir / name).unlink() if name else shutil.rmtree(own.data_dir)

        with pytest.raises(StorageError, match="has been deleted"):
            await app.enqueue("mail")
        assert "has been deleted" in (await app.get_kernel().daemon.status()).problems[0]


async def test_what_was_acknowledged_before_the_wal_was_deleted_survives_a_kill(process):
    await process.start()
    async with Kernova.create(url=process.url) as app:
        task = await app.enqueue("mail")
        (process.data_dir / "kernova.db-wal").unlink()
        assert not (await app.get_kernel().daemon.status()).healthy
        await process.crash_and_restart()
        assert (await app.get_kernel().runs.get(task)).status == "pending"


async def test_the_first_reads_may_come_after_the_wal_was_deleted(tmp_path):
    store = Store(tmp_path / "kernova.db")
    try:
        await store.write(lambda tx: tx.execute("CREATE TABLE notes AS SELECT 'kept' AS text"))
        (tmp_path / "kernova.db-wal").unlink()
        reads = [store.read(lambda db: db.value("SELECT text FROM notes")) for _ in range(8)]
        assert await asyncio.gather(*reads) == ["kept"] * 8
        assert not (tmp_path / "kernova.db-wal").exists()
    finally:
        await store.close()


@pytest.mark.parametrize("table", ["steps", "events", "runs_by_owner"])
@pytest.mark.parametrize("entry", ["ask", "stream", "check"])
async def test_a_damaged_page_fails_calls_with_its_remedy(own, table, entry):
    await own.stop()
    damage(own.data_dir, table)
    try:
        await own.start()
    except DatabaseCorrupt as error:
        assert "kernovad restore" in error.message
        own._task = asyncio.create_task(asyncio.sleep(0))
        return
    async with Kernova.create(url=own.url) as app:
        kernel = app.get_kernel()
        if entry == "check":
            assert "kernovad restore" in (await kernel.daemon.check())[0].remedy
            return
        with pytest.raises(DatabaseCorrupt, match="kernovad restore"):
            await app.ask("Hello") if entry == "ask" else [text async for text in app.stream("Hello")]
        assert (await kernel.daemon.status()).problem_details[0].code == "database_corrupt"


async def test_a_damaged_database_is_not_backed_up(own):
    await own.stop()
    damage(own.data_dir, "steps")
    with pytest.raises(DatabaseCorrupt):
        write_backup(own.data_dir, None)
    assert list((own.data_dir / "backups").iterdir()) == []


async def test_the_copy_that_a_killed_backup_left_is_removed_and_one_in_use_is_not(own):
    left = own.data_dir / "backups" / f"{BACKUP}left"
    left.mkdir(parents=True)
    (left / "kernova.db").touch()
    await own.restart()
    assert not left.exists()

    with scratch_folder(BACKUP, left.parent) as in_use:
        (in_use / "kernova.db").touch()
        written = write_backup(own.data_dir, None)
        assert set(left.parent.iterdir()) == {in_use, Path(written.path)}


async def test_asks_wait_when_descriptors_run_out(process, model):
    async def slowly(_request):
        await asyncio.sleep(0.3)
        return "ok"

    limited = "import resource, runpy; resource.setrlimit(resource.RLIMIT_NOFILE, (128, 128)); "
    model.default = slowly
    await process.start(program=("-c", limited + "runpy.run_module('kernovad')"), models__max_retries=0)
    async with Kernova.create(url=process.url) as app:
        await app.ask("Load what a model call needs.")

        @app.task
        async def many():
            return [each.success for each in await asyncio.gather(*(app.ask(f"{n}") for n in range(150)))]

        run_id = await app.enqueue("many")
        assert (await app.get_kernel().runs.wait(run_id)).output == [True] * 150
    await eventually(lambda: len(model.requests) == 151)
