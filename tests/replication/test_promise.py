"""What has been acknowledged, and what may have begun, is in the replica."""

import asyncio
import os
import signal

import aiohttp
import pytest

from kernova_client import Context, Kernova, WebhookChannelAdapter
from kernova_client.errors import ReplicaUnavailable
from kernova_client.protocol import approvals
from kernovad.replication import rounds
from tests.replication.replicas import database_in, frozen, lease_of, litestream_of, outage, value_in
from tests.support.gateway import new_token
from tests.support.model_server import call, then_report
from tests.support.s3 import needs
from tests.support.waiting import eventually, pending_approval

pytestmark = needs("litestream")


@pytest.fixture
def settings(settings):
    return settings | {"gateway": {"port": 0}}


@pytest.fixture
def only_when_asked(monkeypatch):
    """No round is made unless something waits for one, so that a missing wait always shows."""
    for name in ("INTERVAL_S", "FRESH_S", "_UNHURRIED_S"):
        monkeypatch.setattr(rounds, name, 600)


async def post(kernel, path, body, token):
    url = (await kernel.gateway.status()).url + path
    async with aiohttp.request(
        "POST", url, json=body, headers={"Authorization": f"Bearer {token}"}
    ) as response:
        return response.status, await response.json()


async def test_every_kind_of_acknowledgement_waits_for_the_replica(
    only_when_asked, app, kernel, model, replica
):
    @app.workflow
    async def patient(_input, ctx: Context):
        return await ctx.receive("never")

    app.tool("pay", execute=lambda _: "paid", requires_approval=True)
    await app.channel("hook", WebhookChannelAdapter(secret="s3cret")).ready()
    token = await new_token(app, "admin")

    def has_run(run_id):
        return value_in(frozen(replica), "SELECT status FROM runs WHERE id = ?", run_id)

    def has_event(type):
        return value_in(frozen(replica), "SELECT count(*) FROM events WHERE type = ?", type)

    assert has_run((await app.submit("Hello")).run_id)
    assert has_run(await app.enqueue("later", 1))
    assert has_run((await app.thread("chat").send("Hello")).run_id)
    assert has_run((await app.ask("Hello")).run_id) == "completed"
    assert has_run((await post(kernel, "/hooks/hook", {"text": "Hello"}, "s3cret"))[1]["id"])
    chat = {"model": "assistant", "messages": [{"role": "user", "content": "Hello"}]}
    assert has_run((await post(kernel, "/v1/chat/completions", chat, token))[1]["id"]) == "completed"
    handle = await app.start_workflow("patient", {})
    assert has_run(handle.run_id)
    await handle.signal("other", 1)
    assert has_event("run.signalled")
    await kernel.events.publish("order.placed")
    assert has_event("order.placed")
    await kernel.runs.cancel(handle.run_id)
    assert has_run(handle.run_id) == "cancelled"
    model.default = then_report(call("pay"))
    await app.submit("Pay")
    approval = await pending_approval(app)
    await app._client.connection.send(approvals.CLAIM, approvals.Claim(approval.id))
    assert has_event("approval.requested")
    await kernel.approvals.decide(approval.id, decision="deny")
    assert has_event("approval.decided")


async def test_no_handler_is_called_before_its_note_is_in_the_replica(only_when_asked, app, model, replica):
    noted = {}

    def note(name, ctx):
        sql = "SELECT count(*) FROM steps WHERE run_id = ? AND status = 'started' AND note NOT NULL"
        noted[name] = value_in(frozen(replica), sql, ctx.run_id)

    @app.tool
    async def pay(ctx: Context):
        note("tool", ctx)

    @app.task
    async def ship(_payload, ctx: Context):
        async def pack():
            sql = "SELECT count(*) FROM runs JOIN steps ON run_id = id WHERE kind = 'step' AND note NOT NULL"
            noted["step"] = value_in(frozen(replica), sql)

        note("task", ctx)
        await ctx.step("pack", pack)

    model.default = then_report(call("pay"))
    await app.ask("Pay")
    await app.get_kernel().runs.wait(await app.enqueue("ship", 1, delay_ms=100))
    assert noted == {"tool": 1, "task": 1, "step": 1}


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_a_client_keeps_a_result_until_the_replica_has_it(app, replica, monkeypatch):
    @app.task
    async def ship(_payload):
        return "shipped"

    run_id = await app.enqueue("ship", 1)
    await eventually(lambda: (calls := app._handlers._calls) and all(each.ended for each in calls.values()))
    await app._handlers.stored()
    assert value_in(frozen(replica), "SELECT status FROM steps WHERE run_id = ?", run_id) == "completed"


