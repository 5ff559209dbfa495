import asyncio
import contextlib
import itertools
import re
import shutil
import socket
import sqlite3
import sys

import httpx

from kernova_client import Kernova
from tests.support.daemons import ROOT, python
from tests.support.model_server import call, tool_results
from tests.support.waiting import eventually

EXAMPLE = ROOT / "examples/support-app"
CUSTOMER, STAFF = {"Authorization": "Bearer globex-ann"}, {"Authorization": "Bearer globex-staff"}
MAX_SMALL_REFUNDS = 150


async def test_its_own_tests_pass(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "app")
    code, out, _ = await python("-m", "pytest", "-q", folder)
    assert (code, "4 passed" in out) == (0, True), out


def changed_version(folder):
    """Other instructions, a refund with one more parameter, and a follow-up with one more step."""
    source = (shutil.copytree(EXAMPLE, folder) / "support.py").read_text()
    for old, new in [
        ("You are a shop's", "Version two. You are a shop's"),
        ("le=100_000)], ctx: Context[Account]", "le=100_000)], ctx: Context[Account], why: str = ''"),
        ("    return stars", "    await ctx.step('note', print, stars)\n    return stars"),
    ]:
        assert old in source
        source = source.replace(old, new)
    (folder / "support.py").write_text(source)
    return folder


class Worker:
    async def start(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            self.http = httpx.AsyncClient(
                base_url=f"http://127.0.0.1:{listener.getsockname()[1]}", timeout=60
            )
            flags = ("--app-dir", folder, "--fd", str(listener.fileno()), "--log-level", "warning")
            self.process = await asyncio.create_subprocess_exec(
                sys.executable, "-m", "uvicorn", "web:api", *flags, pass_fds=[listener.fileno()]
            )
        return self

    async def stop(self):
        self.process.terminate()
        await self.process.wait()

    async def aclose(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()
        await self.http.aclose()


def refunding(request):
    asked = [message["content"] for message in request["messages"] if message["role"] == "user"]
    if tool_results(request) or not (wanted := re.findall(r"Refund (\d+)\.", str(asked[-1]))):
        return "Done."
    return call("refund", order="G-1", cents=int(wanted[-1]))


async def test_a_deploy_under_load_with_a_crash_pays_each_refund_once(process, model, monkeypatch, tmp_path):
    monkeypatch.setenv("KERNOVA_URL", process.url)
    monkeypatch.setenv("KERNOVA_THREAD_HISTORY", "false")
    monkeypatch.setenv("KERNOVA_RATE_LIMITS__REQUESTS_PER_MINUTE", "0")
    model.default = refunding
    await process.start()
    serving, runs, asked, is_deployed = [], [], [], asyncio.Event()

    async def ask(cents):
        """As a browser behind a load balancer would: again, with the same key, if a worker goes away."""
        for attempt in range(cents, cents + 20):
            with contextlib.suppress(httpx.TransportError):
                body = {"text": f"Refund {cents}.", "key": str(cents)}
                reply = await serving[attempt % len(serving)].http.post(
                    "/messages", json=body, headers=CUSTOMER
                )
                runs.append(reply.raise_for_status().json()["run"])
                asked.append(cents)
                return
        raise AssertionError(f"No worker took the refund of {cents}.")

    async def load():
        for cents in itertools.takewhile(lambda _: not is_deployed.is_set(), range(1, MAX_SMALL_REFUNDS)):
            await ask(cents)
            await asyncio.sleep(0.04)

    async def waiting(count):
        pending = (await serving[0].http.get("/approvals", headers=STAFF)).json()
        return len(pending) == count and pending

    async def approve(approvals):
        """Every other one is edited down by 1000."""
        for each in approvals:
            cents = each["arguments"]["cents"]
            body = {
                "decision": "approve",
                "arguments": each["arguments"] | {"cents": cents - cents % 2 * 1000},
            }
            (
                await serving[0].http.post(f"/approvals/{each['id']}", json=body, headers=STAFF)
            ).raise_for_status()

    async with contextlib.AsyncExitStack() as stack:

        async def start_two(folder):
            workers = [
                await stack.enter_async_context(contextlib.aclosing(await Worker().start(folder)))
                for _ in "ab"
            ]
            for worker in workers:
                await worker.http.get("/messages", headers=CUSTOMER)
            serving.extend(workers)
            return workers

        old = await start_two(EXAMPLE)
        await asyncio.gather(*map(ask, range(3001, 3009)))
        from_v1 = await eventually(lambda: waiting(8))
        loading = asyncio.create_task(load())
        stack.callback(loading.cancel)

        await start_two(changed_version(tmp_path / "v2"))
        await asyncio.gather(*map(ask, range(3009, 3013)))
        await eventually(lambda: waiting(12))
        await approve(from_v1[:4])
        await process.crash_and_restart()
        await asyncio.gather(*(worker.http.get("/messages", headers=CUSTOMER) for worker in serving))
        for worker in old:
            serving.remove(worker)
            await worker.stop()
        await approve(await eventually(lambda: waiting(8)))
        is_deployed.set()
        await loading

        async with Kernova.create(name="observer") as app:
            assert all([(await app.get_run(run).result()).success for run in runs])
            follow_ups = await app.get_kernel().runs.list(kind="workflow", limit=1000)
        assert await waiting(0) == []

    with contextlib.closing(sqlite3.connect(tmp_path / "globex.db")) as db:
        paid = [cents for (cents,) in db.execute("SELECT cents FROM refunds")]
    assert sorted(paid) == sorted(cents - cents % 2 * 1000 if cents > 2000 else cents for cents in asked)
    assert len(follow_ups.items) == len(paid) > 12
    assert "Version two." in str(model.requests[-1]["messages"][0])
