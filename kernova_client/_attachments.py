"""Converts users' attachments: paths in a request, and `Attachment`s in a tool's result."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path

from kernova_client.errors import InvalidParams
from kernova_client.protocol.messages import Attachment, check_attachment_size

Files = Sequence[Attachment | os.PathLike[str]]


def read_attachments(files: Files | None) -> list[Attachment]:
    if isinstance(files, str | bytes | Attachment | os.PathLike):
        raise InvalidParams("`attachments` must be a list.", field="attachments")
    return [file if isinstance(file, Attachment) else _read(file) for file in files or ()]


def _read(file: object) -> Attachment:
    # A string may have come from a web form, and must not be able to name a file on this machine.
    if not isinstance(file, os.PathLike):
        raise InvalidParams(
            f"An attachment is a `Path` or an `Attachment`, and {file!r:.80} is neither.", field="attachments"
        )
    path = Path(file)
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise InvalidParams(f"The attachment {shown(path)} is not a regular file.", field="attachments")
        check_attachment_size(shown(path.name), status.st_size)
        return Attachment(shown(path.name), path.read_bytes())
    except OSError as error:
        message = f"Cannot read the attachment {shown(path)}: {error.strerror}."
        raise InvalidParams(message, field="attachments") from None


def shown(path: str | Path) -> str:
    return os.fsencode(path).decode(errors="replace")
