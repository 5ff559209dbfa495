"""After a restore: skips what schedules and watchers have missed, since the original daemon may have done it."""

import asyncio
from pathlib import Path

from kernovad.automation import history, rules, snapshots
from kernovad.automation.cron import due_times
from kernovad.automation.history import Cause
from kernovad.automation.registry import Registry
from kernovad.automation.rules import SCHEDULES, WATCHERS
from kernovad.automation.schedules import MAX_COUNTED, recurrence_of
from kernovad.automation.tree import Tree
from kernovad.store import Store, Tx


async def skip_missed(store: Store, registry: Registry, data_dir: Path) -> None:
    """Call this before any rule is served. It is safe to call again."""
    await store.write(_skip_due_times)
    await _rescan(store, registry, data_dir, only_known=False)


async def adopt_known_files(store: Store, registry: Registry, data_dir: Path) -> None:
    """On another machine, a file that a watcher has handled is a copy with another stamp, or is missing.

    Neither is a change. A file that the watcher has never seen still is.
    """
    await _rescan(store, registry, data_dir, only_known=True)


async def _rescan(store: Store, registry: Registry, data_dir: Path, *, only_known: bool) -> None:
    for rule in WATCHERS.all(store.reader):
        action = registry.watcher_actions.get(rule.spec.action)
        # An action that takes in existing files only mirrors them, and must catch up to be right.
        if not (action and action.existing):
            scan = await asyncio.to_thread(Tree(rule.spec.folder, rule.spec.pattern, data_dir).scan)
            paths = scan.files.keys() & snapshots.stamps(store.reader, rule.id) if only_known else scan.files
            stamps = {path: scan.files[path].stamp for path in paths}
            await store.write(lambda tx, id=rule.id, known=stamps: snapshots.reset(tx, id, known))  # type: ignore[misc]


def _skip_due_times(tx: Tx) -> None:
    for rule in SCHEDULES.all(tx):
        while queued := history.take_queued(tx, rule.id):
            history.record(tx, rule.id, queued, "missed")
        # A paused one-shot keeps its time, and would fire when resumed.
        if rule.next_at is not None and rule.next_at <= tx.now:
            recurrence = recurrence_of(rule.spec)
            times = due_times(recurrence, rule.next_at, tx.now, MAX_COUNTED)
            rules.update(tx, rule, next_at=recurrence.after(tx.now))
            missed = Cause(times[-1], missed=len(times))
            if not history.has_fired(tx, rule.id, missed):
                history.record(tx, rule.id, missed, "missed")
