"""The queue beside huey on SQLite with fsync.

    uv run --with huey python -m tests.benchmarks.task_queue [speed] [idle] [scale]

Both sides keep 64 no-op tasks in flight from one producer, and count a task once the producer has read
its result. With "no limit", the producer enqueues them all and reads the last result. Kernova's producer also
serves the tasks; huey's consumer is a process of its own.
"""

import asyncio
import contextlib
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict, deque
from pathlib import Path

import apsw

from kernova_client import Kernova
from tests.support.daemons import DaemonProcess

IN_FLIGHT, TASKS, ROUNDS, WAKES = 64, 2000, 3, 9
_EAGER = "--delay 0.001 --max-delay 0.001"
HUEY_OPTIONS = ["-w 4", *(f"-w {workers} {_EAGER}" for workers in (1, 2, 4)), f"-w 2 -k process {_EAGER}"]
"""Its default polling, and then polling a hundred times as often."""
FINISHED, PENDING = 1_000_000, 100_000

HUEY_APP = """
import time
from huey import SqliteHuey

huey = SqliteHuey(filename={path!r}, fsync=True)

@huey.task()
def nothing():
    return 1

@huey.task()
def now():
    return time.time()
"""


@contextlib.asynccontextmanager
async def kernova(folder):
    daemon = await DaemonProcess(folder / "data").start(models__detect_ollama="false")
    try:
        async with Kernova.create(url=daemon.url, name="benchmark") as app:

            @app.task(concurrency=IN_FLIGHT)
            async def nothing():
                return 1

            @app.task
            async def now():
                return time.time()

            await app.ready()
            yield app
    finally:
        await daemon.stop()


async def kernova_rate(app):
    runs, numbers = app.get_kernel().runs, iter(range(TASKS))

    async def produce():
        for _ in numbers:
            assert (await runs.wait(await app.enqueue("nothing"))).output == 1

    began = time.perf_counter()
    await asyncio.gather(*(produce() for _ in range(IN_FLIGHT)))
    return TASKS / (time.perf_counter() - began)


async def kernova_rate_unwatched(app):
    began = time.perf_counter()
    run_ids = await asyncio.gather(*(app.enqueue("nothing") for _ in range(TASKS)))
    assert (await app.get_kernel().runs.wait(run_ids[-1])).output == 1
    return TASKS / (time.perf_counter() - began)


@contextlib.contextmanager
def huey(folder, options):
    name = f"huey_app_{os.urandom(4).hex()}"
    (folder / f"{name}.py").write_text(HUEY_APP.format(path=str(folder / f"{name}.db")))
    sys.path.insert(0, str(folder))
    tasks = __import__(name)
    command = [sys.executable, "-m", "huey.bin.huey_consumer", f"{name}.huey", "-q", *options.split()]
    environ = {**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)}
    consumer = subprocess.Popen(command, env=environ, start_new_session=True)
    try:
        tasks.nothing().get(blocking=True, timeout=10)
        yield tasks
    finally:
        os.killpg(consumer.pid, signal.SIGKILL)
        consumer.wait()
        del sys.modules[name]
        sys.path.remove(str(folder))


def huey_result(result):
    """Polled far more often than huey's own `blocking=True` does, so that waiting costs it little."""
    while (value := result.get(preserve=True)) is None:
        time.sleep(0.001)
    return value


def huey_rate(tasks):
    began, open_results = time.perf_counter(), deque()
    for _ in range(TASKS):
        if len(open_results) == IN_FLIGHT:
            huey_result(open_results.popleft())
        open_results.append(tasks.nothing())
    for result in open_results:
        huey_result(result)
    return TASKS / (time.perf_counter() - began)


def huey_rate_unwatched(tasks):
    """With no limit in flight and one result read, which spares huey the pauses of a queue that runs dry."""
    began = time.perf_counter()
    huey_result([tasks.nothing() for _ in range(TASKS)][-1])
    return TASKS / (time.perf_counter() - began)


def report(label, values, unit):
    print(
        f"{label}: {statistics.median(values):.1f} {unit} ({min(values):.1f} to {max(values):.1f})",
        flush=True,
    )


