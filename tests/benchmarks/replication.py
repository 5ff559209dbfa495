"""What replication adds to an ask, in each mode, with storage that answers at once and 30 ms late.

    python -m tests.benchmarks.replication [--asks 30]

The model answers at once. The storage is a local S3 server, behind a link that delays each request.
"""

import argparse
import asyncio
import contextlib
import os
import statistics
import tempfile
import time
from pathlib import Path

from kernova_client import Kernova
from tests.support import s3
from tests.support.daemons import DaemonProcess
from tests.support.model_server import ModelServer, call, then_report

SETUPS = [(None, 0), ("async", 0), ("async", 30), ("sync", 0), ("sync", 30)]
WARM_UP = 3
AT_ONCE, CROWD_S = 50, 3.0


async def charge():
    return "charged"


@contextlib.asynccontextmanager
async def app_on(folder, model, **replication):
    daemon = DaemonProcess(folder)
    try:
        await daemon.start(
            models__default="openai/scripted",
            models__detect_ollama="false",
            providers__openai__base_url=model.url,
            rate_limits__requests_per_minute=0,
            memory__embedder="none",
            **replication,
        )
        assert daemon.process.returncode is None, daemon.log
        async with Kernova.create(url=daemon.url, name="bench") as app:
            await app.agent("clerk", tools=[charge]).ready()
            yield app
            assert not (await app.get_kernel().daemon.status()).problems
    finally:
        await daemon.kill()


async def ask_ms(app, answer):
    started = time.perf_counter()
    assert answer in (await app.ask("go", agent="clerk")).answer
    return (time.perf_counter() - started) * 1000


async def median_ms(app, answer, asks):
    return statistics.median([await ask_ms(app, answer) for _ in range(WARM_UP + asks)][WARM_UP:])


async def asks_a_second(app, answer):
    started, count = time.perf_counter(), 0

    async def ask_in_turn():
        nonlocal count
        while time.perf_counter() - started < CROWD_S:
            await ask_ms(app, answer)
            count += 1

    await asyncio.gather(*(ask_in_turn() for _ in range(AT_ONCE)))
    return count / (time.perf_counter() - started)


async def measure(folder, s3_port, mode, latency_ms, asks):
    async with s3.Link(s3_port, latency_ms) as link, ModelServer() as model:
        url = s3.url_of(link.port, folder.name)
        replication = {"replication__url": url, "replication__mode": mode} if mode else {}
        async with app_on(folder, model, **replication) as app:
            plain = await median_ms(app, "ok", asks)
            model.default = then_report(call("charge"))
            return plain, await median_ms(app, "charged", asks), await asks_a_second(app, "charged")


def main(asks):
    s3.use_only_test_credentials(os.environ)
    with tempfile.TemporaryDirectory() as folder, s3.S3Server(Path(folder, "s3")) as server:
        print("| Replication | Storage latency | An ask, ms | With a tool call, ms | Those, a second |")
        print("|---|---|---|---|---|")
        for mode, latency_ms in SETUPS:
            data_dir = Path(folder, f"{mode}-{latency_ms}")
            plain, with_effect, rate = asyncio.run(measure(data_dir, server.port, mode, latency_ms, asks))
            setup = f"`{mode}` | {latency_ms} ms" if mode else "Off | "
            print(f"| {setup} | {plain:.1f} | {with_effect:.1f} | {rate:.0f} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--asks", type=int, default=30)
    main(**vars(parser.parse_args()))
