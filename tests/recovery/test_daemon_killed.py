"""The daemon is killed with SIGKILL, and the client lives."""

import asyncio
import itertools

import apsw
import pytest

from kernova_client import Conflict, Kernova
from tests.support.daemons import ROOT, DaemonProcess
from tests.support.model_server import call, calls, then_report, tool_results
from tests.support.waiting import eventually, pending_approval


@pytest.mark.parametrize("finishes", ["while it is down", "after it is back"])
async def test_an_ask_inside_a_slow_tool_gets_its_answer(process, model, finishes):
    await process.start()
    lines, release = [], asyncio.Event()
    model.default = then_report(call("append"))
    async with Kernova.create(data_dir=process.data_dir) as app:

        @app.tool
        async def append() -> str:
            lines.append("a line")
            await release.wait()
            return "appended"

        asking = asyncio.create_task(app.ask("go"))
        await eventually(lambda: lines)
        await process.kill()
        if finishes == "while it is down":
            release.set()
        await process.start()
        await app.get_kernel().daemon.ping()
        release.set()
        assert ((await asking).answer, lines, len(model.requests)) == ("appended", ["a line"], 2)
        await eventually(lambda: not app._handlers._calls)


def two_tools(parallel):
    def reply(request):
        results = tool_results(request)
        if len(results) == 2:
            return " then ".join(results)
        return calls(("first", {}), ("second", {})) if parallel else call(["first", "second"][len(results)])

    return reply


@pytest.mark.parametrize("when", ["before", "after"])
@pytest.mark.parametrize("parallel", [False, True], ids=["in turn", "in parallel"])
async def test_a_kill_at_every_commit_of_a_two_tool_run_repeats_nothing(model, tmp_path, when, parallel):
    model.default = two_tools(parallel)
    for nth in itertools.count(1):
        daemon = DaemonProcess(tmp_path / f"data{nth}")
        try:
            await daemon.start(program=(ROOT / "tests/support/crashing.py", when, str(nth)))
            if not await survives_one_kill(daemon, model):
                break
        finally:
            await daemon.kill()
    assert nth > 5, "The run should have had a commit for its start, and for each model call and effect."


async def survives_one_kill(daemon, model):
    """Check one run, and say whether the daemon was killed during it."""
    effects, recorded, asked_before = [], set(), 0
    model.requests.clear()
    async with Kernova.create(url=daemon.url) as app:
        for name in ("first", "second"):
            app.tool(name, execute=lambda _params, name=name: effects.append(name) or name)
        asking = asyncio.create_task(app.ask("go", thread_id="t"))
        await eventually(lambda: asking.done() or daemon.process.returncode is not None)
        killed = not asking.done()
        if killed:
            database = apsw.Connection(str(daemon.data_dir / "kernova.db"), flags=apsw.SQLITE_OPEN_READONLY)
            recorded = database.execute("SELECT key FROM steps WHERE name = 'model.call'").fetchall()
            database.close()
            asked_before = len(model.requests)
            await daemon.start()
        result = await asking

        assert (result.answer, sorted(effects)) == ("first then second", ["first", "second"])
        assert len(model.requests) - asked_before == result.usage.model_calls - len(recorded)
        types = [event.type for event in (await app.get_kernel().events.list(run_id=result.run_id)).items]
        assert sorted(types) == [
            "intent.completed",
            "intent.created",
            *["tool.called"] * 2,
            *["tool.completed"] * 2,
        ]
        messages = (await app.thread("t").get_context()).messages
        assert [message.content for message in messages if message.role != "assistant"] == [
            "go",
            "first",
            "second",
        ]
    assert "Traceback" not in daemon.log
    return killed


async def test_a_model_call_with_no_result_is_sent_again(process, model):
    await process.start()
    model.script(lambda _request: asyncio.Event().wait(), "second try")
    async with Kernova.create(url=process.url) as app:
        handle = await app.submit("go")
        await eventually(lambda: model.requests)
        await process.crash_and_restart()
        assert (await handle.result()).answer == "second try"


async def test_a_pending_approval_outlives_its_client_and_the_daemon(process, model):
    await process.start()
    effects = []
    model.default = then_report(call("deploy"))

    def with_tool(app):
        return app.tool("deploy", execute=lambda: effects.append(1) or "deployed", requires_approval=True)

    async with Kernova.create(url=process.url, name="ops") as app:
        run_id = (await with_tool(app).submit("go")).run_id
        approval = await pending_approval(app)
    await process.crash_and_restart()

    async with Kernova.create(url=process.url, name="operator") as operator:
        kernel = operator.get_kernel()
        first, second = await asyncio.gather(
            kernel.approvals.decide(approval.id, "approve"),
            kernel.approvals.decide(approval.id, "deny"),
            return_exceptions=True,
        )
        assert (first.status, type(second)) == ("approved", Conflict)

        async def waits_for_handler():
            return (await kernel.runs.get(run_id)).waiting_on == ["tool handler `deploy` of app `ops`"]

        await eventually(waits_for_handler)
        async with Kernova.create(url=process.url, name="ops") as app:
            with_tool(app)
            assert ((await kernel.runs.wait(run_id)).output, effects) == ({"answer": "deployed"}, [1])


async def test_a_graceful_stop_lets_a_tool_run_on_and_asks_again_later(process, model):
    await process.start(engine__shutdown_timeout_ms=50)
    effects, release = [], asyncio.Event()

    async def slow():
        effects.append(1)
        await release.wait()
        return "finished"

    model.default = then_report(call("slow"))
    async with Kernova.create(url=process.url) as app:
        handle = await app.tool("slow", execute=slow).submit("go")
        await eventually(lambda: effects)
        assert await process.stop() == 0
        await process.start()
        release.set()
        assert ((await handle.result()).answer, effects) == ("finished", [1])
