"""SIGKILL, for the daemon between the steps of a process, and for the client that holds one."""

import asyncio
import json

import pytest

from kernova_client import Context, Kernova, Process
from tests.support.daemons import script
from tests.support.model_server import call, tool_results
from tests.support.threads import process_in_status, reply, until

# Dies at each commit that ends a step, starts a process or stores a new state: just after it, or just before it
# for the first time. Each life is a fork, which saves importing everything again, and ends with its parent.
DAEMON = """
import ctypes, os, pathlib, signal, sys
import kernovad.daemon.process
from kernovad.cli import main
from kernovad.store import Store

when, commit = sys.argv.pop(1), Store._commit

def crashing_commit(store):
    progress = store._writer.execute('''SELECT (SELECT count(*) FROM steps WHERE status != 'started')
        + (SELECT total(1 + (snapshot ->> '$.state.paid')) FROM processes)''').get
    died = pathlib.Path(f"died-at-{progress}")
    dies = progress and not died.exists()
    if not dies or when == "after":
        commit(store)
    if dies:
        died.touch()
        os.kill(os.getpid(), signal.SIGKILL)

Store._commit = crashing_commit
while os.fork():
    assert os.wait()[1] == signal.SIGKILL
PR_SET_PDEATHSIG = 1
ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
main()
"""

CLIENT = """
import asyncio, sys
from kernova_client import Context, Kernova, Process

class Payroll(Process):
    async def call(self, ctx: Context):
        print("from", self.state["paid"])
        while self.state["paid"] < 3:
            await ctx.use_tool("pay")
            self.state["paid"] += 1
            if self.state["paid"] == int(sys.argv[2]):
                print("stuck")
                await asyncio.Event().wait()
            await self.save()
        return self.state

async def main():
    async with Kernova.create(url=sys.argv[1], name="payroll") as app:
        app.tool("pay", execute=lambda: print("paid")).tool("payroll", execute=lambda: Payroll(paid=0))
        await app.agent("clerk").ready()
        print("ready")
        await app.serve()

asyncio.run(main())
"""


def clerk(request):
    said = request["messages"][-1]["content"]
    return (
        "Started." if tool_results(request) else call("payroll") if said == "Pay" else said.splitlines()[-1]
    )


@pytest.mark.parametrize("when", ["before", "after"])
async def test_a_kill_of_the_daemon_between_every_two_steps_repeats_no_effect(process, model, tmp_path, when):
    # The two take turns, or the process's kills would keep falling in the ask's model call, as in a crash loop.
    effects, answered, model.default = [], asyncio.Event(), clerk

    class Wages(Process):
        async def call(self, ctx: Context):
            effects.append("called")
            await answered.wait()
            await ctx.use_tool("pay")
            self.state["paid"] = 1
            await self.save()
            effects.append("filed")
            return "All paid."

    await process.start(program=("-c", DAEMON, when))
    async with Kernova.create(url=process.url) as app:
        app.tool("payroll", execute=lambda: effects.append("started") or Wages(paid=0))
        app.tool("pay", execute=lambda: effects.append("paid"))
        thread = app.thread("t")
        await thread.send("Pay")
        seen = await until(thread)
        answered.set()
        seen += await until(thread)
        history = await thread.messages()

    assert effects == ["started", "called", "paid", "filed"]
    said = ["Pay", "tool_calls", "tool_results", "Started.", "tool_results", "All paid."]
    assert [each.text or each.type for each in seen] == said
    assert [each.role for each in history] == ["user", "assistant", "tool", "assistant", "user", "assistant"]
    assert len(list(tmp_path.glob("died-at-*"))) >= 15


async def test_a_process_is_restored_from_its_last_snapshot_when_its_client_returns(
    daemon, app, kernel, model
):
    async def lines(client, count):
        return [(await client.stdout.readline()).decode().strip() for _ in range(count)]

    model.default, thread = clerk, app.thread("t")
    async with script(CLIENT, daemon.url, "2") as first:
        assert await lines(first, 1) == ["ready"]
        await thread.send("Pay", agent="clerk")
        assert await reply(thread) == "Started."
        assert await lines(first, 4) == ["from 0", "paid", "paid", "stuck"]
    assert (await process_in_status(app, "waiting")).state == {"paid": 1}

    async with script(CLIENT, daemon.url, "0") as second:
        result, answer = await until(thread)
        assert result.results[0].output == json.loads(answer.text) == {"paid": 3}
        second.terminate()
        assert sorted((await second.stdout.read()).decode().splitlines()) == ["from 1", "paid", "ready"]
