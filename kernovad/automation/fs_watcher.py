"""Watches folders with watchfiles. An event only prompts a rescan, which finds what changed.

Each folder that the pattern can reach is watched by itself, so a `.venv` costs neither watches nor events.
"""

import contextlib
import logging
import os
import threading
from collections.abc import Callable
from pathlib import Path

from kernovad.automation.tree import Tree

log = logging.getLogger(__name__)

_BATCH_MS = 50
_FIRST_WAIT_MS = 100
_POLL_S = 2.0
# In a larger burst, the kernel's queue may have overflowed and lost some events.
_MAX_LISTED = 1000


class FsWatcher(threading.Thread):
    def __init__(self, tree: Tree, on_change: Callable[[set[str] | None], object]) -> None:
        """`on_change` is called on this thread, with the paths that may have changed, or None if any may have."""
        super().__init__(name="watcher", daemon=True)
        self.problem: str | None = None
        self._tree = tree
        self._on_change = on_change
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._watch(self._folders())
            except FileNotFoundError:
                self._stopping.wait(_BATCH_MS / 1000)
            except Exception as error:
                if self.problem is None:
                    log.warning("Cannot watch %s, so it is polled: %s", self._tree.folder, error)
                self.problem = f"{self._tree.folder} is polled, because it cannot be watched: {error}."
                self._on_change(None)
                self._stopping.wait(_POLL_S)

    def _folders(self) -> set[str]:
        """With the tree gone, its nearest ancestor is watched for its return."""
        ancestors = (str(parent) for parent in Path(self._tree.folder).parents if os.access(parent, os.R_OK))
        return set(self._tree.scan().folders) or {next(ancestors)}

    def _watch(self, folders: set[str]) -> None:
        """Watch these folders, until they are no longer the right ones."""
        from watchfiles import Change, watch

        batches = watch(
            *folders,
            recursive=False,
            watch_filter=None,
            debounce=_BATCH_MS,
            stop_event=self._stopping,
            rust_timeout=_FIRST_WAIT_MS,
            yield_on_timeout=True,
        )
        with contextlib.closing(batches):
            for number, changes in enumerate(batches):
                self.problem = None
                paths = {path for _, path in changes}
                # The first batch shows that the watches are in place. Changes before that raised no event.
                may_have_grown = number == 0 or any(map(os.path.isdir, paths))
                # A folder that was deleted and made again has the same name, and no watch.
                lost_folder = any(change != Change.modified and path in folders for change, path in changes)
                if number == 0 or lost_folder or len(paths) > _MAX_LISTED:
                    self._on_change(None)
                elif matching := set(filter(self._tree.may_match, paths)):
                    self._on_change(matching)
                if lost_folder or (may_have_grown and self._folders() != folders):
                    return
