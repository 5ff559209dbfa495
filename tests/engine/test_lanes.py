from types import SimpleNamespace

import pytest

from kernovad.config.settings import EngineSettings
from kernovad.engine import lanes as module
from kernovad.engine.lanes import PACING_INTERVAL_S, Lanes
from kernovad.engine.lifecycle import FOREGROUND


@pytest.fixture
def time(monkeypatch):
    time = SimpleNamespace(now=100.0, monotonic=lambda: time.now)
    monkeypatch.setattr(module, "time", time)
    return time


@pytest.fixture
def lanes():
    lanes = Lanes(EngineSettings(max_concurrent_runs=20))
    lanes.set_capacity("mail", 64)
    return lanes


def commit(number):
    return SimpleNamespace(batch=number)


def test_a_reservation_lasts_as_long_as_its_commit(lanes):
    assert lanes.claimable(commit(1), "mail") == 64
    lanes.reserve("mail", 60)

    assert [lanes.claimable(commit(number), "mail") for number in (1, 2)] == [4, 64]


def test_tasks_are_paced_only_for_a_moment_after_an_agents_step(lanes, time):
    lanes.note_agent_step()
    paced = lanes.claimable(commit(1), "mail")
    assert 0 < paced < 64
    lanes.reserve("mail", paced)
    assert (lanes.claimable(commit(2), "mail"), lanes.claimable(commit(2), FOREGROUND)) == (0, 20)

    time.now += PACING_INTERVAL_S
    assert lanes.claimable(commit(3), "mail") == paced
    time.now += 1
    assert lanes.claimable(commit(4), "mail") == 64
