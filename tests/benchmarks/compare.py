"""Kernova beside its peers, with default durability and no rate limit.

    scripts/python -m tests.benchmarks.compare [--only WORK ...] [--contenders NAME ...] [--recall FILE DIR]

It installs the peers into `.peers/`, prints each figure and whether each target holds, and after a run of all the
contenders on all the work draws `docs/benchmarks.svg`. It exits with 1 if a target was missed.
"""

import argparse
import asyncio
import statistics
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from tests.benchmarks import chart, instant_model, racing
from tests.benchmarks.contenders import ENTRIES
from tests.benchmarks.works import WORKS
from tests.support.daemons import ROOT

MEASURES = {
    "turn": "A durable turn, CPU ms",
    "turn_rate": "Durable turns a second",
    "recall": "The same with 1,000 memories and distinct goals, CPU ms",
    "recall_rate": "Such turns a second",
    "stream": "A streamed turn of 200 chunks, CPU ms",
    "stream_rate": "Streamed turns a second",
    "cold": "From launch to answer with nothing running, ms",
    "warm": "From launch to answer with the daemon running, ms",
    "idle": "An idle daemon, MB",
    "used": "Idle after one turn, MB",
    "crowd": "1,000 streams of 2 s at once, seconds until all end",
    "ping": "Ping meanwhile at the 99th percentile, ms",
}
PEERS = [name for name, entry in ENTRIES.items() if entry.is_peer]


def targets(medians):
    """Each is a contender, a measure, what bounds it, and the bound, which is None if it was not measured."""

    def share(measure, parts, peers=PEERS):
        figures = [medians[measure].get(name) for name in peers]
        return None if None in figures else min(figures) / parts

    hosted = ("anthropic", "openai")
    return [
        *((name, "stream", "1/2 of the best peer", share("stream", 2)) for name in hosted),
        *((name, "ping", "twice the direct transport", share("ping", 1 / 2, ["direct"])) for name in hosted),
        ("gemini", "stream", "1.25 times the bare loop", share("stream", 1 / 1.25, ["bare-litellm"])),
        ("direct", "turn", "1/8 of LangGraph", share("turn", 8, ["langgraph"])),
        ("direct", "turn", "1/4 of the best peer", share("turn", 4)),
        ("direct", "stream", "1/4 of the best peer", share("stream", 4)),
        ("direct", "warm", "1/6 of the quickest peer", share("cold", 6)),
        ("direct", "cold", "the quickest peer", share("cold", 1)),
        ("direct", "idle", "the limit", 80),
        ("direct", "ping", "the limit", 50),
    ]


def judge(medians):
    """Print each target that can be judged, and say whether they all hold."""
    verdicts = []
    for name, measure, bound_name, bound in targets(medians):
        figure = medians[measure].get(name)
        if figure is not None and bound is not None:
            verdicts.append(figure <= bound)
            verdict = "Holds " if verdicts[-1] else "MISSED"
            print(
                f"{verdict} {ENTRIES[name].label}. {MEASURES[measure]}: {figure:.2f}; {bound_name} is {bound:.2f}"
            )
    return all(verdicts)


async def take(work, names):
    """Print one work's figures, and return their medians by measure and contender."""
    samples = defaultdict(lambda: defaultdict(list))
    async with instant_model.running() as url, racing.lanes(names, url) as lanes:
        async for measure, name, sample in work(lanes):
            samples[measure][name].append(sample)
            print(f"{measure} {name} {sample:.2f}", file=sys.stderr)
    medians = defaultdict(dict)
    for measure, by_name in samples.items():
        print(MEASURES[measure])
        for name, values in by_name.items():
            median = medians[measure][name] = statistics.median(values)
            print(f"  {ENTRIES[name].label:24} {median:8.2f}  ({min(values):.2f} to {max(values):.2f})")
    return medians


def queue():
    command = ["uv", "run", "-q", "--frozen", "--with", "huey==3.5.5", "python", "-m"]
    return subprocess.run([*command, "tests.benchmarks.task_queue"], check=False, cwd=ROOT).returncode == 0


def recall(locomo, folder):
    # The daemon of `speed` lingers in the folder, so it comes last.
    for part in ["agreement", "speed"] if folder.exists() else ["fill", "agreement", "speed"]:
        subprocess.run(
            [sys.executable, "-m", "tests.benchmarks.memory_scale", part, locomo, folder], check=True
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=[*WORKS, "queue"], default=[*WORKS, "queue"])
    parser.add_argument("--contenders", nargs="+", choices=ENTRIES, default=list(ENTRIES))
    parser.add_argument(
        "--recall",
        nargs=2,
        type=Path,
        metavar=("FILE", "DIR"),
        help="measure recall too, given LoCoMo's file and a folder in which to keep 100,000 entries",
    )
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)

    racing.compile_checkout()
    if set(options.contenders) & set(PEERS):
        racing.install_peers()
    medians = defaultdict(dict)
    for name, work in WORKS.items():
        if name in options.only:
            medians |= asyncio.run(take(work, options.contenders))
    if set(options.only) >= set(WORKS) and set(options.contenders) == set(ENTRIES):
        (ROOT / "docs/benchmarks.svg").write_text(chart.draw(medians))
    all_hold = judge(medians)
    if "queue" in options.only:
        all_hold &= queue()
    if options.recall:
        recall(*options.recall)
    sys.exit(not all_hold)


if __name__ == "__main__":
    main()
