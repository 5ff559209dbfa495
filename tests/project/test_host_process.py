import asyncio

import msgspec
import pytest

from kernovad.project.messages import LoadError, Refused
from kernovad.project.process import HostProcess


@pytest.mark.parametrize("turns", range(3))
async def test_a_stop_that_comes_with_the_hosts_answer_is_not_lost(turns):
    """Or the supervisor would carry on, and the daemon wait for it for ever."""
    host = HostProcess.__new__(HostProcess)
    host._reader = asyncio.StreamReader()

    async def supervise():
        await host.outcome()
        await asyncio.Event().wait()

    supervising = asyncio.create_task(supervise())
    await asyncio.sleep(0.01)
    host._reader.feed_data(msgspec.json.encode(Refused(LoadError("wrong"))) + b"\n")
    for _ in range(turns):
        await asyncio.sleep(0)
    supervising.cancel()
    await asyncio.wait([supervising], timeout=5)
    assert supervising.cancelled()
