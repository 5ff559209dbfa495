"""Restoring from a replica, the lease, and what is refused."""

import asyncio
import json
import os
import shutil
import signal
import time
from pathlib import Path

import apsw
import pytest

from kernova_client import Conflict, CursorExpired, Kernova
from kernova_client.errors import ConfigError, DatabaseCorrupt, KernovaError, NotFound, ReplicaUnavailable
from kernova_client.protocol.operations import BadBackup
from kernovad import clock
from kernovad.backups.restore import restore as restore_backup
from kernovad.config import load_settings
from kernovad.replication import rounds
from kernovad.replication.litestream import Control
from tests.replication.replicas import (
    contents,
    frozen,
    lease_of,
    litestream_of,
    outage,
    restore_to,
    restored,
    value_in,
)
from tests.support.daemons import InProcessDaemon, cli
from tests.support.s3 import needs
from tests.support.waiting import eventually

pytestmark = needs("litestream")


async def lose_machine(process):
    for pid in litestream_of(process.data_dir):
        os.kill(pid, signal.SIGKILL)
    await process.kill()
    shutil.rmtree(process.data_dir)


async def test_after_the_loss_of_the_disk_a_client_hands_in_its_result_and_nothing_is_held(process, replica):
    effects, may_end = [], asyncio.Event()
    (process.data_dir / "skills/tea").mkdir(parents=True)
    (process.data_dir / "skills/tea/SKILL.md").write_text("Boil water.")
    (process.data_dir / "kernova.toml").write_text('# Ours.\ntimezone = "Europe/Oslo"\n')
    await process.start(replication__url=replica.as_uri())
    async with Kernova.create(url=process.url, name="shop") as app:

        @app.task
        async def ship(number):
            effects.append(number)
            await may_end.wait()
            return "shipped"

        (process.data_dir / "constitution.md").write_text("Be kind.")
        await eventually(
            lambda: any(b"constitution" in path.read_bytes() for path in replica.rglob("files.zip"))
        )
        begun, queued = await app.enqueue("ship", 1), await app.enqueue("ship", 2, delay_ms=1500)
        waiting = asyncio.ensure_future(app.get_kernel().runs.wait(begun))
        await eventually(lambda: effects)
        await lose_machine(process)
        may_end.set()

        code, said, _ = await cli("restore", "--from", replica.as_uri(), "--data-dir", process.data_dir)
        assert (code, "held" in said) == (0, False)
        await process.start()
        assert (await waiting).output == (await app.get_kernel().runs.wait(queued)).output == "shipped"
        status = await app.get_kernel().daemon.status()
    assert effects == [1, 2]
    assert (status.problems, status.pending_approvals) == ([], 0)
    assert status.components["replication"] == {"url": replica.as_uri(), "mode": "sync", "available": True}
    assert (process.data_dir / "kernova.toml").read_text().startswith('# Ours.\ntimezone = "Europe/Oslo"\n')
    assert (process.data_dir / "constitution.md").read_text() == "Be kind."
    assert (process.data_dir / "skills/tea/SKILL.md").read_text() == "Boil water."


async def test_numbers_that_clients_saw_are_not_used_again_and_their_cursors_go_on(
    app, kernel, replica, tmp_path
):
    await app.trigger("placed", "order.placed", goal="Take it.").ready()
    await app.ask("Hello", thread_id="chat")
    copy = frozen(replica)
    await app.ask("This is lost", thread_id="chat")
    seen_event = (await kernel.events.publish("order.lost")).seq
    seen_message = (await kernel.threads.follow(thread_id="chat")).items[-1].seq
    clock.jump(30 * 86_400_000)

    async with (
        await restored(tmp_path / "new", copy) as new,
        Kernova.create(url=new.url, name="test") as again,
    ):
        heard = []
        again.get_kernel().events.subscribe("order.*", heard.append, after=seen_event)
        placed = await again.get_kernel().events.publish("order.placed")
        await eventually(lambda: heard)
        assert [event.seq for event in heard] == [placed.seq]

        async def has_fired():
            return (await again.get_kernel().triggers.history(name="placed")).items

        await eventually(has_fired)
        await again.ask("Again", thread_id="chat")
        later = await again.get_kernel().threads.follow(thread_id="chat", after=seen_message)
        assert [message.text for message in later.items] == ["Again", "ok"]


async def test_a_restored_watcher_fires_for_new_files_and_not_for_copies_of_those_it_knew(
    app, kernel, replica, tmp_path
):
    inbox = tmp_path / "inbox"
    inbox.mkdir()
    for name in ("copied.txt", "missing.txt"):
        (inbox / name).write_text("old")
    await kernel.watchers.define(
        name="inbox", pattern=str(inbox), action="queue", handler="later", debounce_ms=1
    )
    copy = frozen(replica)
    await kernel.watchers.remove(name="inbox")
    (inbox / "missing.txt").unlink()
    os.utime(inbox / "copied.txt", (1, 1))
    (inbox / "new.txt").write_text("new")

    async with await restored(tmp_path / "new", copy) as new:
        db = new.core.store.reader
        ((input,),) = await eventually(lambda: db.all("SELECT input FROM runs WHERE kind = 'task'"))
        assert "new.txt" in input
        assert sorted(Path(path).name for (path,) in db.all("SELECT path FROM watched_files")) == [
            "copied.txt",
            "new.txt",
        ]


