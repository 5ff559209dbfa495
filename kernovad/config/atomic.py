"""Replacing one of the data folder's small files."""

import os
from pathlib import Path


def write_atomically(file: Path, content: bytes) -> None:
    """A crash leaves the old file or the new one. Only this user can read it."""
    draft = file.with_name(f"{file.name}.new")
    with open(draft, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    draft.replace(file)
