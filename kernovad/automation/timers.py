"""APScheduler, with one job for each schedule.

A job only wakes the scheduler. What is due is decided from the database, in the transaction that fires it, so a
job that runs early, late or twice does no harm.
"""

import contextlib
from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.executors.base import BaseExecutor
from apscheduler.job import Job
from apscheduler.jobstores.base import JobLookupError
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from kernovad import clock
from kernovad.automation.cron import Recurrence


class _RecurrenceTrigger(BaseTrigger):  # type: ignore[misc]
    def __init__(self, recurrence: Recurrence) -> None:
        self._recurrence = recurrence

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime | None:
        due = self._recurrence.after(clock.from_system(round(now.timestamp() * 1000) - 1))
        if due is not None and previous is not None and _system_time(due) <= previous:
            due = self._recurrence.after(due)
        return None if due is None else _system_time(due)


class _InlineExecutor(BaseExecutor):  # type: ignore[misc]
    """Calls a job in place. APScheduler's own executors keep a count for every job that has ever run."""

    def submit_job(self, job: Job, _run_times: list[datetime]) -> None:
        job.func()

    _do_submit_job = submit_job


class Timers:
    def __init__(self, wake: Callable[[], object]) -> None:
        self._wake = wake
        self._scheduler = AsyncIOScheduler(
            timezone=UTC,
            executors={"default": _InlineExecutor()},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        self._scheduler.start()

    def set(self, id: str, recurrence: Recurrence, due: int) -> None:
        """Wake at `due`, and from then on as often as it recurs."""
        trigger = _RecurrenceTrigger(recurrence)
        self._scheduler.add_job(
            self._wake, trigger, id=id, next_run_time=_system_time(due), replace_existing=True
        )

    def remove(self, id: str) -> None:
        with contextlib.suppress(JobLookupError):
            self._scheduler.remove_job(id)

    def clear(self) -> None:
        self._scheduler.remove_all_jobs()

    def close(self) -> None:
        self.clear()
        self._scheduler.shutdown(wait=False)


def _system_time(ms: int) -> datetime:
    return clock.moment(clock.to_system(ms))
