"""Finding and reading the files to ingest."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from kernova_client._attachments import shown
from kernova_client.protocol.rag import Document, UnreadableDocument

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

_SKIPPED_FOLDERS = ("node_modules", "__pycache__", "site-packages")
# These mark a data folder, whose settings may hold keys, and virtual environments.
_SKIP_MARKERS = ("kernova.db", "pyvenv.cfg", "conda-meta")

_Rules = list[tuple[Path, "GitIgnoreSpec"]]
"""Folders, outermost first, each with its `.gitignore`."""


@dataclass(frozen=True)
class Skipped:
    path: str
    reason: str


@dataclass
class IngestReport:
    documents: list[Document] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)


def files_in(paths: Iterable[Path], skipped: list[Skipped]) -> list[Path]:
    """These files, and the files in these folders. Hidden files, dependencies and data folders are skipped."""

    def unreadable(error: OSError) -> None:
        skipped.append(
            Skipped(shown(error.filename), f"Cannot read {shown(error.filename)}: {error.strerror}.")
        )

    files = []
    for path in paths:
        if not path.is_dir():
            files.append(path)
            continue
        rules = {path.parent: _rules_above(path)}
        for folder, folders, names in os.walk(path, onerror=unreadable):
            here = Path(folder)
            rules[here] = [*rules[here.parent], *_rules_in(here)]
            folders[:] = [name for name in folders if not _is_ignored(here / name, "/", rules[here])]
            names = [name for name in names if not _is_ignored(here / name, "", rules[here])]
            folders[:] = sorted(name for name in folders if _is_wanted(Path(folder, name)))
            links = [name for name in folders if os.path.islink(Path(folder, name))]  # noqa: PTH114
            files += [
                Path(folder, name) for name in sorted(names + links) if not name.startswith((".", "~$"))
            ]
    return list(dict.fromkeys(files))


def read_file(path: Path, max_bytes: int) -> bytes:
    if shown(path) != str(path):
        raise UnreadableDocument(f"The name of {shown(path)} is not UTF-8. Rename it.")
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise UnreadableDocument(f"{path} is not a regular file.")
        if status.st_size > max_bytes:
            raise UnreadableDocument(f"{path} is larger than {max_bytes:,} bytes. Split it.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableDocument(f"Cannot read {path}: {error.strerror}.") from None


def _is_wanted(folder: Path) -> bool:
    is_special = any(os.path.exists(folder / name) for name in _SKIP_MARKERS)  # noqa: PTH110
    return not (folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or is_special)


def _rules_in(folder: Path) -> _Rules:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", "replace").splitlines()
    except OSError:
        return []
    from pathspec import GitIgnoreSpec

    # As in Git, a pattern that ends in a backslash matches nothing.
    return [
        (
            folder,
            GitIgnoreSpec.from_lines(line for line in lines if line.strip() != "!" and line[-1:] != "\\"),
        )
    ]


def _rules_above(folder: Path) -> _Rules:
    """Those of the repository that holds a folder, unless they ignore the folder, which was asked for by name."""
    rules: _Rules = []
    inner = folder
    for parent in folder.parents:
        if os.path.exists(inner / ".git"):  # noqa: PTH110
            break
        rules[:0], inner = _rules_in(parent), parent
    is_in_repository = os.path.exists(inner / ".git")  # noqa: PTH110
    return rules if is_in_repository and not _is_ignored(folder, "/", rules) else []


def _is_ignored(path: Path, ending: str, rules: _Rules) -> bool:
    verdicts = (
        spec.check_file(f"{path.relative_to(folder)}{ending}").include for folder, spec in reversed(rules)
    )
    return next((verdict for verdict in verdicts if verdict is not None), False)
