import asyncio

from kernova_client import Kernova


async def test_a_call_that_is_on_its_way_to_a_client_that_closes_is_served_once(daemon, kernel):
    effects = []

    async def append(_arguments):
        await asyncio.sleep(0)
        effects.append(1)

    leaving = await Kernova.create(url=daemon.url, name="test")
    await leaving.tool("append", execute=append).ready()
    (peer,) = [each for each in daemon.core.peers.connected if each.offers]

    invoked = asyncio.create_task(kernel.tools.invoke(name="append", arguments={}))
    # The daemon has chosen this client, and is committing its note of that.
    while not peer.promised:
        await asyncio.sleep(0)
    await leaving.close()
    assert effects == [1]
    assert (await invoked).success
