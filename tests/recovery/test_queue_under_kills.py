"""2,000 tasks and their events, over three clients, while those clients and the daemon are killed at random."""

import asyncio
import contextlib
import random
from collections import Counter

import apsw

from kernova_client import Kernova
from tests.support.daemons import script
from tests.support.waiting import eventually

TASKS, CLIENTS, KILLS = 2000, 3, 12
SETTINGS = {"rate_limits__requests_per_minute": 0, "engine__task_backoff_ms": 10}

# Each client enqueues its share, notes every acknowledgement, and serves the queue. One that is started
# again repeats, by key, whatever it had not noted.
CLIENT = """
import asyncio, pathlib, sys
from kernova_client import DaemonUnavailable, Kernova

async def connect(url):
    # A first connection is not retried, and this one may be made while the daemon is dead.
    while True:
        try:
            return await Kernova.create(url=url, name="worker")
        except DaemonUnavailable:
            await asyncio.sleep(0.05)

async def main(url, notes, first, step, count):
    app = await connect(url)

    @app.task(concurrency=8, idempotent=True)
    async def work(number):
        await asyncio.sleep(0.02)
        await app.get_kernel().events.publish("worked", {"number": number})
        return number

    noted = {int(line.split()[0]) for line in pathlib.Path(notes).read_text().splitlines()}
    with open(notes, "a", buffering=1) as file:
        for number in range(int(first), int(count), int(step)):
            if number not in noted:
                id = await app.enqueue("work", number, key=f"task {number}", max_retries=100)
                file.write(f"{number} {id}\\n")
                await asyncio.sleep(0.005)
    await app.serve()

asyncio.run(main(*sys.argv[1:]))
"""


async def test_every_acknowledged_task_completes_and_every_event_fires_once(process, tmp_path):
    await process.start(**SETTINGS)
    async with Kernova.create(url=process.url, name="rules") as app:
        await app.agent("reader", tools=[]).trigger("notice", "worked", goal="Notice it").ready()
    notes = [tmp_path / f"acknowledged {number}" for number in range(CLIENTS)]
    database = apsw.Connection(str(process.data_dir / "kernova.db"))
    database.set_busy_timeout(10_000)

    def column(sql):
        return [row[0] for row in database.execute(sql)]

    def completed():
        return column("SELECT id FROM runs WHERE status = 'completed' AND kind = 'task'")

    def acknowledged():
        return dict(line.split() for path in notes for line in path.read_text().splitlines())

    async def wait_until(check):
        async def slowly():
            await asyncio.sleep(0.05)
            return check()

        await eventually(slowly, seconds=100)

    async with contextlib.AsyncExitStack() as stack:
        stack.callback(database.close)

        def start_client(number):
            notes[number].touch()
            arguments = map(str, (process.url, notes[number], number, CLIENTS, TASKS))
            return stack.enter_async_context(script(CLIENT, *arguments))

        clients = [await start_client(number) for number in range(CLIENTS)]
        victims = random.sample([None, None, None, *range(CLIENTS)] * (KILLS // 6), KILLS)
        # Placed by progress and not by time, so that every kill meets work in flight on any machine.
        for victim, mark in zip(victims, sorted(random.sample(range(TASKS - 200), KILLS)), strict=True):
            await wait_until(lambda mark=mark: len(completed()) > mark)
            if victim is None:
                await process.crash_and_restart(**SETTINGS)
            else:
                clients[victim].kill()
                clients[victim] = await start_client(victim)

        await wait_until(lambda: len(acknowledged()) == len(completed()) == TASKS)
        outputs = dict(database.execute("SELECT output, id FROM runs WHERE kind = 'task'"))
        assert outputs == acknowledged()
        assert column("SELECT count(*) FROM runs WHERE kind = 'task'") == [TASKS]
        assert column("SELECT max(attempt) FROM steps WHERE key = 'call'")[0] > 1

        published = column("SELECT seq FROM events WHERE type = 'worked'")
        fired = "SELECT caused_by FROM runs WHERE kind = 'ask'"
        await wait_until(lambda: max(published) in column(fired))
        assert len(published) == TASKS
        assert Counter(column(fired)) == Counter(published)
