import asyncio

from kernova_client import Kernova


async def test_a_close_while_serving_is_still_starting_ends_it_quietly(daemon):
    for turns in range(4):
        app = await Kernova.create(url=daemon.url)
        serving = asyncio.create_task(app.agent("clerk").serve())
        for _ in range(turns + 1):
            await asyncio.sleep(0)
        await app.close()
        assert await serving is None
