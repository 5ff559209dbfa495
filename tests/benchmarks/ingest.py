"""What ingesting costs, and what it does to everyone else, with default settings.

    scripts/python -m tests.benchmarks.ingest asks|pages|stall

`asks` times asks while a watcher ingests 24 PDFs of 150 pages. `pages` compares the CPU, of the daemon and its
children, for 50 pages and for 500. `stall` gives the longest wait for an answer while 7 MB of text is ingested.
"""

import argparse
import asyncio
import os
import statistics
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support import samples
from tests.support.model_server import ModelServer


async def timed(call):
    started = time.perf_counter()
    await call()
    return (time.perf_counter() - started) * 1000


async def asks(app, folder):
    async def ask_times(is_done):
        times = []
        while not await is_done(len(times)):
            # An owner may ask only so often.
            times.append(await timed(lambda: app.ask("hello", owner=f"asker-{len(times) % 20}")))
            await asyncio.sleep(0.05)
        return times

    async def are_enough(count):
        return count == 100

    async def are_ingested(count):
        return len((await app.get_kernel().rag.list()).items) == 24

    idle = statistics.median(await ask_times(are_enough))
    for number in range(24):
        (folder / f"{number}.pdf").write_bytes(samples.report(150))
    started = time.perf_counter()
    await app.watch("reports", f"{folder}/*.pdf", "ingest").ready()
    busy = await ask_times(are_ingested)
    median = statistics.median(busy)
    print(
        f"Median ask: {idle:.1f} ms idle, {median:.1f} ms during the ingest, {median / idle:.2f} times as long."
    )
    print(
        f"The slowest of {len(busy)}: {max(busy):.0f} ms. The ingest: {time.perf_counter() - started:.0f} s."
    )


def cpu_s(pid):
    """Of a process and all its descendants, living or not."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    children = [
        each
        for task in Path(f"/proc/{pid}/task").iterdir()
        for each in (task / "children").read_text().split()
    ]
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK") + sum(map(cpu_s, children))


async def pages(app, folder):
    kernel = app.get_kernel()
    pid, costs = (await kernel.daemon.status()).pid, []
    for count in (1, 50, 500):
        data, before = samples.report(count), cpu_s(pid)
        await kernel.rag.ingest(data=data, source=f"{count}.pdf")
        while (await kernel.memory.stats()).embedder.pending:
            await asyncio.sleep(0.2)
        costs.append(cpu_s(pid) - before)
    print(f"CPU: {costs[1]:.1f} s for 50 pages, {costs[2]:.1f} s for 500, {costs[2] / costs[1]:.1f} times.")


async def stall(app, folder):
    kernel = app.get_kernel()
    await kernel.rag.ingest("The embedder is loaded first.")
    text = "\n\n".join(f"Paragraph {n} says that refunds take five days. " * 8 for n in range(18_000))
    ingesting, waits = asyncio.create_task(kernel.rag.ingest(text, "long.md")), []
    while not ingesting.done():
        waits.append(await timed(kernel.rag.list))
        await asyncio.sleep(0.005)
    print(
        f"{len(text) / 1e6:.1f} MB in {ingesting.result().chunks} chunks. The longest wait was {max(waits):.0f} ms."
    )


async def main(part):
    async with ModelServer() as model:
        os.environ.update(OPENAI_BASE_URL=model.url, KERNOVA_MODEL="openai/scripted")
        with tempfile.TemporaryDirectory() as folder:
            async with Kernova.create(data_dir=Path(folder, "data")) as app:
                try:
                    await part(app, Path(folder))
                finally:
                    await app.get_kernel().daemon.shutdown()


if __name__ == "__main__":
    parts = {part.__name__: part for part in (asks, pages, stall)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    asyncio.run(main(parts[parser.parse_args().part]))
