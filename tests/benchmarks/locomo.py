"""Recall at 10 on LoCoMo, through the public API with default settings, beside plain BM25.

    scripts/python -m tests.benchmarks.locomo path/to/locomo10.json

The data is that of Maharana et al., 2024 (github.com/snap-research/LoCoMo), under CC BY-NC 4.0.
"""

import argparse
import asyncio
import json
import re
import statistics
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import apsw

from kernova_client import Kernova


class Turn(NamedTuple):
    id: str
    text: str
    sitting: str
    time: datetime


def turns_of(sample):
    conversation = sample["conversation"]
    for sitting, said in conversation.items():
        if re.fullmatch(r"session_\d+", sitting):
            time = datetime.strptime(conversation[f"{sitting}_date_time"], "%I:%M %p on %d %B, %Y").replace(
                tzinfo=UTC
            )
            for turn in said:
                caption = f" [shares {turn['blip_caption']}]" if turn.get("blip_caption") else ""
                yield Turn(turn["dia_id"], f"{turn['speaker']}: {turn['text']}{caption}", sitting, time)


def questions_of(sample, turns):
    real = {turn.id for turn in turns}
    for question in sample["qa"]:
        if question["category"] <= 4 and (evidence := real.intersection(question["evidence"])):
            yield question["question"], evidence


def plain_bm25(turns):
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE turns USING fts5 (id UNINDEXED, text, tokenize = 'porter unicode61')")
    db.executemany("INSERT INTO turns VALUES (?, ?)", [turn[:2] for turn in turns])

    def search(question):
        query = " OR ".join(f'"{word}"' for word in re.findall(r"\w+", question))
        return {row[0] for row in db.execute("SELECT id FROM turns(?) ORDER BY rank LIMIT 10", (query,))}

    return search


async def score(app, sample):
    """For each question, the share of its evidence that Kernova finds, and that BM25 finds."""
    owner, turns, turn_ids = sample["sample_id"], list(turns_of(sample)), {}
    for turn in turns:
        entry = await app.remember(
            turn.text, "episodic", owner=owner, thread_id=turn.sitting, created_at=turn.time
        )
        turn_ids[entry.id] = turn.id
    bm25, shares = plain_bm25(turns), []
    for question, evidence in questions_of(sample, turns):
        recalled = {turn_ids.get(entry.id) for entry in await app.recall(question, owner=owner)}
        shares.append([len(evidence & found) / len(evidence) for found in (recalled, bm25(question))])
    return shares


def report(name, shares):
    ours, bm25 = map(statistics.mean, zip(*shares, strict=True))
    print(f"{name:<10} {len(shares):>9} {ours:>8.3f} {bm25:>6.3f}")


async def main(path):
    everything = []
    print(f"{'':<10} questions  Kernova   BM25")
    async with Kernova.create(ephemeral=True) as app:
        for sample in json.loads(path.read_bytes()):
            shares = await score(app, sample)
            report(sample["sample_id"], shares)
            everything += shares
        report("all", everything)
        embedder = (await app.get_kernel().memory.stats()).embedder
        print(f"Embedder: {embedder.name}, {embedder.state}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("path", type=Path)
    asyncio.run(main(parser.parse_args().path))
