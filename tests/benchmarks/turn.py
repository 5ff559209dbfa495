"""The CPU that one durable turn takes: two model calls and one tool call, against an instant model.

    uv run --with langgraph --with langgraph-checkpoint-sqlite --with langchain-openai \\
        python -m tests.benchmarks.turn [--stream] [CONTENDER ...]

Each contender runs in a process of its own, and so does the model, whose CPU is not counted. Each turn is on a
thread of its own. To add a contender, see contenders/__init__.py.
"""

import argparse
import asyncio
import importlib
import itertools
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import instant_model
from tests.benchmarks.contenders import CONTENDERS, QUIET, Setup

AT_ONCE = 50
ROUNDS = 3


def cpu_seconds(pids):
    """Of this process and of those others, in all their threads."""
    fields = (Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split() for pid in pids)
    return time.process_time() + sum(int(each[11]) + int(each[12]) for each in fields) / os.sysconf(
        "SC_CLK_TCK"
    )


async def run_turns(contender, count, thread_ids):
    async def worker():
        for _ in range(count // AT_ONCE):
            answer = await contender.turn(f"thread-{next(thread_ids)}")
            assert answer == instant_model.answer(5), answer

    await asyncio.gather(*(worker() for _ in range(AT_ONCE)))


async def measure(name, url, stream):
    module, function, turns = CONTENDERS[name]
    open_contender = getattr(importlib.import_module(f"tests.benchmarks.contenders.{module}"), function)
    thread_ids, cpu_ms, rates = itertools.count(), [], []
    with tempfile.TemporaryDirectory() as folder:
        async with open_contender(Setup(url, Path(folder), stream)) as contender:
            await run_turns(contender, AT_ONCE, thread_ids)
            for _ in range(ROUNDS):
                cpu, wall = cpu_seconds(contender.pids), time.monotonic()
                await run_turns(contender, turns, thread_ids)
                cpu_ms.append((cpu_seconds(contender.pids) - cpu) * 1000 / turns)
                rates.append(turns / (time.monotonic() - wall))
    print(json.dumps({"cpu_ms": cpu_ms, "rates": rates}))


async def compare(names, stream):
    async with instant_model.running() as url:
        for name in names:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", __spec__.name, name, "--against", url, *["--stream"] * stream),
                stdout=asyncio.subprocess.PIPE,
                env=os.environ | QUIET,
            )
            output, _ = await process.communicate()
            if process.returncode:
                sys.exit(f"{name} failed.")
            figures = json.loads(output.splitlines()[-1])
            cpu_ms, rate = figures["cpu_ms"], statistics.median(figures["rates"])
            spread = f"({min(cpu_ms):.2f} to {max(cpu_ms):.2f})"
            print(
                f"{name:16} {statistics.median(cpu_ms):6.2f} CPU ms a turn {spread}, {rate:.0f} turns/s",
                flush=True,
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("contenders", nargs="*", default=list(CONTENDERS), help=", ".join(CONTENDERS))
    parser.add_argument("--stream", action="store_true", help="stream the replies to the caller")
    parser.add_argument("--against", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.against:
        asyncio.run(measure(options.contenders[0], options.against, options.stream))
    else:
        asyncio.run(compare(options.contenders, options.stream))
