import asyncio
from datetime import datetime

from kernovad import clock
from tests.support.waiting import eventually

MINUTE, HOUR, DAY = 60_000, 3_600_000, 86_400_000


def set_clock(time):
    clock.jump(int(datetime.fromisoformat(time).timestamp() * 1000) - clock.now())


async def firings(proxy, name, count, ended=True):
    """A rule's history, oldest first, once it has this many firings and, by default, their runs have ended."""

    async def enough():
        items = (await proxy.history(name=name, limit=10_000)).items[::-1]
        is_open = any(each.status in ("pending", "running", "waiting") for each in items)
        return items if len(items) >= count and not (ended and is_open) else None

    return await eventually(enough)


async def events(kernel, pattern, count=1):
    async def enough():
        items = (await kernel.events.list(pattern=pattern, limit=10_000)).items
        return items if len(items) >= count else None

    return await eventually(enough)


def outcomes(history):
    return [firing.outcome for firing in history]


def goals(model):
    said = ([each for each in request["messages"] if each["role"] == "user"] for request in model.requests)
    return [messages[-1]["content"] for messages in said]


async def moment():
    """Time for what should not happen to happen. A slow machine makes such a check weaker, never flaky."""
    await asyncio.sleep(0.25)
