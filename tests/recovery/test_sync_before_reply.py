"""SIGKILL leaves the page cache whole, so it cannot show a missing fsync. The daemon's system calls can."""

import asyncio
import os
import re
import shutil
import sys

import aiohttp
import pytest

from kernova_client import Context, Kernova, WebhookChannelAdapter
from tests.support.model_server import call, tool_results
from tests.support.raw import RawClient
from tests.support.waiting import eventually, pending_approval

pytestmark = pytest.mark.skipif(
    not shutil.which("strace") and os.environ.get("CI") != "true", reason="strace is not installed"
)

CALLS = "pwrite64,write,writev,sendto,sendmsg,fsync,fdatasync"
AT_ONCE = 8

DAEMON = """
import pathlib, sys
from kernovad.daemon.process import run_daemon
run_daemon(pathlib.Path(sys.argv[1]), {"gateway": {"port": 0}}, lambda _: print(flush=True), durable=%s)
"""


@pytest.fixture
async def traced(model, tmp_path, request):
    """A daemon under strace. Awaiting what this gives stops it, and returns its system calls."""
    trace, data_dir = tmp_path / "trace", tmp_path / "data"
    strace = await asyncio.create_subprocess_exec(
        *("strace", "--follow-forks", "--seccomp-bpf", "-y", "-s", "65536", "-e", CALLS, "-o", trace),
        *(sys.executable, "-c", DAEMON % request.param, data_dir),
        stdout=asyncio.subprocess.PIPE,
    )
    assert await strace.stdout.readline()

    async def stop():
        if strace.returncode is None:
            async with RawClient(data_dir) as client:
                await client.call("daemon.shutdown", shutdownTimeoutMs=0)
            await strace.wait()
        return trace.read_text().replace('\\"', '"').splitlines()

    yield stop
    await stop()


def syncs(trace):
    """The lines at which each successful sync of the write-ahead log began and ended."""
    began = {}
    for number, line in enumerate(trace):
        thread, text = line.split(maxsplit=1)
        if re.match(r"f(data)?sync\(\d+<.*-wal>", text):
            began[thread] = number
        if thread in began and not text.endswith("<unfinished ...>"):
            start = began.pop(thread)
            if text.endswith("= 0"):
                yield start, number


def is_synced_first(trace, stored, sent):
    """Whether the commit that first holds one text was synced before a socket first carried all the others."""
    log_writes = [
        number for number, line in enumerate(trace) if re.search(r" pwrite64\(\d+<[^>]*-wal>", line)
    ]
    written = next(number for number in log_writes if stored in trace[number])
    told = next(
        number
        for number, line in enumerate(trace)
        if re.search(r"\(\d+<socket:", line)
        and any(all(text in message for text in sent) for message in line.split("\\n"))
    )
    return any(written < start and end < told for start, end in syncs(trace))


async def acknowledge(data_dir, method, mark, **params):
    """Make a call that stores `mark`, under an id by which its reply is known."""
    async with RawClient(data_dir) as client:
        reply = await client.exchange(
            {"jsonrpc": "2.0", "id": f"re {mark}", "method": method, "params": params}
        )
    assert "result" in reply, reply
    return mark, [f'"id":"re {mark}"']


@pytest.mark.parametrize("traced", [True], indirect=True)
async def test_nothing_is_acknowledged_before_it_is_synced(traced, model, tmp_path):
    data_dir = tmp_path / "data"
    model.default = lambda request: "the-answer" if tool_results(request) else call("pay")
    async with Kernova.create(url=f"unix://{data_dir}/kernova.sock", name="default") as app:
        kernel, call_ids, heard = app.get_kernel(), [], []

        @app.tool(requires_approval=True)
        def pay(ctx: Context):
            call_ids.append(ctx.call_id)
            return "the-result"

        app.channel("hook", WebhookChannelAdapter())
        await kernel.events.subscribe("noted", heard.append)
        asking = asyncio.create_task(app.ask("the-goal"))
        approval = await pending_approval(app)
        promises = [
            await acknowledge(
                data_dir,
                "approval.decide",
                "the-reason",
                id=approval.id,
                decision="approve",
                reason="the-reason",
            )
        ]
        await asking
        promises += [
            (approval.id, [approval.id]),
            ('"keeper"', ["handler.invoke", call_ids[0]]),
            ("the-result", ["handler.ack", call_ids[0]]),
            ("the-answer", ["the-answer"]),
        ]

        # At once, so that they share commits, and arrive while another's is being synced.
        model.default = "ok"
        calls = {
            "intent.submit": lambda mark: {"goal": mark},
            "task.enqueue": lambda mark: {"handler": "later", "payload": mark},
            "event.publish": lambda mark: {"type": "noted", "data": {"mark": mark}},
            "memory.remember": lambda mark: {"content": mark},
            "thread.addMessage": lambda mark: {"threadId": "t", "role": "user", "content": mark},
            "schedule.define": lambda mark: {"name": mark, "cron": "@yearly", "goal": "Wait."},
        }
        marks = {f"<{method} {number}>": method for number in range(AT_ONCE) for method in calls}
        promises += await asyncio.gather(
            *(acknowledge(data_dir, method, mark, **calls[method](mark)) for mark, method in marks.items())
        )
        await eventually(lambda: len(heard) == AT_ONCE)
        promises += [(event.data["mark"], ['"method":"event"', event.data["mark"]]) for event in heard]

        hook = f"{(await kernel.gateway.status()).url}/hooks/hook"
        async with aiohttp.ClientSession() as http, http.post(hook, json={"text": "the-alert"}) as response:
            promises.append(("the-alert", [(await response.json())["id"]]))

    trace = await traced()
    assert [promise for promise in promises if not is_synced_first(trace, *promise)] == []


@pytest.mark.parametrize("traced", [False], indirect=True)
async def test_a_daemon_that_does_not_sync_is_caught(traced, tmp_path):
    promise = await acknowledge(
        tmp_path / "data", "task.enqueue", "the-task", handler="later", payload="the-task"
    )
    assert not is_synced_first(await traced(), *promise)
