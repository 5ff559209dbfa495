"""Retention: deletes old runs, events and keys, in small batches so that other writes are not delayed."""

import asyncio
import functools
from collections.abc import Callable

from kernovad import clock
from kernovad.automation import contents, history, snapshots
from kernovad.automation.clock_watcher import ClockWatcher
from kernovad.automation.triggers import Triggers
from kernovad.config.settings import RetentionSettings
from kernovad.engine import runs
from kernovad.events import log
from kernovad.store import Store, Tx

_BATCH_SIZE = 200
_MAX_INTERVAL_MS = 3_600_000


class Retention:
    def __init__(
        self, store: Store, triggers: Triggers, clock_watcher: ClockWatcher, settings: RetentionSettings
    ) -> None:
        self._store = store
        self._triggers = triggers
        self._clock_watcher = clock_watcher
        self._settings = settings

    async def serve(self) -> None:
        settings, due = self._settings, asyncio.Event()
        periods = filter(None, (settings.runs_ms, settings.events_ms, settings.keys_ms, _MAX_INTERVAL_MS))
        interval_ms = max(min(periods), 1000)
        alarm = clock.Alarm(due.set)
        # An alarm that was set while the clock was far ahead would not ring for as long.
        clock.on_jump.append(due.set)
        try:
            while True:
                due.clear()
                alarm.clear()
                alarm.set(clock.now() + interval_ms)
                await self._sweep(self._clock_watcher.trusted_now())
                await due.wait()
        finally:
            clock.on_jump.remove(due.set)
            alarm.clear()

    async def _sweep(self, now: int) -> None:
        settings = self._settings
        if settings.runs_ms:
            await self._prune_runs(now - settings.runs_ms)
            await self._repeat(lambda tx: history.prune(tx, now - settings.runs_ms, _BATCH_SIZE))
            await self._store.write_with_retry(snapshots.prune)
            await self._prune_contents(now - settings.runs_ms)
        if settings.events_ms:
            await self._repeat(
                lambda tx: log.prune(tx, now - settings.events_ms, self._triggers.position, _BATCH_SIZE)
            )
        if settings.keys_ms:
            await self._repeat(lambda tx: _prune_keys(tx, now - settings.keys_ms))

    async def _prune_runs(self, before: int) -> None:
        after: int | None = 0
        while after is not None:
            after = await self._store.write_with_retry(
                functools.partial(runs.prune, after=after, before=before, limit=_BATCH_SIZE)
            )

    async def _prune_contents(self, before: int) -> None:
        await self._repeat(lambda tx: contents.mark_unused(tx, _BATCH_SIZE))
        uses = await self._store.read(lambda db: contents.find_uses(db, before))
        for first in range(0, len(uses), _BATCH_SIZE):
            await self._store.write_with_retry(
                functools.partial(contents.prune, uses[first : first + _BATCH_SIZE])
            )

    async def _repeat(self, prune_some: Callable[[Tx], bool]) -> None:
        while await self._store.write_with_retry(prune_some):
            pass


def _prune_keys(tx: Tx, before: int) -> bool:
    sql = (
        "DELETE FROM calls WHERE rowid IN (SELECT rowid FROM calls ORDER BY rowid LIMIT ?) AND created_at < ?"
    )
    return tx.execute(sql, (_BATCH_SIZE, before)) > 0
