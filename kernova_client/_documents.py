"""Finding and reading the files to ingest."""

import os
import stat
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from kernova_client.protocol.rag import Document, UnreadableDocument

_SKIPPED_FOLDERS = ("node_modules", "__pycache__")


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
        for folder, folders, names in os.walk(path, onerror=unreadable):
            folders[:] = sorted(name for name in folders if _is_wanted(Path(folder, name)))
            links = [name for name in folders if os.path.islink(Path(folder, name))]  # noqa: PTH114
            files += [Path(folder, name) for name in sorted(names + links) if not name.startswith(".")]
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


def shown(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="replace")


def _is_wanted(folder: Path) -> bool:
    # A data folder's settings may hold keys.
    is_data_folder = os.path.exists(folder / "kernova.db")  # noqa: PTH110
    return not (folder.name.startswith(".") or folder.name in _SKIPPED_FOLDERS or is_data_folder)
