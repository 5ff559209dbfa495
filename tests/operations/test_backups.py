import asyncio
import itertools
import json
import os
import zipfile
from pathlib import Path

import pytest

from kernova_client import Conflict, CursorExpired, Kernova
from kernova_client.protocol.operations import BadBackup
from kernovad import clock
from kernovad.backups.restore import restore, verify
from tests.support.daemons import InProcessDaemon, cli
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status

HOUR = 3_600_000


async def restored(backup, folder):
    folder.mkdir()
    await asyncio.to_thread(restore, Path(backup.path), folder, replace=False)
    return InProcessDaemon(folder, {})


async def test_a_backup_under_load_restores_to_a_daemon_that_finishes_the_waiting_runs_once_released(
    process, model, tmp_path
):
    model.default = lambda request: (
        then_report(call("pay"))(request) if request["messages"][1]["content"] == "Pay" else "ok"
    )
    paid, handled, acknowledged = [], [], []

    def offer(app):
        app.tool("pay", execute=lambda _: paid.append(1) or "paid", requires_approval=True)

    async def keep_busy(app):
        for number in itertools.count():
            acknowledged.append((await app.ask(f"Load {number}")).run_id)

    await process.start(rate_limits__requests_per_minute=0)
    async with Kernova.create(url=process.url, name="shop") as app:
        offer(app)
        payment = await app.submit("Pay")
        approval = await pending_approval(app)
        tasks = [await app.enqueue("later", number) for number in range(5)]
        load = [asyncio.create_task(keep_busy(app)) for _ in range(8)]
        await eventually(lambda: len(acknowledged) > 20)
        before = list(acknowledged)
        assert (await cli("backup", "shop.zip", "--data-dir", process.data_dir))[0] == 0
        assert len(acknowledged) > len(before)
        await process.kill()
        for each in load:
            each.cancel()

    assert "runs are held" in (await cli("restore", "shop.zip", "--data-dir", "copy"))[1]
    asked = len(model.requests)
    async with (
        InProcessDaemon(tmp_path / "copy", {}) as copy,
        Kernova.create(url=copy.url, name="shop") as app,
    ):
        kernel = app.get_kernel()
        offer(app)
        app.task("later", handled.append)
        await kernel.approvals.decide(approval.id, "approve")
        assert {(await kernel.runs.get(run_id)).status for run_id in before} == {"completed"}
        held = [run.run_id for run in (await kernel.runs.held()).items]
        assert {payment.run_id, *tasks} <= set(held)

        # New work goes ahead, and nothing that is held moves with it.
        await kernel.runs.wait(await app.enqueue("later", "new"))
        assert (handled, paid, len(model.requests)) == (["new"], [], asked)
        assert (await kernel.runs.get(payment.run_id)).waiting_on == ["held"]
        assert "held since a restore" in (await kernel.daemon.status()).problems[0]
        assert payment.run_id in (await cli("release", "--url", copy.url))[1]

        assert (await cli("release", "--all", "--url", copy.url))[1] == f"Released {len(held)} runs.\n"
        assert {(await kernel.runs.wait(run_id)).status for run_id in held} == {"completed"}
        assert (sorted(handled[1:]), paid) == ([0, 1, 2, 3, 4], [1])
        assert (await kernel.daemon.status()).healthy


async def test_held_runs_outlast_a_restart_and_their_time_limit_and_are_dealt_with_singly(
    app, model, tmp_path
):
    model.default = then_report(call("pay"))
    app.tool("pay", execute=lambda _: "paid", requires_approval=True)
    timed = await app.submit("Pay", timeout_ms=HOUR)
    approval = await pending_approval(app)
    first, second = [await app.enqueue("later", number) for number in range(2)]
    backup = await app.get_kernel().daemon.backup()
    async with await restored(backup, tmp_path / "copy") as copy:
        await copy.restart(after_ms=2 * HOUR)
        async with Kernova.create(url=copy.url, name="test") as other:
            runs = other.get_kernel().runs
            other.task("later", lambda number: number)
            assert (await runs.release(run_id=first)).count == 1
            assert (await runs.wait(first)).output == 0
            with pytest.raises(Conflict, match="not held"):
                await runs.release(run_id=first)
            await runs.cancel(second)
            assert [run.run_id for run in (await runs.held()).items] == [timed.run_id]
            await runs.retry(second)
            assert (await runs.wait(second)).output == 1

            await runs.release(run_id=timed.run_id)
            await other.get_kernel().approvals.decide(approval.id, "deny")
            await run_in_status(other, timed.run_id, "completed")


