"""The files that a watcher's pattern matches. Everything here blocks, so it is called off the loop."""

import itertools
import os
import re
import stat
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

from kernova_client.errors import InvalidParams

_MAGIC = re.compile(r"[*?\[{]")
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_UNDECODABLE = re.compile("[\ud800-\udfff]")
_MAX_ALTERNATIVES = 256
_SKIPPED_FOLDERS = frozenset({"node_modules", "__pycache__", "venv", "site-packages"})

Segments = tuple[str, ...]


class File(NamedTuple):
    stamp: str
    """Differs whenever the content may."""
    changed_at: int


class Scan(NamedTuple):
    files: dict[str, File]
    folders: dict[str, frozenset[Segments]]
    """Each with what is left of the patterns there."""
    unreadable: tuple[str, ...]
    """Paths at and below which nothing is known, so that nothing there counts as deleted."""


def resolve(pattern: str, cwd: str | None) -> tuple[str, str]:
    """Split a pattern into a folder that can be read, and a pattern within it."""
    if not Path(cwd or "", pattern).is_absolute():
        raise InvalidParams(
            "Give an absolute `pattern`, or the folder that it is relative to as `cwd`.", field="cwd"
        )
    whole = Path(cwd or "", pattern)
    if os.path.isdir(whole):  # noqa: PTH112 (Path.is_dir raises where it may not look)
        folder, rest = whole, "**"
    else:
        *leading, _ = parts = Path(pattern).parts or ("",)
        fixed = list(itertools.takewhile(lambda part: not _MAGIC.search(part), leading))
        folder, rest = Path(cwd or "", *fixed), "/".join(parts[len(fixed) :])
    if ".." in rest.split("/"):
        raise InvalidParams("In a pattern, `..` cannot come after a wildcard.", field="pattern")
    _alternatives(rest)
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise InvalidParams(
            f"Cannot read the folder {folder}: {error.strerror}. "
            "A daemon in a service or a container sees only the folders that it is given.",
            field="pattern",
        ) from None
    return os.path.normpath(folder), rest


class Tree:
    def __init__(self, folder: str, pattern: str, data_dir: Path) -> None:
        self.folder = folder
        self._patterns = frozenset(tuple(filter(None, each.split("/"))) for each in _alternatives(pattern))
        self._data_dir = data_dir.stat()

    def may_match(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        fits = any(_fits(name, segments[-1]) for segments in self._patterns if segments)
        return fits and not _UNDECODABLE.search(path)

    def scan(self) -> Scan:
        files: dict[str, File] = {}
        folders: dict[str, frozenset[Segments]] = {}
        unreadable: list[str] = []
        pending = [(self.folder, self._patterns)]
        while pending:
            folder, patterns = pending.pop()
            try:
                entries = self._entries(folder)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                unreadable.append(folder)
                continue
            patterns = folders[folder] = _with_empty_globstars(patterns)
            for entry in entries:
                try:
                    if entry.is_dir():
                        if inner := _inside(entry, patterns):
                            pending.append((entry.path, inner))
                    elif entry.is_file() and _is_wanted(entry.name, patterns):
                        files[entry.path] = _file(entry.stat())
                except FileNotFoundError:
                    continue
                except OSError:
                    unreadable.append(entry.path)
        return Scan(files, folders, tuple(unreadable))

    def rescan(self, paths: Iterable[str], earlier: Scan) -> Scan | None:
        """Look at these paths alone. None means that one lies in a folder which the earlier scan did not see."""
        files: dict[str, File] = {}
        unreadable: list[str] = []
        for path in paths:
            folder, name = os.path.split(path)
            if folder not in earlier.folders:
                return None
            try:
                if _is_wanted(name, earlier.folders[folder]) and _is_visible(name, self._is_data_dir(folder)):
                    status = Path(path).stat()
                    if stat.S_ISREG(status.st_mode):
                        files[path] = _file(status)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:
                unreadable.append(path)
        return Scan(files, earlier.folders, tuple(unreadable))

    def _entries(self, folder: str) -> list[os.DirEntry[str]]:
        is_data_dir = self._is_data_dir(folder)
        with os.scandir(folder) as entries:
            return [entry for entry in entries if _is_visible(entry.name, is_data_dir)]

    def _is_data_dir(self, folder: str) -> bool:
        return os.path.samestat(Path(folder).stat(), self._data_dir)


def _is_visible(name: str, is_in_data_dir: bool) -> bool:
    # The daemon's own files change with every run, and opening its database would drop SQLite's locks.
    return not _UNDECODABLE.search(name) and not (is_in_data_dir and name.startswith("kernova"))


def _is_wanted(name: str, patterns: frozenset[Segments]) -> bool:
    return any(len(each) == 1 and _fits(name, each[0]) for each in patterns)


def _file(status: os.stat_result) -> File:
    return File(f"{status.st_size} {status.st_mtime_ns}", status.st_ctime_ns // 1_000_000)


def _fits(name: str, segment: str) -> bool:
    """As in a shell, a wildcard does not match a leading dot. Nor does it match an editor's backup or lock file.

    An ending matches in any case, since scanners and cameras write it in capitals.
    """
    if any(name.startswith(mark) and not segment.startswith(mark) for mark in (".", "~$")):
        return False
    is_match = fnmatchcase(name, segment) or fnmatchcase(_lower_ending(name), _lower_ending(segment))
    return name == segment or (is_match and name.endswith("~") == segment.endswith("~"))


def _lower_ending(name: str) -> str:
    stem, dot, ending = name.rpartition(".")
    return stem + dot + ending.lower() if stem else name


def _inside(folder: os.DirEntry[str], patterns: frozenset[Segments]) -> frozenset[Segments]:
    """What is left of the patterns inside a folder. `**` follows no link, so no walk can go round."""
    inner = set()
    for segments in patterns:
        first = segments[0]
        if not _fits(folder.name, first) or (folder.name in _SKIPPED_FOLDERS and folder.name != first):
            continue
        if first == "**" and not folder.is_symlink():
            inner.add(segments)
        elif first != "**" and len(segments) > 1:
            inner.add(segments[1:])
    return frozenset(inner)


def _with_empty_globstars(patterns: frozenset[Segments]) -> frozenset[Segments]:
    """Add what each pattern becomes if its leading `**` matches no folder at all."""
    found = set()
    for segments in filter(None, patterns):
        found.add(segments)
        while segments[0] == "**" and len(segments) > 1:
            segments = segments[1:]
            found.add(segments)
    return frozenset(found)


def _alternatives(pattern: str) -> list[str]:
    """Expand `{a,b}`."""
    done, pending = [], [pattern]
    while pending:
        each = pending.pop()
        if match := _BRACES.search(each):
            pending += [
                each[: match.start()] + choice + each[match.end() :] for choice in match[1].split(",")
            ]
        else:
            done.append(each)
        if len(done) > _MAX_ALTERNATIVES:
            raise InvalidParams(
                f"The pattern has more than {_MAX_ALTERNATIVES} alternatives.", field="pattern"
            )
    return done
