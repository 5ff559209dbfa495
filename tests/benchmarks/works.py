"""The measurements. Each takes fresh lanes, and yields a measure's name, a contender's name and one sample.

Contenders take each round in turn, so that a machine whose speed drifts is as fair to one as to another.
"""

import asyncio
import contextlib
import statistics
import time

from kernova_client import Kernova
from tests.benchmarks.contenders import ENTRIES, topic
from tests.benchmarks.racing import resident_mb
from tests.support.daemons import DaemonProcess
from tests.support.waiting import eventually

AT_ONCE = 50
ROUNDS = 3
LAUNCHES = 5
CROWD = 1000
MEMORIES = 1000
QUICK = ("direct", "anthropic", "openai")
"""The contenders whose replies Kernova reads itself."""

_PING_EVERY_S = 0.005
_SETTLE_S = 2
_EMBEDDING_S = 300
_LITELLM_IMPORT_S = 8


async def turns(lanes):
    async for sample in _cpu(lanes, "turn", "asked", 200):
        yield sample


async def memories(lanes):
    """A turn on the direct transport, for an owner who has memories. The peers have no such search."""
    for lane in (each for each in lanes if each.name == "direct"):
        async with lane.script() as script:
            await script.run("asked")
            async with Kernova.create(data_dir=lane.folder) as app:
                for number in range(MEMORIES):
                    await app.remember(f"The user has paid {number} euros for {topic(number)}.")
                await eventually(lambda: _is_embedded(app), _EMBEDDING_S)
            async for sample in _cpu([lane], "recall", "recalled", 40):
                yield sample


async def _is_embedded(app):
    embedder = (await app.get_kernel().memory.stats()).embedder
    return embedder.state == "ready" and not embedder.pending


async def streams(lanes):
    async for sample in _cpu(lanes, "stream", "streamed", 50):
        yield sample


async def _cpu(lanes, measure, kind, usual):
    async with contextlib.AsyncExitStack() as stack:
        scripts = [await stack.enter_async_context(lane.script()) for lane in lanes]
        for script in scripts:
            await script.run(kind, AT_ONCE, AT_ONCE)
        for script in scripts * ROUNDS:
            # CPU is counted in ticks of 10 ms, so the quickest needs more turns for the same precision.
            count = usual * (5 if script.lane.name in QUICK else 1)
            before = script.cpu_seconds()
            seconds = await script.run(kind, count, AT_ONCE)
            yield measure, script.lane.name, (script.cpu_seconds() - before) * 1000 / count
            yield f"{measure}_rate", script.lane.name, count / seconds


async def launches(lanes):
    """Each folder has served one script already, so that nobody is timed while it creates its tables."""
    for lane in lanes:
        await _launch(lane)
        await lane.stop_daemon()
    for lane in lanes * LAUNCHES:
        began = time.perf_counter()
        async with lane.script() as first:
            await first.run("asked")
            yield "cold", lane.name, (time.perf_counter() - began) * 1000
            if lane.daemon:
                yield "warm", lane.name, await _launch(lane)
        await lane.stop_daemon()


async def _launch(lane):
    began = time.perf_counter()
    async with lane.script() as script:
        await script.run("asked")
        return (time.perf_counter() - began) * 1000


async def memory(lanes):
    for lane in lanes:
        if not ENTRIES[lane.name].is_peer:
            yield "idle", lane.name, await _unused_daemon_mb(lane)
        async with lane.script() as script:
            await script.run("asked")
            await asyncio.sleep(_SETTLE_S)
            yield "used", lane.name, resident_mb(lane.daemon or script.pid)


async def _unused_daemon_mb(lane):
    model = ENTRIES[lane.name].model
    key = {f"providers__{model.partition('/')[0]}__api_key": "none"}
    daemon = await DaemonProcess(lane.folder / "unused").start(models__default=model, **key)
    try:
        await asyncio.sleep(_SETTLE_S if lane.name == "direct" else _LITELLM_IMPORT_S)
        return resident_mb(daemon.process.pid)
    finally:
        await daemon.stop()


async def crowd(lanes):
    """One round is enough for the peers, which take long, and have no daemon to ping."""
    for lane in lanes:
        async with lane.script() as script:
            await script.run("slow")
            if not lane.daemon:
                yield "crowd", lane.name, await script.run("slow", CROWD, CROWD)
                continue
            for _ in range(ROUNDS if lane.name in QUICK else 1):
                async with _pinging(lane) as delays:
                    seconds = await script.run("slow", CROWD, CROWD)
                yield "crowd", lane.name, seconds
                yield "ping", lane.name, statistics.quantiles(delays, n=100, method="inclusive")[-1]


@contextlib.asynccontextmanager
async def _pinging(lane):
    """Pings leave on time whether or not the last was answered, so that a stall counts for as long as it lasts."""
    delays = []

    async def ping():
        began = time.perf_counter()
        await daemon.ping()
        delays.append((time.perf_counter() - began) * 1000)

    async def keep_pinging():
        while True:
            pings.create_task(ping())
            await asyncio.sleep(_PING_EVERY_S)

    async with Kernova.create(data_dir=lane.folder) as app, asyncio.TaskGroup() as pings:
        daemon = app.get_kernel().daemon
        pinger = pings.create_task(keep_pinging())
        yield delays
        pinger.cancel()


WORKS = {work.__name__: work for work in (turns, memories, streams, launches, memory, crowd)}
