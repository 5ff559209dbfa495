"""A home daemon that makes no model call itself, and workers in processes of their own."""

import asyncio
import base64
import shutil

import pytest
from aiohttp import web

from kernova_client import Attachment, Kernova
from tests.support.daemons import InProcessDaemon
from tests.support.gateway import gateway_url
from tests.support.model_server import Chunks, call, then_report
from tests.support.temporal import dispatcher_of, listed, needs_temporal
from tests.support.waiting import eventually, pending_approval, run_in_status

pytestmark = needs_temporal


@pytest.fixture
def engine():
    return {"model_slots": 0, "client_grace_ms": 200}


@pytest.fixture
async def worker(workers, app):
    return await (await workers(app)).start("--slots=1", OPENAI_API_KEY="the-workers-key")


async def test_a_worker_streams_fails_and_stops_as_the_daemon_would(app, kernel, model, worker):
    got_first, tokens = asyncio.Event(), []
    model.script(Chunks("Hel", got_first.wait, "lo"))
    async for token in app.stream("go", run_id="streamed"):
        tokens.append(token)
        got_first.set()
    assert tokens == ["Hel", "lo"]
    assert (await kernel.runs.get("streamed")).usage.total_tokens == 15
    assert model.headers[0]["Authorization"] == "Bearer the-workers-key"

    model.script(web.json_response({"error": {"message": "bad key"}}, status=401))
    error = (await app.ask("go")).error
    assert (error.code, error.message[:13]) == ("model_auth", "On the worker")

    # The worker's one slot is free again only if the cancel reaches it.
    model.script(Chunks("a", asyncio.Event().wait), "after")
    async for _ in app.stream("go", run_id="cancelled"):
        break
    await run_in_status(app, "cancelled", "cancelled")
    assert (await app.ask("go")).answer == "after"

    worker.process.terminate()
    assert await worker.process.wait() == 0


async def test_calls_wait_visibly_for_a_worker_which_takes_them_by_priority(
    daemon, app, kernel, model, workers, caplog, monkeypatch
):
    monkeypatch.setattr("kernovad.temporal.dispatcher._CHECK_S", 0.1)

    def times_told():
        return sum(
            "wait for a worker" in each.getMessage() for each in caplog.records if each.name == "kernova"
        )

    async def problems():
        return (await kernel.daemon.status()).problems

    priorities = ["low", "medium", "critical", "high"]
    asks = [asyncio.create_task(app.ask(priority, priority=priority)) for priority in priorities]
    await listed(daemon, 4, "Running")
    assert "wait for a worker" in (await eventually(problems))[0]
    worker = await (await workers(app)).start("--slots=1")
    await asyncio.gather(*asks)
    order = [request["messages"][-1]["content"] for request in model.requests]
    assert order == ["critical", "high", "medium", "low"]

    await eventually(lambda: not dispatcher_of(daemon).problem)
    assert times_told() == 1
    await worker.kill()
    await app.submit("go")
    await eventually(lambda: times_told() == 2)


async def test_a_worker_stays_through_a_restart_and_follows_a_restore(daemon, app, worker, tmp_path):
    daemon.settings["gateway"]["port"] = int(
        (await gateway_url(app, "ws")).split(":")[2].removesuffix("/rpc")
    )
    await daemon.restart()
    await eventually(lambda: dispatcher_of(daemon).models.worker_slots == 1)

    await daemon.stop()
    shutil.copytree(daemon.data_dir, tmp_path / "restored")
    async with (
        InProcessDaemon(tmp_path / "restored", daemon.settings),
        Kernova.create(url=worker.url, name="far") as far,
    ):
        assert (await far.ask("Hello")).answer == "ok"
    await daemon.start()
    assert (await app.ask("Back again")).answer == "ok"


async def test_a_lost_worker_costs_a_model_call_no_retry_and_a_tool_no_second_attempt(
    app, kernel, model, worker
):
    paid, release = [], asyncio.Event()
    async with Kernova.create(url=worker.url, name="far") as far:

        @far.tool
        async def pay() -> str:
            paid.append(1)
            await release.wait()
            return "paid"

        model.script(call("pay"), Chunks(asyncio.Event().wait), "sent again")
        paying = asyncio.create_task(far.ask("pay"))
        await eventually(lambda: paid)
        asking = asyncio.create_task(app.ask("go", run_id="r"))
        await eventually(lambda: len(model.requests) == 2)
        await worker.kill()

        approval = await pending_approval(app)
        assert (approval.tool, approval.reason) == ("pay", "outcome_unknown")
        await worker.start()
        assert (await asking).answer == "sent again"
        assert {step.attempt for step in (await kernel.runs.get("r")).steps} == {1}

        # The client has come back through the new worker, and its late result closes the question.
        model.default = then_report(None)
        release.set()
        assert ((await paying).answer, paid) == ("paid", [1])


async def test_a_stream_goes_on_when_its_worker_is_lost(app, model, worker):
    model.script(Chunks("Hel", asyncio.Event().wait), Chunks("Hel", "lo"))
    tokens = []
    async for token in app.stream("go"):
        tokens.append(token)
        if len(tokens) == 1:
            await worker.kill()
            await worker.start("--slots=1")
    assert "".join(tokens) == "Hello"


async def test_a_cancelled_call_is_charged_only_if_a_worker_had_it(daemon, app, kernel, model, worker):
    model.script(Chunks("word " * 8000, asyncio.Event().wait))
    sent = await app.submit("go")
    async for event in sent.events():
        if event.type == "text":
            break
    unsent = await app.submit("go")
    await eventually(lambda: len(dispatcher_of(daemon).models.jobs) == 2)
    for handle in (unsent, sent):
        await handle.cancel()

    async def spend():
        return [each.usage for each in (await kernel.spend.list()).items if each.usage.output_tokens]

    (usage,) = await eventually(spend)
    assert (usage.model_calls, usage.output_tokens) == (1, 10_000)


@pytest.mark.parametrize("engine", [{"model_slots": 4}])
async def test_a_budget_ends_a_run(daemon, app, model):
    daemon.settings["budgets"] = {"run": {"tokens": 30}}
    await daemon.restart()
    app.tool("noop", execute=lambda: "done")
    model.default = lambda _: call("noop")
    assert ((await app.ask("go")).error.code, len(model.requests)) == ("budget_exceeded", 2)


@pytest.mark.parametrize(
    ("role", "flag", "cause"),
    [
        ("user", "--slots=1", "admin"),
        ("admin", "--set=engine.namespace=other", "Set engine.namespace to `default`"),
        ("admin", "--url=unix:///nowhere.sock", "--url ws://host:port"),
    ],
)
async def test_a_worker_that_cannot_work_says_why(app, workers, role, flag, cause):
    worker = await (await workers(app, role)).start(flag)
    assert await worker.process.wait() != 0
    assert cause in worker.log


@pytest.mark.parametrize("engine", [{"backend": "sqlite"}])
async def test_a_daemon_on_sqlite_takes_no_workers(worker):
    assert "Set its engine.backend to `temporal`" in worker.log


async def test_an_image_larger_than_temporals_payload_limit_reaches_the_model(app, model, worker):
    image = b"\x89PNG" + bytes(6 * 2**20)
    assert (await app.ask("What is this?", attachments=[Attachment("cat.png", image)])).success
    (url,) = (
        part["image_url"]["url"]
        for part in model.requests[0]["messages"][-1]["content"]
        if "image_url" in part
    )
    assert base64.b64decode(url.removeprefix("data:image/png;base64,")) == image
    assert model.headers[0]["Authorization"] == "Bearer the-workers-key"
