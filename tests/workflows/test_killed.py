"""The daemon is killed with SIGKILL between the steps of a workflow."""

import asyncio

import pytest

from kernova_client import Kernova
from tests.support.model_server import call, then_report
from tests.support.steps import step
from tests.support.waiting import eventually, pending_approval

DAY_MS = 86_400_000
STEPS = [
    step("reserve", "tool", tool_id="reserve"),
    step("cool-off", "delay", delay_ms=DAY_MS),
    step("sign-off", "approval"),
    step("announce", "agent", goal="Announce {{steps.reserve.output}}"),
]

# Dies at the commit that starts or ends a step: just after it, or just before it for the first time.
DAEMON = """
import os, pathlib, signal, sys
from kernovad import clock
from kernovad.cli import main
from kernovad.store import Store

when, ahead_ms = sys.argv.pop(1), int(sys.argv.pop(1))
clock._offset_ms = ahead_ms
commit = Store._commit

def crashing_commit(store):
    marks = store._writer.execute("SELECT count(*) FROM events WHERE type GLOB 'workflow.step.*'").get
    died = pathlib.Path(f"died-at-{marks}")
    dies = marks and not died.exists()
    if not dies or when == "after":
        commit(store)
    if dies:
        died.touch()
        os.kill(os.getpid(), signal.SIGKILL)

Store._commit = crashing_commit
main()
"""


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_kill_between_every_two_steps_repeats_no_effect(process, model, tmp_path, when):
    effects, ahead_ms = [], 0
    model.default = then_report(call("post"))

    async def start():
        await process.start(program=("-c", DAEMON, when, str(ahead_ms)))

    async def keep_restarting():
        while True:
            await process.process.wait()
            await start()

    await start()
    restarting = asyncio.create_task(keep_restarting())
    try:
        async with Kernova.create(url=process.url) as app:
            kernel = app.get_kernel()
            app.tool("reserve", execute=lambda _params: effects.append("reserved") or "seat 7")
            app.tool("post", execute=lambda _params: effects.append("posted") or "it is out")
            app.workflow({"id": "booking", "steps": STEPS})
            await kernel.workflows.start(id="booking", run_id="r")
            running = asyncio.create_task(app.run_workflow("booking", run_id="r"))

            async def sleeps():
                return (await kernel.runs.get("r")).waiting_on == ["cool-off:1"]

            await eventually(sleeps, 90)
            for ahead_ms in (DAY_MS - 600_000, DAY_MS):  # noqa: B007 (`start` reads it)
                assert await sleeps()
                dying = process.process
                dying.kill()
                await dying.wait()
            approval = await pending_approval(app)
            assert effects == ["reserved"]
            await kernel.approvals.decide(approval.id, "approve")
            instance = await running

            assert (instance.workflow_status, instance.output) == ("completed", "it is out")
            assert (effects, len(model.requests)) == (["reserved", "posted"], 2)
            assert len((await kernel.approvals.list(status="all")).items) == 1
            marks = (await kernel.events.list(pattern="workflow.step.*")).items
            assert [event.data["step"] for event in marks] == [each["id"] for each in STEPS for _ in range(2)]
            assert len(list(tmp_path.glob("died-at-*"))) == 8
    finally:
        restarting.cancel()


async def test_an_event_that_is_published_while_the_daemon_is_down_arrives(process):
    await process.start()
    async with Kernova.create(url=process.url) as app:
        kernel = app.get_kernel()
        app.workflow({"id": "wait", "steps": [step("wait", "event", event="done")]})
        await kernel.workflows.start(id="wait", run_id="r")
        await process.kill()
        publishing = asyncio.create_task(kernel.events.publish("done", {"n": 1}))
        await process.start()
        await publishing
        assert (await kernel.runs.wait("r")).output == {"n": 1}
