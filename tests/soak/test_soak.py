"""The soak is too long for the suite. These keep its load working, and show that its check can fail."""

import asyncio
import os
import shutil

import pytest

from kernova_client import Kernova
from tests.soak import allocations, gauges, load
from tests.support.waiting import eventually

SHAPES = {
    "flat": (lambda time: 1, True),
    "warms up": (lambda time: min(time * 4, 1), True),
    "a saw's teeth": (lambda time: 1 + (time * 60 % 1) / 2, True),
    "one spike": (lambda time: 3 if 0.9 < time < 0.95 else 1, True),
    "grows": (lambda time: 1 + 2 * time, False),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_only_steady_growth_fails_the_check(shape):
    curve, is_level = SHAPES[shape]
    usual = {"descriptors": 35, "child processes": 8, "database, MB": 4, "WAL, MB": 12, "rows in runs": 700}
    samples = [
        gauges.Sample(at, {"ask": at}, {gauge: value * curve(at / 240) for gauge, value in usual.items()})
        for at in range(240)
    ]
    assert [trend.is_level for trend in gauges.trends(samples)] == [is_level] * len(usual)


def test_a_machine_that_turns_quiet_may_keep_more_rows_but_not_more_descriptors():
    paces = [1] * 160 + [2] * 80
    samples = [
        gauges.Sample(
            at, {"ask": at, "ingest": sum(paces[:at])}, {"rows in runs": 700 * pace, "descriptors": 35 * pace}
        )
        for at, pace in enumerate(paces)
    ]
    assert [trend.is_level for trend in gauges.trends(samples)] == [True, False]


@pytest.mark.skipif(not shutil.which("bwrap") and not os.environ.get("CI"), reason="bwrap is not installed")
async def test_each_job_of_the_load_succeeds_and_the_gauges_see_a_planted_leak(process, model):
    await load.start(process, model, retention_s=60, leaks=allocations.LEAKS)
    async with Kernova.create(url=process.url, name="soak") as app:
        mix = load.Load(process, app)
        await mix.define()
        await asyncio.gather(*(job(mix, 2) for job in load.JOBS))
        await eventually(mix.is_at_rest)
        sample = await gauges.of_processes(process) | gauges.of_storage(process)
        leaked = await gauges.of_processes(process, jobs=30_000)
    assert [gauge for gauge, value in sample.items() if not value and not gauge.startswith(gauges.ROWS)] == []
    assert sample["rows in runs"] > len(load.JOBS)
    assert leaked["daemon objects"] - sample["daemon objects"] > 60_000
    assert leaked["daemon heap, kB"] - sample["daemon heap, kB"] > 3000
