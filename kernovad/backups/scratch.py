"""Scratch folders for backups and restores. One that a killed process left is removed by the next."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

_PREFIXES = (".kernova-backup-", ".kernova-restore-")
BACKUP, RESTORE = _PREFIXES


@contextlib.contextmanager
def scratch_folder(prefix: str, parent: Path | None) -> Iterator[Path]:
    """A folder that is locked for as long as it is in use. With no `parent`, it is among the temporary files."""
    remove_abandoned(parent or Path(tempfile.gettempdir()))
    with (
        tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as folder,
        _opened(Path(folder)) as descriptor,
    ):
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield Path(folder)


def remove_abandoned(parent: Path) -> None:
    """They hold copies of the database, with its secrets. An empty one may be about to be locked."""
    for folder in [each for prefix in _PREFIXES for each in parent.glob(f"{prefix}*")]:
        with contextlib.suppress(OSError), _opened(folder) as descriptor:
            if any(folder.iterdir()):
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                shutil.rmtree(folder)


@contextlib.contextmanager
def _opened(folder: Path) -> Iterator[int]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        yield descriptor
    finally:
        os.close(descriptor)