@pytest.mark.parametrize("mode", ["async"])
async def test_an_asynchronous_replica_restores_with_holds(daemon, app, replica, tmp_path):
    run_id = await app.enqueue("later", 1)
    await daemon.stop()
    assert (await restore_to(tmp_path / "new", replica)).held_runs == 1
    async with (
        InProcessDaemon(tmp_path / "new", {}) as new,
        Kernova.create(url=new.url, name="test") as again,
    ):
        assert [run.run_id for run in (await again.get_kernel().runs.held()).items] == [run_id]
        assert new.core.settings.replication.mode == "async"
        with pytest.raises(CursorExpired):
            await again.get_kernel().events.list(after=1)


async def test_uploads_that_keep_failing_leave_no_litter_and_no_claim_to_be_complete(
    daemon, app, settings, replica, tmp_path, monkeypatch
):
    async def fail(*_, **__):
        raise ReplicaUnavailable("The storage is full.")

    await app.enqueue("later", 1)
    await daemon.stop()
    complete = lease_of(replica)["complete"]
    monkeypatch.setattr(Control, "sync", fail)
    settings["replication"]["mode"] = "async"
    await daemon.start()
    await eventually(lambda: lease_of(replica)["holder"] > "0000000005")
    await daemon.stop()
    kept = sorted(path.name for path in replica.glob("generations/0*"))
    assert (kept[0], len(kept) <= 2) == (complete, True)
    assert (await restore_to(tmp_path / "new", replica)).held_runs == 1


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_a_daemon_that_was_only_paused_does_no_more_work_and_cannot_start_again(
    process, replica, mode, tmp_path
):
    effects = []
    await process.start(replication__url=replica.as_uri(), replication__mode=mode)
    async with Kernova.create(url=process.url, name="shop") as app:
        app.task("ship", effects.append)
        due = await app.enqueue("ship", "due during the pause", delay_ms=6000)
        due_by = time.monotonic() + 6
        await eventually(lambda: value_in(frozen(replica), "SELECT 1 FROM runs WHERE id = ?", due))
        process.process.send_signal(signal.SIGSTOP)
        late = asyncio.ensure_future(app.enqueue("ship", "sent during the pause"))
        async with await restored(tmp_path / "new", replica) as new:
            await asyncio.sleep(max(due_by - time.monotonic(), rounds.FRESH_S))
            process.process.send_signal(signal.SIGCONT)
            assert await process.process.wait() == 1
            assert (late.done(), effects) == (False, [])
            late.cancel()
            assert "has been replaced" in process.log
            await new.core.store.replica.confirm()
            assert value_in(frozen(replica), "SELECT id FROM runs WHERE kind = 'task'") == due

    before = contents(replica)
    with pytest.raises(Conflict, match="has been replaced"):
        await InProcessDaemon(process.data_dir, {"replication": {"url": replica.as_uri()}}).start()
    assert contents(replica) == before


async def test_check_leaves_the_lease_with_a_daemon_that_works(app, replica, tmp_path):
    await app.enqueue("later", 1)
    code, said, _ = await cli("restore", "--check", "--from", replica)
    assert (code, "is sound" in said) == (0, True)
    await app.enqueue("later", 2)


async def test_an_older_copy_of_the_folder_never_overwrites_the_replica(
    daemon, app, kernel, settings, replica, tmp_path
):
    backup = await kernel.daemon.backup()
    await app.enqueue("later", 1)
    # Another process copies it, since closing the database's file here would drop SQLite's locks.
    await (await asyncio.create_subprocess_exec("cp", "-a", daemon.data_dir, tmp_path / "snapshot")).wait()
    await app.enqueue("later", 2)
    crashed = frozen(replica)
    await daemon.stop()
    shutil.rmtree(replica)
    crashed.rename(replica)
    before = contents(replica)

    with pytest.raises(Conflict, match="has newer work"):
        await InProcessDaemon(tmp_path / "snapshot", settings).start()
    await asyncio.to_thread(restore_backup, Path(backup.path), daemon.data_dir, replace=True)
    with pytest.raises(Conflict, match=r"a restored backup.* To keep this copy's data, give an empty place"):
        await InProcessDaemon(daemon.data_dir, settings).start()
    assert contents(replica) == before

    await restore_to(daemon.data_dir, replica, replace=True)
    await daemon.start()
    assert daemon.core.store.reader.value("SELECT count(*) FROM runs WHERE kind = 'task'") == 2


