"""The files that are replicated beside the database: the settings, the constitution and the skills."""

import contextlib
import io
import os
import zipfile
from pathlib import Path

from kernovad.backups.archive import add_to_archive
from kernovad.config import CONFIG_NAME

REPLICATED = (CONFIG_NAME, "constitution.md", "skills")


def fingerprint(data_dir: Path) -> list[tuple[str, int, int]]:
    """A value that changes whenever one of the files does. Blocks."""
    paths = [str(data_dir / name) for name in REPLICATED]
    paths += [f"{folder}/{name}" for top in paths for folder, _, files in os.walk(top) for name in files]
    found = []
    for path in sorted(paths):
        with contextlib.suppress(OSError):
            status = Path(path).stat()
            found.append((path, status.st_size, status.st_ctime_ns))
    return found


def pack(data_dir: Path) -> bytes:
    """Blocks."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in REPLICATED:
            add_to_archive(archive, data_dir, name)
    return packed.getvalue()
