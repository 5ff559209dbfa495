"""Campaigns side by side, each with a daemon and clients of its own. One alone spends much of its time waiting."""

import asyncio
import sys
import time

from tests.campaign import campaign

_KILLS_BETWEEN_REPORTS = 100


def carry_out(folder, count, seed, kills, grace_ms, breakage, temporal_address):
    """Return each campaign's folder. Their seeds follow one another."""
    folders = [folder] if count == 1 else [folder / str(seed + number) for number in range(count)]
    started, done = time.monotonic(), 0

    def on_kill(_number):
        nonlocal done
        done += 1
        if done % _KILLS_BETWEEN_REPORTS == 0:
            print(f"{done} kills in {time.monotonic() - started:.0f} s", file=sys.stderr)

    async def all_at_once():
        async with asyncio.TaskGroup() as group:
            for number, each in enumerate(folders):
                each.mkdir(parents=True, exist_ok=True)
                share = len(range(number, kills, count))
                group.create_task(
                    campaign.carry_out(
                        each, seed + number, share, grace_ms, breakage, on_kill, temporal_address
                    )
                )

    asyncio.run(all_at_once())
    return folders