async def speed(folder):
    """Each round tries Kernova and then every setting of huey, so that a drift in the machine's speed is fair."""
    rates = defaultdict(list)
    for round in range(ROUNDS):
        (here := folder / str(round)).mkdir()
        async with kernova(here) as app:
            await kernova_rate(app)
            rates["Kernova"].append(await kernova_rate(app))
            rates["Kernova, no limit"].append(await kernova_rate_unwatched(app))
        for options in HUEY_OPTIONS:
            with huey(here, options) as tasks:
                rates[f"huey {options}"].append(huey_rate(tasks))
                rates[f"huey {options}, no limit"].append(huey_rate_unwatched(tasks))
    for label, values in rates.items():
        report(label, values, "tasks/s")
    own, own_unwatched, *hueys = map(statistics.median, rates.values())
    ratio = max(own, own_unwatched) / max(hueys)
    print(
        f"{'Holds ' if ratio >= 2 else 'MISSED'} Kernova finishes {ratio:.2f} times huey's best; the target is 2"
    )
    return ratio >= 2


async def idle(folder):
    """The pauses differ a little, so that they do not all meet one phase of huey's polling."""
    pauses = [1 + number / 40 for number in range(WAKES)]
    delays = []
    async with kernova(folder) as app:
        for pause in pauses:
            await asyncio.sleep(pause)
            began = time.time()
            delays.append(
                ((await app.get_kernel().runs.wait(await app.enqueue("now"))).output - began) * 1000
            )
    report("Kernova, start after idleness", delays, "ms")
    delays = []
    with huey(folder, "-w 1") as tasks:
        for pause in pauses:
            time.sleep(pause)
            began = time.time()
            delays.append((huey_result(tasks.now()) - began) * 1000)
    report("huey, start after idleness", delays, "ms")


def fill(path):
    """Copy a real finished task, with its step and its events, and a real pending one."""
    with contextlib.closing(apsw.Connection(str(path))) as db:
        db.pragma("synchronous", "off")
        db.pragma("journal_mode", "off")
        db.pragma("cache_size", -500_000)

        def copy(table, count, condition, id_column, prefix):
            names = [row[1] for row in db.execute(f"PRAGMA table_info({table})") if row[1] != "seq"]
            id = f"printf('run_{prefix}%024x', n)"
            values = [id if name in (id_column, "root_id", "chain_id") else name for name in names]
            db.execute(
                f"""WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count})
                INSERT INTO {table} ({", ".join(names)}) SELECT {", ".join(values)}
                FROM (SELECT * FROM {table} WHERE {condition} LIMIT 1), numbers"""
            )

        copy("runs", FINISHED, "status = 'completed' AND kind = 'task'", "id", 0)
        copy("steps", FINISHED, "key = 'call'", "run_id", 0)
        copy("events", FINISHED, "type = 'task.added'", "run_id", 0)
        copy("events", FINISHED, "type = 'task.completed'", "run_id", 0)
        copy("runs", PENDING, "status = 'pending' AND kind = 'task'", "id", 1)
    os.sync()


async def scale(folder):
    """The pending tasks are another handler's, which nobody serves, so that they stay pending."""
    empty, full = folder / "empty", folder / "full"
    empty.mkdir()
    full.mkdir()
    async with kernova(full) as app:
        await app.get_kernel().runs.wait(await app.enqueue("nothing"))
        await app.enqueue("unserved")
    fill(full / "data/kernova.db")
    async with kernova(empty) as on_empty, kernova(full) as on_full:
        rates = [(await kernova_rate(on_empty), await kernova_rate(on_full)) for _ in range(ROUNDS)]
        stats = await on_full.get_kernel().queue.stats()
    report("Empty table", [1e6 / rate for rate, _ in rates], "µs a task")
    report(
        f"{stats.completed} finished, {stats.pending} pending", [1e6 / rate for _, rate in rates], "µs a task"
    )


async def main():
    parts = {"speed": speed, "idle": idle, "scale": scale}
    verdicts = []
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as folder:
            verdicts.append(await parts[name](Path(folder)))
    return False not in verdicts


if __name__ == "__main__":
    sys.exit(not asyncio.run(main()))
