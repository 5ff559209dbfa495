"""Recall among 100,000 entries, and what many small owners cost in disk.

    scripts/python -m tests.benchmarks.memory_scale fill|speed|agreement|disk path/to/locomo10.json FOLDER

`fill` comes first, and takes minutes. Each entry is two random sentences of LoCoMo, and the queries are its questions.
To save time, an entry's vector is the sum of those of its sentences.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import asyncio
import json
import random
import re
import statistics
import time
from pathlib import Path

import apsw
import numpy as np

from kernova_client import Kernova
from kernovad.memory.embedders.base import unit
from kernovad.memory.embedders.local import LocalEmbedder
from kernovad.memory.search import bits
from tests.benchmarks.locomo import turns_of
from tests.support.daemons import InProcessDaemon

ENTRIES = 100_000
# Far above what is stored, so that no model is asked for summaries.
ROOMY = {"budgets": {"longterm": 10**9}}


async def store(samples, folder, owners, **memory):
    sentences = [
        sentence
        for sample in samples
        for turn in turns_of(sample)
        for sentence in re.split(r"(?<=[.!?]) ", turn.text)
        if len(sentence) > 30
    ]
    chance = random.Random(0)
    texts = enumerate("\n".join(chance.sample(sentences, 2)) for _ in range(ENTRIES))
    async with (
        InProcessDaemon(folder, {"memory": ROOMY | memory}) as daemon,
        Kernova.create(url=daemon.url) as app,
    ):

        async def worker():
            for number, text in texts:
                await app.remember(text, owner=f"owner-{number % owners}")

        await asyncio.gather(*(worker() for _ in range(128)))


def questions(samples, count):
    return random.Random(0).sample([each["question"] for sample in samples for each in sample["qa"]], count)


async def fill(samples, folder):
    embed, known = LocalEmbedder.embed, {}

    async def by_sentences(self, texts, *, query):
        new = list({part for text in texts for part in text.split("\n")} - known.keys())
        known.update(zip(new, await embed(self, new, query=query), strict=True))
        return [
            unit(sum(np.frombuffer(known[part], np.float32) for part in text.split("\n"))) for text in texts
        ]

    LocalEmbedder.embed = by_sentences
    await store(samples, folder / "one", 1)


async def speed(samples, folder):
    rows = apsw.Connection(str(folder / "one" / "kernova.db")).execute("SELECT vector FROM vectors")
    vectors = np.frombuffer(b"".join(row[0] for row in rows), np.float32).reshape(-1, 384)
    recalls, scans = [], []
    async with Kernova.create(data_dir=folder / "one", memory=ROOMY) as app:
        for number, question in enumerate(questions(samples, 200)):
            started = time.perf_counter()
            await app.recall(question, owner="owner-0")
            recalled = time.perf_counter()
            np.argpartition(vectors @ vectors[number], -10)
            recalls.append((recalled - started) * 1000)
            scans.append((time.perf_counter() - recalled) * 1000)
    recall, scan = statistics.median(recalls), statistics.median(scans)
    print(
        f"Median recall {recall:.1f} ms; numpy scan {scan:.1f} ms; ratio {recall / scan:.2f}; first {recalls[0]:.0f} ms"
    )


async def agreement(samples, folder):
    async with (
        InProcessDaemon(folder / "one", {"memory": ROOMY}) as daemon,
        Kernova.create(url=daemon.url) as app,
    ):

        async def answers():
            found = [await app.recall(question, owner="owner-0") for question in questions(samples, 100)]
            return {(number, entry.id) for number, entries in enumerate(found) for entry in entries}

        quick = await answers()
        bits.MAX_NEAREST = 0
        exact = await answers()
    print(
        f"Recall finds {len(quick & exact) / len(exact):.1%} of what it finds when it compares every vector"
    )


async def disk(samples, folder):
    # The mock's vectors are the same size as the real ones.
    await store(samples, folder / "many", 1000, embedder="mock")
    one, many = ((folder / name / "kernova.db").stat().st_size / 1e6 for name in ("one", "many"))
    print(f"One owner {one:.0f} MB; 1,000 owners {many:.0f} MB; ratio {many / one:.2f}")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (fill, speed, agreement, disk)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=parts)
    parser.add_argument("path", type=Path)
    parser.add_argument("folder", type=Path)
    arguments = parser.parse_args()
    arguments.folder.mkdir(exist_ok=True)
    asyncio.run(parts[arguments.part](json.loads(arguments.path.read_bytes()), arguments.folder.absolute()))
