"""The soak is too long for the suite. These keep its load working, and show that its check can fail."""

import asyncio
import os
import shutil

import pytest

from kernova_client import Kernova
from tests.soak import gauges, load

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
    usual = {"descriptors": 35, "child processes": 4, "database, MB": 4, "WAL, MB": 4, "rows in runs": 700}
    samples = [{gauge: value * curve(at / 240) for gauge, value in usual.items()} for at in range(240)]
    assert [trend.is_level for trend in gauges.trends(samples)] == [is_level] * len(usual)


def test_a_leak_of_400_bytes_a_job_fails_the_check():
    samples = [{"daemon memory, MB": 140 + 20_000 * 400 / 1e6 * at / 240} for at in range(240)]
    assert [trend.is_level for trend in gauges.trends(samples)] == [False]


@pytest.mark.skipif(not shutil.which("bwrap") and not os.environ.get("CI"), reason="bwrap is not installed")
async def test_each_job_of_the_load_succeeds_and_each_gauge_reads(process, model):
    await load.start(process, model, retention_s=60)
    async with Kernova.create(url=process.url, name="soak") as app:
        mix = load.Load(process, app)
        await mix.define()
        await asyncio.gather(*(job(mix, 2) for job in load.JOBS))
        sample = gauges.read(process)
    assert [gauge for gauge, value in sample.items() if not value and not gauge.startswith(gauges.ROWS)] == []
    assert sample["rows in runs"] > len(load.JOBS)
