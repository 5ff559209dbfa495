import asyncio
import signal

from aiohttp import web

from kernova_client import Kernova
from tests.support.daemons import ROOT, cli, script
from tests.support.model_server import call
from tests.support.waiting import eventually


async def test_the_autonomous_example_does_all_that_it_says(model, tmp_path):
    try:
        async with script((ROOT / "examples/autonomous.py").read_text()) as example:
            lines = {await example.stdout.readline(), await example.stdout.readline()}
            assert lines == {b"Serving. Press Ctrl+C to stop.\n", b"Warmed the cache: all\n"}
            async with Kernova.create(url=f"unix://{tmp_path}/data/kernova.sock", name="visitor") as app:
                await visit(app, model)
            example.send_signal(signal.SIGINT)
            assert await asyncio.wait_for(example.wait(), 30) == 0
    finally:
        await cli("stop", "--data-dir", "data")


async def visit(app, model):
    kernel = app.get_kernel()

    # The health check comes every ten minutes of real time, so each reply depends on its request alone.
    def reply(request):
        said = request["messages"][-1]["content"]
        if said == "Break":
            return web.json_response({"error": {"message": "broken"}}, status=400)
        return call("search", query="CPU") if said.endswith("CPU is high") else said

    model.default = reply
    incident = await app.run_workflow("incident-response", {"service": "checkout"})
    assert (incident.workflow_status, incident.output) == ("completed", "checkout is at 48% CPU")

    (owner_app,) = {each.app for each in (await kernel.agents.list()).items}
    answer = await app.thread("main-session").ask("CPU is high", agent="assistant", app=owner_app)
    assert "add a replica" in answer.answer
    assert "on-call conversation" in str(model.requests)
    assert "90%" in (await app.recall("CPU alert"))[0].content

    await kernel.schedules.fire("health-check")
    await eventually(lambda: "Report on the system's health" in str(model.requests))
    assert not (await app.ask("Break")).success
    await eventually(lambda: "Find out why this run failed" in str(model.requests))
