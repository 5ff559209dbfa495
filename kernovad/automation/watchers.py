"""Watchers. A change is a difference between a scan and what was last reported, which is stored.

So a change that comes while the daemon is down, or that the kernel drops, is found like any other.
"""

import asyncio
import contextlib
import functools
from collections.abc import Iterator
from pathlib import Path

import msgspec

from kernova_client.errors import InvalidParams
from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defined
from kernova_client.protocol.daemon import Problem
from kernova_client.protocol.rules import Target
from kernova_client.protocol.watchers import DefineWatcher, Watcher
from kernovad import clock, definitions
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import history, snapshots, targets
from kernovad.automation.changes import Change, is_per_file, report_each, report_together
from kernovad.automation.dispatcher import RuleDispatcher
from kernovad.automation.fs_watcher import FsWatcher
from kernovad.automation.registry import Registry
from kernovad.automation.rules import WATCHERS, Stored
from kernovad.automation.succession import Succession
from kernovad.automation.tree import Scan, Tree, resolve
from kernovad.engine import Run
from kernovad.kinds.task import TASK
from kernovad.store import Reader, Store, Tx

_BATCH_SIZE = 64
# A deletion leaves no time on the disk. It is taken to have happened this long before it was noticed.
_NOTICE_MS = 500


def view(db: Reader, rule: Stored[Watcher]) -> Watcher:
    return msgspec.structs.replace(rule.spec, last=history.last(db, rule.id))


class Watchers:
    def __init__(
        self,
        store: Store,
        data_dir: Path,
        registry: Registry,
        dispatcher: RuleDispatcher,
        succession: Succession,
    ) -> None:
        self._store = store
        self._data_dir = data_dir
        self._registry = registry
        self._succession = succession
        self._dispatcher = dispatcher
        self._watches: dict[int, _Watch] = {}
        self._changed = asyncio.Event()
        store.listen(definitions.CHANGED, self._definition_changed)
        store.listen(OWNER_REMOVED, lambda _owner: self._changed.set())

    async def specify(self, params: DefineWatcher, app: str) -> tuple[Watcher, dict[str, str]]:
        """A watcher, and the files that it is to take as known."""
        fields = targets.common_fields(params, app, self._target(params))
        folder, pattern = await asyncio.to_thread(resolve, params.pattern, params.cwd)
        spec = Watcher(
            **fields, folder=folder, pattern=pattern, action=params.action, debounce_ms=params.debounce_ms
        )
        action = self._registry.watcher_actions.get(params.action)
        if action and action.existing:
            return spec, {}
        scan = await asyncio.to_thread(Tree(folder, pattern, self._data_dir).scan)
        return spec, {path: file.stamp for path, file in scan.files.items()}

    def define(self, tx: Tx, spec: Watcher, known: dict[str, str]) -> Defined:
        self._succession.take_over(tx, WATCHERS, spec)
        before, rule = WATCHERS.define(tx, spec)
        old = before.spec if before else None
        if old is None or (old.folder, old.pattern, old.action) != (spec.folder, spec.pattern, spec.action):
            snapshots.reset(tx, rule.id, known)
        return Defined(spec.name, spec.app, old != spec)

    def problems(self) -> Iterator[Problem]:
        for watch in self._watches.values():
            if cause := watch.fs_watcher.problem:
                yield Problem(
                    "folder_polled",
                    cause,
                    "Check its permissions, and the sysctl fs.inotify.max_user_watches.",
                )

    async def serve(self) -> None:
        tasks: dict[int, asyncio.Task[None]] = {}
        async with asyncio.TaskGroup() as group:
            while True:
                self._changed.clear()
                current = {rule.id: rule for rule in WATCHERS.all(self._store.reader)}
                for id, watch in list(self._watches.items()):
                    if id not in current or current[id].spec != watch.spec:
                        tasks.pop(id).cancel()
                        del self._watches[id]
                for id in current.keys() - self._watches.keys():
                    self._watches[id] = _Watch(self._store, self._dispatcher, current[id], self._data_dir)
                    tasks[id] = group.create_task(self._watches[id].serve())
                await self._changed.wait()

    def _definition_changed(self, named: Named) -> None:
        if named.kind == WATCHERS.kind:
            self._changed.set()

    def _target(self, params: DefineWatcher) -> Target:
        named = targets.named_target(self._registry, params)
        actions = ["run", "queue", *self._registry.watcher_actions]
        if params.action not in actions:
            raise InvalidParams(
                f"There is no action `{params.action}`. Choose from: {', '.join(actions)}.", field="action"
            )
        if params.handler and (params.action != "queue" or params.agent or params.workflow):
            raise InvalidParams(
                "A `handler` goes with the action `queue`, and no agent or workflow.", field="handler"
            )
        if action := self._registry.watcher_actions.get(params.action):
            if named:
                raise InvalidParams(f"The action `{params.action}` takes no goal or workflow.", field="goal")
            return Target(action.kind, None)
        if params.handler:
            return Target(TASK.kind, {"handler": params.handler, "goal": params.goal})
        if named is None:
            needed = "a `handler` or a `goal`" if params.action == "queue" else "a `goal`"
            raise InvalidParams(f"The action `{params.action}` needs {needed}.", field="goal")
        return named

    def run_ended(self, tx: Tx, rule: Stored[Watcher], _run: Run) -> None:
        if watch := self._watches.get(rule.id):
            tx.after_commit(watch.retry_waiting)


