"""Below a limit, work grows no faster than the input. Work is counted here, and timed in the benchmark."""

import asyncio
import cProfile
import itertools

import apsw
import pytest

from tests.limits.inputs import INPUTS, Inputs
from tests.support.model_server import call


@pytest.fixture
def settings(meter):
    return {
        "gateway": {"port": 0},
        "rate_limits": {"requests_per_minute": 100_000},
        "models": {"context_sizes": {"openai/scripted": 10**9}},
    }


def stored_bytes(daemon):
    db = daemon.core.store.reader
    return (db.value("PRAGMA page_count") - db.value("PRAGMA freelist_count")) * db.value("PRAGMA page_size")


class Meter:
    """Counts SQLite's instructions, in tens, on every connection that is opened."""

    instructions = 0

    def attach(self, connection):
        connection.set_progress_handler(self._tick, 10)

    def _tick(self):
        self.instructions += 10
        return False


@pytest.fixture
def meter(monkeypatch):
    meter = Meter()
    monkeypatch.setattr(apsw, "connection_hooks", [meter.attach])
    return meter


async def work(daemon, meter, sending):
    before, meter.instructions = stored_bytes(daemon), 0
    with cProfile.Profile() as profile:
        await sending
    return {
        "function calls": sum(entry.callcount for entry in profile.getstats()),
        "SQL instructions": meter.instructions,
        "bytes": stored_bytes(daemon) - before,
    }


async def test_eight_times_the_input_is_about_eight_times_the_work(daemon, meter, app, model):
    inputs = await Inputs(daemon, app, model).define()
    # Room for whatever else the daemon does meanwhile, and for a few pages that happen to split.
    slack = {"function calls": 5000, "SQL instructions": 5000, "bytes": 150_000}
    faults = []
    for name, (send, size, _) in INPUTS.items():
        small, large = [await work(daemon, meter, send(inputs, each)) for each in (size // 8, size)]
        faults += [
            (name, unit, small, large) for unit in slack if large[unit] > 12 * small[unit] + slack[unit]
        ]
    assert faults == []


async def test_a_run_stores_as_much_for_its_last_model_call_as_for_its_first(daemon, app, model):
    sizes = []

    def reply(_request):
        sizes.append(stored_bytes(daemon))
        return call("read") if len(sizes) < 25 else "Done."

    model.default = reply
    assert (await app.tool("read", execute=lambda _params: "x" * 20_000).ask("Go.")).success
    assert max(after - before for before, after in itertools.pairwise(sizes)) < 4 * 20_000


async def test_what_is_polled_does_not_read_finished_runs(meter, app, kernel):
    async def instructions():
        counts = []
        for _ in range(3):
            meter.instructions = 0
            await kernel.queue.stats()
            await kernel.queue.stats(owner="default")
            await kernel.daemon.status()
            counts.append(meter.instructions)
        return min(counts)

    async def finish(count):
        tasks = await asyncio.gather(*(app.enqueue("job") for _ in range(count)))
        await asyncio.gather(*map(kernel.runs.wait, tasks))

    app.task("job", lambda: None)
    await finish(1)
    few = await instructions()
    assert few > 0
    await finish(200)
    assert await instructions() < few + 200
