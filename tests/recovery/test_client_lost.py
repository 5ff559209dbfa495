"""The client dies or goes away in the middle of a handler."""

import asyncio

import pytest

from kernova_client import Context, Kernova
from kernovad import clock
from tests.support.daemons import script
from tests.support.model_server import call, then_report
from tests.support.raw import RawClient
from tests.support.waiting import eventually, pending_approval, run_in_status

DOOMED = """
import asyncio, sys
from kernova_client import Context, Kernova

async def main():
    async with Kernova.create(url=sys.argv[1], name="test") as app:
        @app.tool(idempotent=sys.argv[2] == "idempotent")
        async def work(ctx: Context):
            if sys.argv[3:]:
                await app.ask("inner")
            print(ctx.call_id)
            await asyncio.Event().wait()

        await app.ask("go", run_id="r")

asyncio.run(main())
"""


@pytest.fixture
def settings():
    return {"engine": {"client_grace_ms": 200}}


async def killed_in_tool(daemon, *args):
    async with script(DOOMED, daemon.url, *args) as doomed:
        return (await doomed.stdout.readline()).decode().strip()


async def test_an_idempotent_tool_is_called_again_with_the_same_call_id(daemon, app, kernel, model):
    model.default = then_report(call("work"))
    call_id = await killed_in_tool(daemon, "idempotent")

    @app.tool(idempotent=True)
    def work(ctx: Context) -> str:
        return f"{ctx.call_id} attempt {ctx.attempt}"

    assert (await kernel.runs.wait("r")).output == {"answer": f"{call_id} attempt 2"}


async def test_a_handler_that_runs_again_gets_back_the_calls_that_had_succeeded(daemon, app, kernel, model):
    model.default = then_report(None)
    model.script(call("work"), "first inner answer", "second inner answer")
    await killed_in_tool(daemon, "idempotent", "with a child")

    @app.tool(idempotent=True)
    async def work() -> list:
        return [(await app.ask("inner")).answer for _ in range(2)]

    assert (await kernel.runs.wait("r")).output == {"answer": '["first inner answer","second inner answer"]'}


@pytest.mark.parametrize(
    ("decision", "answer", "count"), [("approve", "ran again", 1), ("deny", "nobody knows", 0)]
)
async def test_any_other_tool_waits_for_a_decision(daemon, app, kernel, model, decision, answer, count):
    model.default = then_report(call("work"))
    await killed_in_tool(daemon, "once")
    effects = []
    app.tool("work", execute=lambda: effects.append(1) or "ran again")
    approval = await pending_approval(app)
    assert (approval.reason, effects) == ("outcome_unknown", [])
    await kernel.approvals.decide(approval.id, decision)
    assert answer in (await kernel.runs.wait("r")).output["answer"]
    assert len(effects) == count


@pytest.mark.parametrize("settings", [{"engine": {"client_grace_ms": 3_600_000, "max_concurrent_runs": 1}}])
async def test_a_run_whose_client_is_away_is_parked_and_each_start_gives_the_grace_anew(daemon, app, model):
    """While it stayed `running`, a few kills of the daemon failed it with `crash_loop`."""
    model.script(call("work"))
    await killed_in_tool(daemon, "once")
    assert (await run_in_status(app, "r", "waiting")).waiting_on[0].startswith("client `")
    assert (await app.ask("Is the only slot free?")).success

    await daemon.restart(after_ms=7_200_000)
    await app.ask("This one has its turn after the other.", priority="low")
    await run_in_status(app, "r", "waiting")
    assert (await app.get_kernel().approvals.list()).items == []
    clock.jump(3_600_000)
    assert (await pending_approval(app)).reason == "outcome_unknown"


async def test_a_client_that_comes_back_too_late_still_settles_the_question(daemon, app, model, monkeypatch):
    model.default = then_report(call("work"))
    online, effects = asyncio.Event(), []
    async with Kernova.create(url=daemon.url, name="laptop") as laptop:
        dial = laptop._client.connection.dialer.dial

        async def dial_when_online(*callbacks):
            await online.wait()
            return await dial(*callbacks)

        async def work():
            effects.append(1)
            laptop._client.connection.wire.transport.abort()
            return "done offline"

        monkeypatch.setattr(laptop._client.connection.dialer, "dial", dial_when_online)
        handle = await laptop.tool("work", execute=work).submit("go")
        assert (await pending_approval(app)).reason == "outcome_unknown"
        online.set()
        assert ((await handle.result()).answer, effects) == ("done offline", [1])
        await eventually(lambda: not laptop._handlers._calls)


async def test_a_client_in_any_language_serves_a_tool_with_no_handshake(daemon, app, model):
    model.default = then_report(call("add", a=2, b=3))
    async with RawClient(daemon.data_dir) as raw:
        await raw.call("tool.define", name="add")
        first = await raw.call("intent.submit", goal="go")
        invoke = await raw.incoming()
        assert (invoke["method"], invoke["params"]["input"]) == ("handler.invoke", {"a": 2, "b": 3})
        raw.send({"jsonrpc": "2.0", "id": invoke["id"], "result": 5})
        assert (await raw.call("run.wait", **first))["output"] == {"answer": "5"}

        await raw.call("intent.submit", goal="go")
        await raw.incoming()
    assert (await pending_approval(app)).reason == "outcome_unknown"