async def test_a_damaged_database_never_overwrites_the_replica(daemon, app, settings, replica):
    await app.remember("Sound.")
    await daemon.stop()
    database = apsw.Connection(str(daemon.data_dir / "kernova.db"))
    page = database.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'grants'").get
    database.close()
    with (daemon.data_dir / "kernova.db").open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)

    with pytest.raises(DatabaseCorrupt):
        await InProcessDaemon(daemon.data_dir, settings).start()
    await restore_to(daemon.data_dir, replica, replace=True)
    await daemon.start()
    assert daemon.core.store.reader.value("SELECT content FROM entries") == "Sound."


async def test_a_place_that_holds_something_else_is_refused_and_left_alone(
    daemon, settings, replica, tmp_path
):
    await daemon.stop()
    (tmp_path / "photos").mkdir()
    (tmp_path / "photos/cat.jpg").write_text("meow")
    for place, cause in ((replica, "of another database"), (tmp_path / "photos", "no replica of Kernova's")):
        before = contents(place)
        with pytest.raises(Conflict, match=cause):
            await InProcessDaemon(tmp_path / "other", {"replication": {"url": str(place)}}).start()
        assert contents(place) == before
    with pytest.raises(ConfigError, match="inside the data folder"):
        await InProcessDaemon(tmp_path / "other", {"replication": {"url": str(tmp_path / "other/r")}}).start()
    with pytest.raises(NotFound, match="no replica at"):
        await restore_to(tmp_path / "new", tmp_path / "photos")
    with pytest.raises(Conflict, match="has a database"):
        await restore_to(tmp_path / "other", replica)
    with outage(replica), pytest.raises(ConfigError, match="has gone"):
        await InProcessDaemon(daemon.data_dir, settings).start()


def uploads(replica):
    return sorted(replica.glob("generations/*/db/ltx/0/*.ltx"))


def flip_a_byte(path):
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 0xFF
    path.write_bytes(content)


DAMAGES = [
    lambda replica: flip_a_byte(uploads(replica)[-1]),
    lambda replica: os.truncate(uploads(replica)[-1], 150),
    lambda replica: uploads(replica)[-2].unlink(),
    lambda replica: uploads(replica)[-1].unlink(),
    lambda replica: shutil.rmtree(replica / "generations"),
    lambda replica: next(replica.rglob("files.zip")).write_text("not a zip"),
    lambda replica: (replica / "lease.json").unlink(),
    lambda replica: (replica / "lease.json").write_text("{"),
    lambda replica: (replica / "lease.json").write_text(
        json.dumps(lease_of(replica) | {"database": "other"})
    ),
]


async def test_a_damaged_replica_is_refused_and_nothing_changes(daemon, app, replica):
    for number in range(3):
        await app.enqueue("later", number)
    await daemon.stop()
    # Only the single uploads stay, so that no merged file can stand in for the damaged one.
    for level in replica.glob("generations/*/db/ltx/[1-9]"):
        shutil.rmtree(level)
    for damage in DAMAGES:
        damage(copy := frozen(replica))
        before = contents(copy), contents(daemon.data_dir)
        with pytest.raises(BadBackup, match="damaged"):
            await restore_to(daemon.data_dir, copy, replace=True)
        assert (contents(copy), contents(daemon.data_dir)) == before


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("https://bucket.s3.example.com/kernova", "s3://bucket/path"),
        ("replica", "file:///folder"),
        ("file://mnt/replica", "file:///folder"),
        ("s3:///kernova", "names a bucket"),
        ("s3://id:hunter2@bucket/kernova", "holds no keys"),
        ("s3://id:hunter2/x@bucket/kernova", "holds no keys"),
        ("s3://bucket/kernova?endpiont=x", "not `endpiont`"),
        ("s3://bucket/kernova?endpoint=ftp://x", "endpoint is a host"),
    ],
)
def test_a_wrong_url_is_refused_with_the_cause(url, cause):
    with pytest.raises(ConfigError, match=cause) as refused:
        load_settings([], {}, {"replication": {"url": url}})
    assert "hunter2" not in refused.value.message


async def test_without_litestream_the_start_and_doctor_say_how_to_install_it(model, tmp_path, replica):
    (tmp_path / "data").mkdir()
    (tmp_path / "data/kernova.toml").write_text(f'[replication]\nurl = "{replica}"\nlitestream = "absent"\n')
    with pytest.raises(KernovaError, match="conda-forge litestream"):
        await InProcessDaemon(tmp_path / "data", {}).start()
    code, said, _ = await cli("doctor", "--json", "--data-dir", tmp_path / "data")
    (check,) = [each for each in json.loads(said) if each["name"] == "replica"]
    assert (code, check["state"], replica.exists()) == (1, "failed", False)
    assert "conda-forge litestream" in check["remedy"]


async def test_a_folder_that_is_no_longer_replicated_works_and_says_so(daemon, app, kernel):
    assert [check.state for check in await kernel.daemon.check() if check.name == "replica"] == ["ok"]
    daemon.settings = {}
    await daemon.restart()
    assert (await app.ask("Hello")).answer == "ok"
    assert [problem.code for problem in daemon.features.problems()] == ["replica_abandoned"]
    await kernel.daemon.backup()
    shutil.rmtree(daemon.data_dir / "replication")
    assert daemon.features.problems() == []
