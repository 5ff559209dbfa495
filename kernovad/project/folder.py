"""Reads a project's files, and saves the last version that loaded. These functions block."""

import os
from pathlib import Path

import msgspec

from kernova_client.errors import ConfigError
from kernovad.config.atomic import write_atomically
from kernovad.project.messages import Folder

PACKAGE = "agents"
_LAST_GOOD_NAME = "kernova.project"


def check(project: Path) -> None:
    if not os.access(project, os.X_OK):
        raise ConfigError(
            f"Cannot open the project {project}. "
            "A daemon in a service or a container sees only the folders that it is given."
        )
    if not os.path.isdir(project / PACKAGE):  # noqa: PTH112 (Path.is_dir raises where it may not look)
        raise ConfigError(
            f"{project} is not a project: it has no folder `{PACKAGE}`. Make that, or give another --project."
        )


def read(project: Path) -> Folder:
    """Read the project's sources. An unreadable file is an error, since skipping it would remove its definitions."""

    def fail(error: OSError) -> None:
        raise error

    check(project)
    sources = {}
    try:
        for folder, folders, files in os.walk(project / PACKAGE, onerror=fail, followlinks=True):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for file in (Path(folder, name) for name in files if _is_source(name)):
                sources[file.relative_to(project).as_posix()] = file.read_bytes()
        for path in sources:
            path.encode()
    except OSError as error:
        raise ConfigError(f"Cannot read {error.filename}: {error.strerror}.") from None
    except UnicodeEncodeError as error:
        raise ConfigError(f"The name of {error.object!a} is not UTF-8. Rename it.") from None
    return Folder(str(project), dict(sorted(sources.items())))


def keep(data_dir: Path, version: Folder) -> None:
    write_atomically(data_dir / _LAST_GOOD_NAME, msgspec.json.encode(version))


def kept(data_dir: Path, project: Path) -> Folder | None:
    try:
        version = msgspec.json.decode((data_dir / _LAST_GOOD_NAME).read_bytes(), type=Folder)
    except (OSError, msgspec.DecodeError):
        return None
    return version if version.path == str(project) else None


def _is_source(name: str) -> bool:
    """Whether a file is Python source. An editor's lock file, such as `.#devops.py`, is not."""
    return name.endswith(".py") and not name.startswith(".")
