"""Converts users' attachments: paths in a request, and `Attachment`s in a tool's result."""

import os
import stat
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec

from kernova_client._documents import shown
from kernova_client._json import to_json
from kernova_client.errors import InvalidParams
from kernova_client.protocol.messages import TOOL_ATTACHMENTS, Attachment, check_attachment_size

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


def tool_result_json(result: object) -> Any:
    """A tool's result as JSON. Its attachments are sent separately, and each is replaced by its name."""
    attachments: list[Attachment] = []

    def take_out(value: object) -> object:
        if isinstance(value, Attachment):
            attachments.append(value)
            return {"attachment": value.name}
        if type(value) in (list, tuple):
            return [take_out(item) for item in value]  # type: ignore[attr-defined]
        if type(value) is dict:
            return {key: take_out(item) for key, item in value.items()}
        return value

    try:
        output = to_json(take_out(result))
    except RecursionError:
        raise InvalidParams("The value is not JSON: it is nested too deeply, or holds itself.") from None
    # Data that happens to have the reserved key is wrapped too, so that it stays data.
    if attachments or (isinstance(output, dict) and TOOL_ATTACHMENTS in output):
        return {TOOL_ATTACHMENTS: msgspec.to_builtins(attachments), "output": output}
    return output
