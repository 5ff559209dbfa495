"""The comparison still runs, and can fail. Nothing here is timed."""

from collections import defaultdict
from xml.etree import ElementTree

import pytest

from tests.benchmarks import chart, compare, instant_model, racing
from tests.benchmarks.contenders import ENTRIES


@pytest.mark.parametrize("name", ["direct", "anthropic"])
async def test_kernova_gives_the_right_answers_and_its_daemon_is_counted(name):
    async with (
        instant_model.running() as url,
        racing.lanes([name], url) as (lane,),
        lane.script() as script,
    ):
        await script.run("asked", 4, 2)
        await script.run("streamed", 4, 2)
        assert script.cpu_seconds() > racing.cpu_seconds(script.pid)


def medians_with(direct):
    figures = dict.fromkeys(ENTRIES, 40.0) | {"agno": 16.0, "direct": direct, "anthropic": 8.0, "openai": 8.0}
    return defaultdict(dict, turn=figures, stream=figures)


@pytest.mark.parametrize(("direct", "holds"), [(4.0, True), (4.1, False)])
def test_a_target_is_set_by_the_best_peer(direct, holds):
    assert compare.judge(medians_with(direct)) is holds


def test_bars_are_in_proportion_to_their_figures():
    figures = medians_with(4.0)["turn"]
    drawn = ElementTree.fromstring(chart.draw(defaultdict(lambda: figures)))
    _, *bars = (float(rect.get("width")) for rect in drawn.findall("{*}rect"))
    assert [bar / bars[0] for bar in bars[:5]] == [1, 2, 2, 4, 10]
