"""Who gets a job: the home daemon, or a worker."""

import asyncio

import pytest

from kernovad.temporal.jobs import Job, JobQueue
from tests.support.waiting import eventually


class Rig:
    """A queue whose jobs last until they are cancelled."""

    def __init__(self, home_slots, worker_slots):
        self.published, self.at_home, self.tasks = [], [], {}
        self.queue = JobQueue("queue", home_slots, lambda _queue, job: self.published.append(job.id))
        self.queue.worker_slots, self.queue.is_reachable = worker_slots, True

    async def open(self, names, priority=3):
        for name in names:
            self.tasks[name] = asyncio.create_task(self._hold(Job("job", priority, id=name)))
        await asyncio.sleep(0)

    async def end(self, names):
        for name in names:
            self.tasks[name].cancel()
        await asyncio.wait([self.tasks[name] for name in names])

    async def _hold(self, job):
        async with self.queue.assign(job) as worker:
            if worker is None:
                self.at_home.append(job.id)
            await asyncio.Event().wait()


@pytest.mark.parametrize(
    ("home_slots", "worker_slots", "at_home"),
    [(64, 0, "abcdef"), (64, 64, "ace"), (2, 4, "ad"), (0, 4, ""), (None, 2, "cdef"), (None, 0, "abcdef")],
)
async def test_jobs_are_shared_by_slots_and_only_those_that_leave_are_published(
    home_slots, worker_slots, at_home
):
    rig = Rig(home_slots, worker_slots)
    await rig.open("abcdef")
    assert (rig.at_home, rig.published) == (list(at_home), [name for name in "abcdef" if name not in at_home])
    await rig.end("abcdef")
    assert not rig.queue.jobs


async def test_a_free_slot_at_home_goes_to_the_most_urgent_job_and_then_the_oldest():
    rig = Rig(1, 0)
    await rig.open("abc")
    await rig.open("de", priority=1)
    await rig.end("d")
    for name in "aebc":
        await eventually(lambda name=name: rig.at_home[-1] == name)
        await rig.end(name)
    assert rig.at_home == list("aebc")


async def test_a_job_that_no_worker_takes_is_done_at_home_and_then_refused_to_workers(monkeypatch):
    monkeypatch.setattr("kernovad.temporal.jobs._RESERVED_S", 0.01)
    rig = Rig(None, 2)
    await rig.open("a")
    await eventually(lambda: rig.at_home == ["a"])
    await rig.queue.take("a", object())
    assert rig.queue.jobs["a"].taker.result() is None

    rig.queue.is_reachable = False
    await rig.open("b")
    assert (rig.at_home, rig.published) == (["a", "b"], ["a"])
    await rig.end("ab")
