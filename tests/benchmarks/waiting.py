"""What runs that wait on an approval cost: the daemon's memory, and the time that a new ask takes.

    python -m tests.benchmarks.waiting [--runs 10000] [--kind workflow|ask]

Two daemons are started and warmed up alike, and one is then given the runs. Asks go to the two in turn, one at
a time, so that whatever else the machine does slows both. The model answers at once, from another process.
"""

import argparse
import asyncio
import contextlib
import statistics
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.benchmarks import instant_model
from tests.benchmarks.contenders import GOAL, add, answer
from tests.benchmarks.racing import resident_mb
from tests.support.daemons import DaemonProcess
from tests.support.waiting import eventually

AT_ONCE = 50
ASKS = 300


@contextlib.asynccontextmanager
async def warm_daemon(folder, model_url):
    settings = {
        "models__default": "openai/instant",
        "providers__openai__base_url": model_url,
        "rate_limits__requests_per_minute": 0,
        "memory__embedder": "none",
    }
    daemon = await DaemonProcess(folder).start(**settings)
    try:
        async with (
            Kernova.create(url=daemon.url, name="free") as app,
            Kernova.create(url=daemon.url, name="held") as held,
        ):
            app.agent("adder", tools=[add])
            held.tool("add", execute=lambda _params: 5, requires_approval=True).agent("adder", tools=["add"])
            held.workflow({"id": "gate", "steps": [{"id": "sign-off", "type": "approval"}]})
            held._client.notices.muted.add("approval")
            for _ in range(50):
                await timed_ask(app)
            yield daemon, app, held
    finally:
        await daemon.stop()


async def timed_ask(app):
    start = time.perf_counter()
    result = await app.ask(GOAL)
    assert result.answer == "".join(answer(5)), result.answer
    return (time.perf_counter() - start) * 1000


async def fill(app, kind, count):
    kernel = app.get_kernel()

    def start():
        return kernel.workflows.start(id="gate") if kind == "workflow" else app.submit(GOAL)

    async def all_wait(expected):
        return (await kernel.daemon.status()).runs["waiting"] == expected

    for started in range(0, count, AT_ONCE):
        await asyncio.gather(*(start() for _ in range(min(AT_ONCE, count - started))))
    await eventually(lambda: all_wait(count), 120)
    assert len((await kernel.approvals.list(limit=1)).items) == 1


async def main(kind, count):
    with tempfile.TemporaryDirectory() as folder:
        async with (
            instant_model.running() as url,
            warm_daemon(Path(folder, "idle"), url) as (_, idle, _),
            warm_daemon(Path(folder, "full"), url) as (daemon, full, held),
        ):
            before = resident_mb(daemon.process.pid)
            await fill(held, kind, count)
            after = resident_mb(daemon.process.pid)
            print(f"{count} waiting {kind}s: {before:.1f} MB, then {after:.1f} MB (+{after - before:.1f})")

            times = [(await timed_ask(idle), await timed_ask(full)) for _ in range(ASKS)]
            for name, each in zip(("idle", "full"), zip(*times, strict=True), strict=True):
                median, slow = statistics.median(each), statistics.quantiles(each, n=20)[-1]
                print(f"An ask on the {name} daemon: median {median:.1f} ms, 95th percentile {slow:.1f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--kind", choices=["workflow", "ask"], default="workflow")
    options = parser.parse_args()
    asyncio.run(main(options.kind, options.runs))
