"""APScheduler, as the timer of schedules.

It only rings. What is due is decided from the database, in the transaction that fires it, so a ring that
comes early, late or twice does no harm.
"""

from collections.abc import Callable
from datetime import UTC, datetime

from apscheduler.executors.debug import DebugExecutor
from apscheduler.schedulers.asyncio import AsyncIOScheduler
from apscheduler.triggers.base import BaseTrigger

from kernovad import clock
from kernovad.automation.cron import Every, Recurrence

# The loop's clock stands still while a laptop sleeps, and a ring makes APScheduler read the wall's again.
_RECHECK = Every(30_000)


class _RecurrenceTrigger(BaseTrigger):  # type: ignore[misc]
    def __init__(self, recurrence: Recurrence) -> None:
        self._rhythm = recurrence

    def get_next_fire_time(self, previous: datetime | None, now: datetime) -> datetime | None:
        due = self._rhythm.after(clock.from_system(round(now.timestamp() * 1000) - 1))
        if due is not None and previous is not None and _system_time(due) <= previous:
            due = self._rhythm.after(due)
        return None if due is None else _system_time(due)


class Timers:
    def __init__(self, ring: Callable[[], object]) -> None:
        self._ring = ring
        self._scheduler = AsyncIOScheduler(
            timezone=UTC,
            # This is the executor that calls a job in place, on the loop.
            executors={"default": DebugExecutor()},
            job_defaults={"misfire_grace_time": None, "coalesce": True},
        )
        self._scheduler.start()

    def replace(self, timers: list[tuple[Recurrence, int]]) -> None:
        """Ring at each of these times, and from there on by its rhythm."""
        self._scheduler.remove_all_jobs()
        if timers:
            for place, (recurrence, due) in enumerate([*timers, (_RECHECK, _RECHECK.after(clock.now()))]):
                # Ids are reused, because the executor never forgets one that has rung.
                self._scheduler.add_job(
                    self._ring, _RecurrenceTrigger(recurrence), id=str(place), next_run_time=_system_time(due)
                )

    def close(self) -> None:
        self._scheduler.remove_all_jobs()
        self._scheduler.shutdown(wait=False)


def _system_time(ms: int) -> datetime:
    return clock.moment(clock.to_system(ms))