async def test_calls_that_wait_together_share_their_uploads(daemon, app):
    before = daemon.core.store.replica._rounds.finished
    await asyncio.gather(*(app.enqueue("later", number) for number in range(200)))
    assert daemon.core.store.replica._rounds.finished - before < 50


@pytest.mark.parametrize("mode", ["async"])
async def test_in_asynchronous_mode_nothing_waits(only_when_asked, daemon, app, replica):
    await app.enqueue("later", 1)
    await app.ask("Hello")
    assert value_in(frozen(replica), "SELECT count(*) FROM runs") == 0
    await daemon.stop()
    assert value_in(replica, "SELECT count(*) FROM runs WHERE kind IN ('ask', 'task')") == 2


@pytest.mark.parametrize("mode", ["sync", "async"])
async def test_without_the_replica_new_work_is_refused_unstored_and_the_rest_goes_on(
    impatient, daemon, app, kernel, replica
):
    effects = []
    app.task("ship", effects.append)
    await app.channel("hook", WebhookChannelAdapter(secret="s3cret")).ready()
    unwanted = await app.enqueue("later", 1, key="first")
    with outage(replica):
        await eventually(lambda: "replica_unavailable" in [each.code for each in daemon.features.problems()])
        for work in (app.submit("Hello"), app.ask("Hello"), app.enqueue("ship", 1), app.remember("Hello")):
            with pytest.raises(ReplicaUnavailable, match="has gone"):
                await work
        status, body = await post(kernel, "/hooks/hook", {"text": "Hello"}, "s3cret")
        assert (status, body["error"]["code"]) == (503, "replica_unavailable")
        repeat = asyncio.ensure_future(app.enqueue("later", 1, key="first"))
        async with Kernova.create(url=daemon.url, name="reader") as reader:
            await reader.agent("clerk").ready()
            assert [run.run_id for run in (await reader.get_kernel().runs.list()).items] == [unwanted]
        await kernel.runs.cancel(unwanted)
    assert await repeat == unwanted
    await eventually(lambda: not daemon.features.problems())
    await kernel.runs.wait(await app.enqueue("ship", 2))
    assert effects == [2]
    assert value_in(frozen(replica), "SELECT status FROM runs WHERE id = ?", unwanted) == "cancelled"


async def test_work_that_meets_an_outage_is_neither_acknowledged_nor_begun_until_it_ends(
    daemon, app, replica
):
    effects = []
    await app.task("ship", effects.append).ready()
    with outage(replica):
        enqueued = asyncio.ensure_future(app.enqueue("ship", 1))
        await eventually(daemon.features.problems)
        await asyncio.sleep(0.2)
        assert (enqueued.done(), effects) == (False, [])
    await app.get_kernel().runs.wait(await enqueued)
    assert effects == [1]


async def test_a_litestream_that_is_killed_is_replaced(daemon, app, replica):
    first, generation = await app.enqueue("later", 1), lease_of(replica)["complete"]
    (pid,) = litestream_of(daemon.data_dir)
    os.kill(pid, signal.SIGKILL)
    second = await app.enqueue("later", 2)
    await eventually(lambda: not (replica / "generations" / generation).exists())
    assert value_in(frozen(replica), "SELECT id FROM runs ORDER BY seq") == [first, second]
    await daemon.stop()
    assert litestream_of(daemon.data_dir) == []


async def test_erased_text_leaves_the_replica_and_the_data_folder(daemon, app, kernel, replica):
    def is_anywhere(text):
        copy = frozen(replica)
        for generation in (copy / "generations").glob("0*"):
            assert generation.name == lease_of(copy)["complete"]
        last = max(int(path.stem[-16:], 16) for path in copy.rglob("*.ltx"))
        for transaction in range(1, last + 1):
            with database_in(copy, "-txid", f"{transaction:016x}") as database:
                if text.encode() in database.serialize("main"):
                    return True
        kept = [path.name for path in (daemon.data_dir / "replication").glob("0*")]
        assert kept == [lease_of(copy)["complete"]]
        return False

    entry = await app.remember("The safe opens with zebra-4711.")
    assert is_anywhere("zebra-4711")
    await kernel.memory.forget(entry.id)
    assert not is_anywhere("zebra-4711")

    await app.ask("I live in Quuxville.", owner="ada", thread_id="chat")
    assert is_anywhere("Quuxville")
    await kernel.owners.remove(owner="ada")
    assert not is_anywhere("Quuxville")
    assert daemon.features.problems() == []
