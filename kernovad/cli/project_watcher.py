"""Watches a project's files for saves, additions and deletions."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

from kernovad.automation.fs_watcher import FsWatcher
from kernovad.automation.tree import Tree
from kernovad.config import CONFIG_NAME

# `**` follows no link, and `agents` or a folder in it may be one.
_PATTERN = f"{{**/*.py,agents/**/*.py,agents/*/*.py,agents/**/*.md,{CONFIG_NAME}}}"
_DEBOUNCE_S = 0.05


class ProjectWatcher:
    def __init__(self, project: Path, data_dir: Path) -> None:
        """Changes are detected from now on, even before `follow` is called."""
        self._project = project
        # What agents write in their workspace is no part of the project.
        self._ignored = f"{data_dir / 'workspace'}/"
        # Before the first start there is no data folder to exclude, so the root is given in its place.
        self._tree = Tree(str(project), _PATTERN, Path(project.anchor))
        self._files = self._scan()

    async def follow(self) -> AsyncIterator[list[str]]:
        loop, has_changed = asyncio.get_running_loop(), asyncio.Event()
        fs_watcher = FsWatcher(self._tree, lambda _paths: loop.call_soon_threadsafe(has_changed.set))
        fs_watcher.start()
        try:
            while True:
                await has_changed.wait()
                # Debounce: an editor's save, or a checkout, is several changes.
                while has_changed.is_set():
                    has_changed.clear()
                    await asyncio.sleep(_DEBOUNCE_S)
                before, self._files = self._files, await asyncio.to_thread(self._scan)
                if changed := {path for path, _ in before ^ self._files}:
                    yield sorted(os.path.relpath(path, self._project) for path in changed)
        finally:
            fs_watcher.stop()
            fs_watcher.join()

    def _scan(self) -> set[tuple[str, object]]:
        return {each for each in self._tree.scan().files.items() if not each[0].startswith(self._ignored)}
