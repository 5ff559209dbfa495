"""200 mixed runs on a home daemon and two workers, while a worker and then the home daemon are killed."""

import asyncio
import contextlib
from collections import Counter

import pytest

from kernova_client import Kernova
from kernova_client.errors import Conflict
from tests.support.model_server import call, tool_results
from tests.support.steps import step
from tests.support.temporal import free_port, needs_temporal
from tests.support.waiting import eventually

pytestmark = needs_temporal

RUNS = 200


async def slow_model(request):
    await asyncio.sleep(0.1)
    goal = request["messages"][-1]["content"]
    if tool_results(request):
        return tool_results(request)[0]
    return call("pay", order=goal) if goal.startswith("tool") else goal


@pytest.mark.timeout(400)
async def test_every_run_finishes_and_no_effect_is_repeated_unasked(process, temporal, workers, model):
    settings = {
        "engine__backend": "temporal",
        "engine__address": temporal.address,
        "engine__model_slots": 0,
        "engine__client_grace_ms": 3000,
        "gateway__port": free_port(),
        "rate_limits__requests_per_minute": 0,
    }
    await process.start(**settings)
    model.default, effects, finished = slow_model, Counter(), []
    unblocked, approved = asyncio.Event(), Counter()
    unblocked.set()

    async def pay(order: str) -> str:
        effects[order] += 1
        await asyncio.sleep(0.2)
        await unblocked.wait()
        return order

    async with Kernova.create(url=process.url, name="shop", reconnect_timeout_ms=200_000) as app:
        kernel, fleet = app.get_kernel(), [await workers(app) for _ in range(2)]
        await asyncio.gather(*(worker.start("--slots=4") for worker in fleet))
        clients = [await Kernova.create(url=worker.url, name="shop") for worker in fleet]
        for client in clients:
            client.tool(pay)
            client.task("ship", pay, idempotent=False, concurrency=8)
            await client.agent("clerk", tools=[pay]).ready()
        app.workflow(
            {
                "id": "order",
                "steps": [
                    step("pay", "tool", tool_id="pay", input={"order": "{{input.order}}"}),
                    step("pause", "delay", delay_ms=100),
                ],
            }
        )

        async def run(name):
            kind = name.split()[0]
            if kind == "task":
                assert (await kernel.runs.wait(await app.enqueue("ship", name))).output == name
            elif kind == "workflow":
                assert (await app.run_workflow("order", {"order": name})).workflow_status == "completed"
            else:
                assert (await app.ask(name)).answer == name
            finished.append(name)

        async def one_in(names):
            for name in names:
                await run(name)

        async def approve_second_attempts():
            while len(finished) < RUNS:
                for approval in (await kernel.approvals.list()).items:
                    assert approval.reason == "outcome_unknown"
                    approved.update(approval.arguments.values())
                    # A late result may close the question first.
                    with contextlib.suppress(Conflict):
                        await kernel.approvals.decide(approval.id, "approve")
                await asyncio.sleep(0.2)

        @contextlib.asynccontextmanager
        async def with_calls_open(after):
            await eventually(lambda: len(finished) > after, 150)
            unblocked.clear()
            begun = effects.total()
            await eventually(lambda: effects.total() > begun + 4, 60)
            yield
            unblocked.set()

        names = [f"{('tool', 'plain', 'task', 'task', 'workflow')[n % 5]} {n}" for n in range(RUNS)]
        async with asyncio.TaskGroup() as group:
            unstarted = iter(names)
            for _ in range(24):
                group.create_task(one_in(unstarted))
            group.create_task(approve_second_attempts())
            async with with_calls_open(after=30):
                await fleet[0].kill()
            async with with_calls_open(after=90):
                await process.crash_and_restart(**settings)
        for client in clients:
            await client.close()

    once = Counter(name for name in names if not name.startswith("plain"))
    assert once <= effects <= once + approved
    assert approved, "the calls of the dead worker's client had unknown outcomes"
