import asyncio

from kernova_client import Kernova
from kernovad.engine import execution
from tests.support.waiting import eventually


async def test_a_call_that_is_on_its_way_to_a_client_that_closes_is_served_once(daemon, kernel, monkeypatch):
    effects, is_chosen, begin = [], asyncio.Event(), execution._Call.begin

    async def begin_on_a_slow_disk(*args, **options):
        is_chosen.set()
        await eventually(lambda: not peer.offers)
        await asyncio.sleep(0.1)
        await begin(*args, **options)

    monkeypatch.setattr(execution._Call, "begin", begin_on_a_slow_disk)

    async def append(_arguments):
        await asyncio.sleep(0)
        effects.append(1)

    leaving = await Kernova.create(url=daemon.url, name="test")
    await leaving.tool("append", execute=append).ready()
    (peer,) = [each for each in daemon.core.peers.connected if each.offers]

    invoked = asyncio.create_task(kernel.tools.invoke(name="append", arguments={}))
    await is_chosen.wait()
    await leaving.close()
    assert effects == [1]
    assert (await invoked).success
