"""The messages between a supervisor and its host, as JSON Lines.

The host is sent a `Launch`, and answers `Loaded` or `Refused`. When its input ends, it starts to drain, and sends
`Withdrawn` as soon as the daemon will give it no more calls.
"""

from msgspec import Struct

from kernova_client.protocol.apps import Named


class Folder(Struct, frozen=True, tag=True):
    """One version of a project."""

    path: str
    sources: dict[str, bytes]
    """The Python files below `agents/`, by their paths within the project."""


class EntryPoint(Struct, frozen=True, tag=True):
    target: str
    """`module` or `module:attribute`."""


Code = Folder | EntryPoint


class Launch(Struct):
    app: str
    url: str
    code: Code


class LoadError(Struct, frozen=True):
    message: str
    file: str | None = None
    line: int | None = None

    def __str__(self) -> str:
        place = f"{self.file}:{self.line}" if self.line else self.file
        return f"{place}: {self.message}" if place else self.message


class Loaded(Struct, tag=True):
    definitions: list[Named]
    warnings: list[str]


class Refused(Struct, tag=True):
    problem: LoadError
    has_defined: bool = False
    """Whether it may already have replaced some definitions of the previous version."""


class Withdrawn(Struct, tag=True):
    pass