class _Watch:
    def __init__(
        self, store: Store, dispatcher: RuleDispatcher, rule: Stored[Watcher], data_dir: Path
    ) -> None:
        self.spec = rule.spec
        self._store = store
        self._dispatcher = dispatcher
        self._id = rule.id
        self._loop = asyncio.get_running_loop()
        self._tree = Tree(self.spec.folder, self.spec.pattern, data_dir)
        self._has_events = asyncio.Event()
        self._dirty: set[str] = set()
        """The paths to look at next."""
        self._last_scan: Scan | None = None
        """The folders that the last full scan saw."""
        self._needs_full_scan = True
        self._waiting: set[str] = set()
        """The paths whose changes wait for a run to end."""
        self._missing_since: dict[str, int] = {}
        self.fs_watcher = FsWatcher(self._tree, self._on_change)

    async def serve(self) -> None:
        self.fs_watcher.start()
        try:
            while await self._has_events.wait():
                await self._debounce_and_report()
        finally:
            self.fs_watcher.stop()
            await asyncio.to_thread(self.fs_watcher.join)

    def retry_waiting(self) -> None:
        if self._waiting:
            waiting, self._waiting = self._waiting, set()
            self._mark_dirty(waiting)

    def _on_change(self, paths: set[str] | None) -> None:
        with contextlib.suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._mark_dirty, paths)

    def _mark_dirty(self, paths: set[str] | None) -> None:
        self._needs_full_scan |= paths is None
        self._dirty |= paths or set()
        self._has_events.set()

    async def _debounce_and_report(self) -> None:
        """Report each change once two scans, a debounce apart, agree on it."""
        unsettled = await self._scan()
        while unsettled:
            await asyncio.sleep(self.spec.debounce_ms / 1000)
            self._dirty |= {change.path for change in unsettled}
            current = await self._scan()
            settled = sorted(current & unsettled)
            unsettled = current - unsettled
            size = _BATCH_SIZE if is_per_file(self.spec) else max(len(settled), 1)
            for first in range(0, len(settled), size):
                await self._store.write_with_retry(
                    functools.partial(self._report, settled[first : first + size])
                )

    async def _scan(self) -> set[Change]:
        self._has_events.clear()
        paths, self._dirty = self._dirty, set()
        earlier, self._needs_full_scan = None if self._needs_full_scan else self._last_scan, False
        if earlier and (scan := await asyncio.to_thread(self._tree.rescan, paths, earlier)):
            known = await self._store.read(lambda db: snapshots.stamps_of(db, self._id, paths))
        else:
            scan = await asyncio.to_thread(self._tree.scan)
            known = await self._store.read(lambda db: snapshots.stamps(db, self._id))
            self._last_scan = scan._replace(files={})
        return await asyncio.to_thread(self._differences, known, scan)

    def _differences(self, known: dict[str, str], scan: Scan) -> set[Change]:
        changes = {
            Change(
                path, "modified" if path in known else "added", file.stamp, clock.from_system(file.changed_at)
            )
            for path, file in scan.files.items()
            if known.get(path) != file.stamp
        }
        unknown = tuple(f"{path}/" for path in scan.unreadable)
        missing = (path for path in known.keys() - scan.files.keys() if not f"{path}/".startswith(unknown))
        for path in scan.files.keys() & self._missing_since.keys():
            del self._missing_since[path]
        noticed = clock.now() - _NOTICE_MS
        return changes | {
            Change(path, "deleted", None, self._missing_since.setdefault(path, noticed)) for path in missing
        }

    def _report(self, changes: list[Change], tx: Tx) -> None:
        rule = WATCHERS.get(tx, self._id)
        if rule and rule.spec == self.spec:
            report = report_each if is_per_file(self.spec) else report_together
            waiting = report(tx, self._dispatcher, rule, changes)
            tx.after_commit(lambda: self._reported(changes, waiting))

    def _reported(self, changes: list[Change], waiting: set[str]) -> None:
        self._waiting |= waiting
        for change in changes:
            if change.path not in waiting:
                self._missing_since.pop(change.path, None)
