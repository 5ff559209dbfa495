"""Leaks too slow for a soak's allowance to catch every time."""

import asyncio
import gc
import itertools
import sys

from kernovad import clock
from kernovad.automation.cron import Once
from kernovad.automation.timers import Timers
from kernovad.budgets.rates import _Windows

ROUNDS = 2000


def objects():
    gc.collect()
    return sys.getallocatedblocks()


async def test_a_timer_that_has_rung_leaves_nothing_behind():
    rung, ids = asyncio.Event(), itertools.count()
    timers = Timers(rung.set)

    async def ring(times):
        for _ in range(times):
            rung.clear()
            timers.set(str(next(ids)), Once(), clock.now() - 1)
            await rung.wait()

    await ring(100)
    before = objects()
    await ring(ROUNDS)
    assert objects() - before < ROUNDS / 2
    timers.close()


def test_a_steady_owner_under_a_high_rate_limit_is_remembered_for_a_minute():
    windows, before = _Windows(100_000), objects()
    for second in range(ROUNDS):
        windows.take("ann", second * 1000)
    assert objects() - before < ROUNDS / 2
