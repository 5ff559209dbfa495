"""Keeping a data folder's files from other users and from Git, however the folder was made."""

import contextlib
import os
from pathlib import Path

_DATABASE = "kernova.db"
# The settings, the database and the log can all hold keys. The constitution and the skills are for sharing.
_PRIVATE = (
    "kernova.db*",
    "kernova.toml",
    ".env",
    "kernova.flags*",
    "kernova*.log*",
    "kernova.backups",
    "backups",
    "workspace",
    "replication",
    "replaced-*",
)
_UNTRACKED = (*_PRIVATE, "kernova.pid", "kernova.sock", "kernova.project")


def make_private(data_dir: Path) -> None:
    """A file that belongs to another user, or lies on a read-only mount, is left as it is."""
    for pattern in _PRIVATE:
        for path in data_dir.glob(pattern):
            with contextlib.suppress(OSError):
                if (mode := path.stat().st_mode & 0o777) & 0o077 and not path.is_symlink():
                    path.chmod(mode & 0o700)
    with contextlib.suppress(OSError):
        _ignore_in_git(data_dir / ".gitignore")


def create_database(data_dir: Path) -> None:
    """SQLite would make it readable by all. It gives its WAL the mode that this file has."""
    with contextlib.suppress(OSError):
        os.close(os.open(data_dir / _DATABASE, os.O_CREAT | os.O_EXCL, 0o600))


def _ignore_in_git(gitignore: Path) -> None:
    """The folder may be a repository's root, with a file of its own. Once written, the lines are the user's to edit."""
    with gitignore.open("a+b") as file:
        file.seek(0)
        present = file.read()
        if _DATABASE.encode() not in present:
            lines = ["# Kernova's private files", *(f"/{name}" for name in _UNTRACKED)]
            file.write(b"\n" * bool(present) + "\n".join(lines).encode() + b"\n")
