"""Removing an owner, an app or a definition that still has work under way."""

import asyncio
import threading

import pytest

from kernova_client import Kernova
from kernovad import clock
from tests.support.automation import HOUR, firings
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval, run_in_status


async def names(proxy, **query):
    return [each.name for each in (await proxy.list(**query)).items]


@pytest.mark.parametrize("removal", ["tool", "app", "serve"])
async def test_an_ask_does_not_wait_for_ever_on_a_tool_that_is_removed(daemon, app, kernel, model, removal):
    model.default = then_report(call("old"))
    async with Kernova.create(url=daemon.url, name="shop") as shop:
        shop.agent("clerk", instructions="Help.").tool("old", description="Old.", execute=lambda _: 1)
        await shop.ready()
        serving = asyncio.create_task(shop.serve())
        await eventually(lambda: daemon.core.store.reader.value("SELECT max(declared) FROM definitions"))
    await serving
    handle = await app.submit("Go.", agent="clerk")
    await run_in_status(app, handle.run_id, "waiting")

    if removal == "tool":
        await kernel.tools.remove(name="old", app="shop")
    elif removal == "app":
        await kernel.apps.remove(name="shop")
    else:
        async with Kernova.create(url=daemon.url, name="shop") as shop:
            serving = asyncio.create_task(shop.serve())
            await run_in_status(app, handle.run_id, "completed")
        await serving

    await run_in_status(app, handle.run_id, "completed")
    assert "no longer available" in (await handle.result()).answer


async def test_an_owner_goes_with_its_rules_and_its_work(daemon, app, kernel, model, tmp_path):
    started, stopped = asyncio.Event(), asyncio.Event()

    async def slow(_payload):
        started.set()
        try:
            await asyncio.Future()
        finally:
            stopped.set()

    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.md").write_text("Ann's diary")
    app.task("slow", slow).tool("pay", description="Pay.", execute=lambda _: 1, requires_approval=True)
    app.schedule("daily", "@daily", goal="Report.", owner="ann")
    app.trigger("hourly", "schedule.1h", goal="Look.", owner="ann")
    app.watch("notes", "notes/*.md", "ingest", owner="ann", debounce_ms=10)
    model.script(call("pay"))
    await app.enqueue("slow", owner="ann")
    asking = asyncio.create_task(app.ask("Pay.", owner="ann", thread_id="t"))
    await pending_approval(app)
    await started.wait()
    await firings(kernel.watchers, "notes", 1)
    assert _is_watching()

    await kernel.owners.remove(owner="ann")

    assert (await asking).error.code == "cancelled"
    await stopped.wait()
    assert (await kernel.approvals.list()).items == []
    for proxy in (kernel.schedules, kernel.triggers, kernel.watchers):
        assert await names(proxy) == []
    await eventually(lambda: not _is_watching())
    await eventually(
        lambda: not daemon.core.store.reader.value("SELECT 1 FROM rules WHERE name = 'schedule.1h'")
    )


async def test_a_removed_owners_rules_never_fire_again_and_anothers_go_on(daemon, kernel, model, tmp_path):
    async def stir(round):
        clock.jump(HOUR)
        await kernel.events.publish("alert", owner="ann" if round == 1 else "default")
        await kernel.events.publish("alert", owner="bob")
        (tmp_path / "notes" / f"{round}.md").write_text("new")

    async def fired(owner, count, **options):
        for proxy in (kernel.schedules, kernel.triggers, kernel.watchers):
            await firings(proxy, owner, count, **options)

    async def reply(request):
        if "for ann" in request["messages"][-1]["content"]:
            await asyncio.Future()
        return "Done."

    (tmp_path / "notes").mkdir()
    model.default = reply
    async with Kernova.create(url=daemon.url, name="rules") as app:
        for owner in ("ann", "bob"):
            work = {"goal": f"Work for {owner}.", "owner": owner}
            app.schedule(owner, "@hourly", **work).trigger(owner, "alert", **work)
            await app.watch(owner, "notes/*.md", "run", debounce_ms=10, **work).ready()
    await stir(1)
    await fired("ann", 1, ended=False)
    await fired("bob", 1)

    await kernel.owners.remove(owner="ann")
    await stir(2)
    await fired("bob", 2)
    await daemon.restart()
    await stir(3)
    await fired("bob", 3)

    for proxy in (kernel.schedules, kernel.triggers, kernel.watchers):
        assert await names(proxy) == ["bob"]
    db = daemon.core.store.reader
    assert not db.value(
        "SELECT 1 FROM owners WHERE id = 'ann' UNION SELECT 1 FROM definitions WHERE name = 'ann'"
    )
    assert db.all("PRAGMA foreign_key_check") == []


def _is_watching():
    return any(thread.name == "watcher" for thread in threading.enumerate())
