"""What a watcher hands to its action."""

from typing import Literal

from kernova_client.protocol.base import Value


class FileChange(Value):
    watcher: str
    path: str
    """Absolute."""
    event: Literal["added", "modified", "deleted"]
