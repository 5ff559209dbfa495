"""How quick the dashboard is beside a daemon with 100,000 tasks, as many memories, and their events.

    scripts/python -m tests.benchmarks.dashboard FOLDER

The daemon is a process of its own. FOLDER is filled the first time, and can be used again. Each time runs from
a key to the frame that shows its effect, at 80 by 24.
"""

import asyncio
import os
import resource
import statistics
import sys
import time
from pathlib import Path

from textual import events

from kernova_client import Kernova
from tests.support.daemons import DaemonProcess
from tests.support.dashboard import dashboard

ROWS = 100_000


async def fill(app):
    for start in range((await app.get_kernel().queue.stats()).pending, ROWS, 1000):
        numbers = range(start, start + 1000)
        await asyncio.gather(*(app.enqueue("resize", {"file": f"photo-{n}.png"}) for n in numbers))
        await asyncio.gather(*(app.remember(f"Photo {n} shows a harbour.") for n in numbers))


async def timed(ui, key, *words):
    """The pilot's own `press` waits for the process to be idle, which would be counted."""
    began = time.perf_counter()
    ui.app.post_message(events.Key(key, key if len(key) == 1 else None))
    while not all(map(ui.screen.__contains__, words)):
        assert time.perf_counter() - began < 60, ui.screen
        await asyncio.sleep(0.002 if time.perf_counter() - began < 1 else 0.1)
    return (time.perf_counter() - began) * 1000


async def moves(ui, key, places):
    times = [await timed(ui, key, f" {place:,} of ") for place in places]
    return f"median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms"


async def main(folder):
    os.environ.update(KERNOVA_EMBEDDER="none", KERNOVA_MODELS__DETECT_OLLAMA="false")
    daemon = await DaemonProcess(folder).start()
    try:
        async with Kernova.create(url=daemon.url) as app:
            await fill(app)
        async with dashboard(daemon.url) as ui:
            for key, name in {
                "5": "Memory",
                "6": "Journal",
                "7": "Tasks",
                "9": "Events",
                "3": "Runs",
            }.items():
                print(f"Open {name}: {await timed(ui, key, f'─ {name} ', ' 1 of 200+'):.0f} ms")
            print("Move the cursor:", await moves(ui, "j", range(2, 302)))
            print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
            print(f"Load every run with G: {await timed(ui, 'G', f'{ROWS:,} of {ROWS:,} ') / 1000:.1f} s")
            print("Move the cursor, with all loaded:", await moves(ui, "k", range(ROWS - 1, ROWS - 301, -1)))
            print(f"Peak memory: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:.0f} MB")
    finally:
        await daemon.stop()


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1]).absolute()))
