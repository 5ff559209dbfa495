"""What runs leave in other tables goes when they do, and no sooner."""

import pytest
from aiohttp import web

from kernovad import clock, definitions
from kernovad.automation import contents
from tests.support.automation import DAY
from tests.support.gateway import bearer, gateway_url, new_token, post
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval


@pytest.fixture
def settings():
    return {"gateway": {"port": 0}, "approvals": {"timeout_ms": 1000 * DAY}}


@pytest.fixture
def value(daemon):
    return lambda sql, *bindings: daemon.core.store.reader.value(sql, bindings)


@pytest.fixture
def month(kernel, value):
    async def month():
        """Let retention's period pass, and wait for a whole sweep, which ends with the keys."""
        await kernel.events.publish("page.turned", key="calendar")
        clock.jump(31 * DAY)
        await eventually(lambda: not value("SELECT 1 FROM calls WHERE key = 'calendar'"))

    return month


async def test_an_old_version_is_kept_for_just_as_long_as_a_run_needs_it(app, kernel, model, value, month):
    def stored():
        words = ("Never used.", "Used once.", "Still awaited.", "Old tool.", "Current.")
        return [word for word in words if value("SELECT 1 FROM contents WHERE instr(body, ?)", word)]

    await app.agent("clerk", instructions="Never used.").ready()
    await app.agent("clerk", instructions="Used once.").ask("Hello.")
    app.tool("pay", description="Old tool.", execute=lambda _: "paid", requires_approval=True)
    model.default = then_report(call("pay"))
    handle = await app.agent("clerk", instructions="Still awaited.").submit("Pay.")
    approval = await pending_approval(app)
    app.tool("pay", description="New tool.", execute=lambda _: "paid", requires_approval=True)
    await app.agent("clerk", instructions="Current.").ready()

    for _ in range(4):
        await month()
    assert stored() == ["Still awaited.", "Old tool.", "Current."]
    await kernel.approvals.decide(id=approval.id, decision="approve")
    assert (await handle.result()).answer == "paid"
    assert "Still awaited." in model.requests[-1]["messages"][0]["content"]

    for _ in range(2):
        await month()
    assert stored() == ["Current."]


async def test_a_content_that_is_pinned_after_its_check_stays(daemon):
    def sweep(tx):
        hashes = [definitions.pin(tx, text) for text in ("wanted again", "unwanted")]
        contents.mark_unused(tx, 100)
        uses = contents.find_uses(tx, tx.now + 1)
        definitions.pin(tx, "wanted again")
        contents.prune(uses, tx)
        return [tx.value("SELECT body FROM contents WHERE hash = ?", (hash,)) for hash in hashes]

    assert await daemon.core.store.write(sweep) == ['"wanted again"', None]


def test_retention_knows_every_table_that_refers_to_contents(daemon):
    sql = """SELECT s.name FROM sqlite_schema AS s, pragma_foreign_key_list(s.name)
        WHERE "table" = 'contents' AND on_delete != 'CASCADE'"""
    tables = [table for (table,) in daemon.core.store.reader.all(sql)]
    assert tables
    assert [table for table in tables if f"FROM {table}" not in contents._DEFINED] == []


async def test_a_chains_spend_is_remembered_until_its_last_run_goes(app, kernel, model, value, month):
    app.tool("pay", description="Pay.", execute=lambda _: "paid", requires_approval=True).agent("clerk")
    app.trigger("follow-up", "task.completed", goal="Pay.").task("job", lambda: None)
    model.default = then_report(call("pay"))
    first = await app.enqueue("job")
    approval = await pending_approval(app)

    await month()
    assert value("SELECT count(*) FROM runs WHERE id = ?", first) == 0
    assert value("SELECT tokens FROM tallies WHERE subject = ?", first) == 15
    await kernel.approvals.decide(id=approval.id, decision="approve")
    await kernel.runs.wait(approval.run_id)
    await month()
    assert value("SELECT group_concat(DISTINCT budget) FROM tallies") == "daemon_day,unattended_day"


async def test_a_failed_chat_completion_takes_its_thread_along(app, kernel, model, month):
    model.default = lambda _request: web.json_response({"error": {"message": "No."}}, status=400)
    await app.agent("clerk").ask("Hello.", thread_id="mine")
    said = [{"role": role, "content": "Hello."} for role in ("user", "assistant", "user")]
    url, headers = f"{await gateway_url(app)}/v1/chat/completions", bearer(await new_token(app, "admin"))
    assert (await post(url, json={"model": "clerk", "messages": said}, headers=headers))[0] == 502
    assert len((await kernel.threads.list()).items) == 2

    await month()
    assert [thread.thread_id for thread in (await kernel.threads.list()).items] == ["mine"]


async def test_the_queues_statistics_follow_every_change_to_a_task(app, kernel, value, month):
    async def counts(**whose):
        stats = await kernel.queue.stats(**whose)
        return stats.pending, stats.running, stats.completed, stats.failed, stats.cancelled

    app.task("fine", lambda: None).task("broken", lambda: 1 / 0)
    for name, owner in (("fine", "ann"), ("fine", "bob"), ("broken", "bob")):
        last = await kernel.runs.wait(await app.enqueue(name, owner=owner, max_retries=0))
    await kernel.runs.retry(last.run_id)
    await kernel.runs.wait(last.run_id)
    await kernel.runs.cancel(await app.enqueue("unserved", owner="ann"))
    await app.enqueue("unserved", owner="bob")
    assert (await counts(), await counts(owner="ann")) == ((1, 0, 2, 1, 1), (0, 0, 1, 0, 1))

    await kernel.owners.remove(owner="ann")
    assert await counts() == (1, 0, 1, 1, 0)
    await kernel.queue.dismiss(last.run_id)
    await month()
    assert (await counts(), value("SELECT count(*) FROM task_counts")) == ((1, 0, 0, 0, 0), 1)