async def test_a_restored_daemon_skips_missed_firings_and_refuses_old_cursors(daemon, app, model, tmp_path):
    watched = tmp_path / "inbox"
    watched.mkdir()
    app.schedule("hourly", "0 * * * *", goal="Report", misfire="all")
    app.schedule("once", HOUR, goal="Remind")
    app.watch("inbox", f"{watched}/*", "run", goal="Read it", debounce_ms=10)
    app.trigger("deploys", "deploy.*", goal="Check it")
    early = await app.get_kernel().events.publish("note.made", {})
    backup = await app.get_kernel().daemon.backup()
    lost = await app.get_kernel().events.publish("note.made", {})
    await daemon.stop()
    (watched / "old.txt").write_text("The original daemon may have read this.")
    clock.jump(3 * HOUR)

    async with (
        await restored(backup, tmp_path / "copy") as copy,
        Kernova.create(url=copy.url, name="test") as other,
    ):
        kernel = other.get_kernel()
        last = {each.name: each.last for each in (await kernel.schedules.list()).items}
        assert {name: (each.outcome, each.missed) for name, each in last.items()} == {
            "hourly": ("missed", 3),
            "once": ("missed", 1),
        }
        for _ in range(5):
            await kernel.events.publish("note.made", {})
        for cursor in (early.seq, lost.seq):
            with pytest.raises(CursorExpired):
                await kernel.events.list(after=cursor)
        page = await kernel.events.list(limit=1)
        assert (await kernel.events.list(limit=1, cursor=page.next_cursor)).items[0].seq > page.items[0].seq

        (watched / "new.txt").write_text("New.")
        await kernel.events.publish("deploy.done", {})
        await eventually(lambda: len(model.requests) >= 2)
        asked = json.dumps(model.requests)
        assert ("new.txt" in asked, "Check it" in asked, "old.txt" in asked) == (True, True, False)


async def test_files_come_back_and_links_are_not_followed(daemon, kernel, tmp_path):
    (tmp_path / "private").write_text("outside")
    (daemon.data_dir / "kernova.toml").write_text("# mine\n")
    work = daemon.data_dir / "workspace"
    (work / "empty").mkdir(parents=True)
    (work / "東京.sh").write_text("echo")
    (work / "東京.sh").chmod(0o755)
    (work / "link").symlink_to(tmp_path / "private")
    (work / "up").symlink_to(tmp_path)
    os.mkfifo(work / "pipe")
    backup = await kernel.daemon.backup()
    assert sorted(backup.left_out) == ["workspace/link", "workspace/pipe", "workspace/up"]
    assert Path(backup.path).stat().st_mode & 0o777 == 0o600
    for path, cause in ((backup.path, "replaces nothing"), ("workspace/keys.zip", "Agents could read")):
        with pytest.raises(Conflict, match=cause):
            await kernel.daemon.backup(path=path)

    copy = (await restored(backup, tmp_path / "copy")).data_dir
    assert sorted(path.name for path in (copy / "workspace").iterdir()) == ["empty", "東京.sh"]
    assert os.access(copy / "workspace/東京.sh", os.X_OK)
    assert (copy / "kernova.toml").read_text() == "# mine\n"


async def test_a_live_folder_is_never_overwritten_and_a_stopped_one_is_set_aside(daemon, app):
    backup = await app.get_kernel().daemon.backup()
    await app.remember("Stored after the backup")
    arguments = ("restore", backup.path, "--data-dir", daemon.data_dir)
    code, _, err = await cli(*arguments, "--replace")
    assert (code, "already running" in err) == (1, True)
    await daemon.stop()
    code, _, err = await cli(*arguments)
    assert (code, "--replace" in err) == (1, True)
    aside = json.loads((await cli(*arguments, "--replace", "--json"))[1])["setAside"]
    assert b"Stored after the backup" in Path(aside, "kernova.db").read_bytes()
    await daemon.start()
    assert (await app.get_kernel().memory.list()).items == []


async def test_a_damaged_backup_is_refused_and_leaves_nothing(kernel, tmp_path):
    sound = Path((await kernel.daemon.backup()).path)
    whole = sound.read_bytes()
    with zipfile.ZipFile(sound) as archive:
        manifest, database = archive.read("backup.json"), archive.read("kernova.db")

    def with_database(content):
        with zipfile.ZipFile(tmp_path / "made.zip", "w") as archive:
            archive.writestr("backup.json", manifest)
            archive.writestr("kernova.db", content)
        return (tmp_path / "made.zip").read_bytes()

    middle, bad = len(whole) // 2, tmp_path / "bad.zip"
    for content, cause in (
        (b"", "damaged"),
        (whole[:middle], "damaged"),
        (whole[:middle] + bytes([whole[middle] ^ 0xFF]) + whole[middle + 1 :], "damaged"),
        (with_database(b""), "it is empty"),
        (with_database(database[:60] + (9999).to_bytes(4) + database[64:]), "Upgrade Kernova"),
        (with_database(database[:8192] + bytes(8192) + database[16384:]), "damaged"),
    ):
        bad.write_bytes(content)
        with pytest.raises(BadBackup, match=cause):
            verify(bad)
    assert (await cli("restore", bad))[0] == 1
    assert not Path("kernova-data").exists()
    assert "is sound" in (await cli("restore", "--check", sound))[1]
