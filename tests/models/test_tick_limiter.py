import asyncio
from collections import Counter

from kernovad.models.ticks import TickLimiter


async def test_a_crowd_goes_through_in_order_and_a_few_to_each_turn_of_the_loop():
    tick_limiter, turn, passed = TickLimiter(4), 0, {}

    async def go(number):
        await tick_limiter.enter()
        passed[number] = turn

    crowd = [asyncio.create_task(go(number)) for number in range(100)]
    await asyncio.sleep(0)
    crowd[50].cancel()
    while not all(task.done() for task in crowd):
        turn += 1
        await asyncio.sleep(0)

    assert list(passed) == [number for number in range(100) if number != 50]
    assert max(Counter(passed.values()).values()) == 4
