import random

import pytest

from kernova_client.protocol.base import Page
from kernovad.tui.pager import Pager


@pytest.mark.parametrize("seed", range(5))
async def test_a_reloaded_window_is_a_true_stretch_of_a_list_that_keeps_changing(seed):
    chance, stored, top = random.Random(seed), list(range(300, 0, -1)), 300

    async def fetch(cursor):
        rest = [row for row in stored if cursor is None or row < int(cursor)]
        return Page(rest[:20], str(rest[19]) if len(rest) > 20 else None)

    pager = Pager(fetch, lambda row: row)
    await pager.extend()
    for _ in range(300):
        added = chance.choice([0, 0, 1, 3, 3, 5, 45])
        stored[:0], top = range(top + added, top, -1), top + added
        for row in chance.sample(stored, chance.choice([0, 1, 10])):
            stored.remove(row)
        for _ in range(3):
            if pager.has_more:
                await pager.extend()
        start = chance.choice([0, chance.randrange(len(pager.rows))])
        await pager.reload(range(start, start + 10))

        assert pager.rows == sorted(set(pager.rows), reverse=True)
        if window := pager.rows[start : start + 10]:
            first = stored.index(window[0])
            assert window == stored[first : first + 10]
            assert start or first == 0
