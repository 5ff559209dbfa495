"""What a supervisor and its host say to each other, one JSON text a line.

The host is sent a `Launch`, and answers `Loaded` or `Refused`. When its input ends it retires, and says
`Withdrawn` as soon as it can be given no more calls.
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
    """Whether some of its definitions may have replaced those of the version before."""


class Withdrawn(Struct, tag=True):
    pass
