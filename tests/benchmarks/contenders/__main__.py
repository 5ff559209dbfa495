"""One contender in a process of its own: `python -m tests.benchmarks.contenders NAME MODEL_URL FOLDER`.

Each line of standard input is an order, `KIND TURNS AT_ONCE`, and is answered with a line once every turn has
given the right answer. Each turn is on a thread of its own.
"""

import asyncio
import importlib
import itertools
import os
import resource
import sys

from tests.benchmarks.contenders import (
    ENTRIES,
    GOAL,
    SLOW_GOAL,
    SLOW_WORDS,
    STREAMED_GOAL,
    STREAMED_WORDS,
    answer,
    topic,
)

_numbers = itertools.count()


async def asked(contender, thread_id):
    text = await contender.ask(GOAL, thread_id)
    assert text == "".join(answer(5)), text


async def recalled(contender, thread_id):
    """No goal comes twice, so each must be embedded."""
    number = next(_numbers)
    text = await contender.ask(f"{GOAL} It is for question {number}, about {topic(number)}.", thread_id)
    assert text == "".join(answer(5)), text


async def streamed(contender, thread_id):
    pieces = await contender.stream(STREAMED_GOAL, thread_id)
    assert list(filter(None, pieces)) == answer(5, STREAMED_WORDS), pieces


async def slow(contender, thread_id):
    pieces = await contender.stream(SLOW_GOAL, thread_id)
    assert list(filter(None, pieces)) == answer("Slowly", SLOW_WORDS), pieces


async def obey(contender, kind, turns, at_once):
    turn = {"asked": asked, "recalled": recalled, "streamed": streamed, "slow": slow}[kind]
    left = iter(range(int(turns)))

    async def caller():
        for _ in left:
            await turn(contender, os.urandom(8).hex())

    await asyncio.gather(*(caller() for _ in range(int(at_once))))


async def main(open_contender, model_url, folder, model):
    orders = asyncio.StreamReader()
    await asyncio.get_running_loop().connect_read_pipe(
        lambda: asyncio.StreamReaderProtocol(orders), sys.stdin
    )
    async with open_contender(model_url, folder, model) as contender:
        async for order in orders:
            await obey(contender, *order.decode().split())
            print("done", flush=True)


if __name__ == "__main__":
    # Each stream is a socket, and the usual soft limit is 1,024.
    _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
    entry = ENTRIES[sys.argv[1]]
    module = importlib.import_module(f"{__package__}.{entry.module}")
    asyncio.run(main(getattr(module, entry.function), *sys.argv[2:], entry.model))
