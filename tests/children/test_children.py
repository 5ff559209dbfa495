import asyncio
import os

from kernovad.children import spawn
from tests.support.daemons import is_alive, script
from tests.support.waiting import eventually

# A command that ignores SIGTERM, with a descendant that has left its session.
STUBBORN = "trap '' TERM; setsid sleep 600 & echo $$ $!; wait"

PARENT = """
import asyncio, os, sys
from kernovad.children import spawn

async def main():
    await spawn(["sh", "-c", sys.argv[1]], os.environ)
    await asyncio.Event().wait()

asyncio.run(main())
"""


async def test_no_descendant_outlives_a_parent_that_is_killed():
    async with script(PARENT, STUBBORN) as parent:
        pids = (await parent.stdout.readline()).decode().split()
        assert [is_alive(pid) for pid in pids] == [True, True]
    await eventually(lambda: not any(map(is_alive, pids)))


async def test_a_commands_exit_ends_its_descendants_and_keeps_its_status():
    child = await spawn(
        ["sh", "-c", "setsid sleep 600 & echo $!; exit 7"], os.environ, stdout=asyncio.subprocess.PIPE
    )
    pid = int(await child.process.stdout.read())
    await child.stop()
    assert (child.process.returncode, is_alive(pid)) == (7, False)
