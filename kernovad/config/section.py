"""What every table of `kernova.toml` shares."""

from typing import Annotated, Any

from msgspec import Meta, Struct

Positive = Annotated[int, Meta(ge=1, le=10**13)]
Natural = Annotated[int, Meta(ge=0, le=10**13)]


class Section(Struct, frozen=True, forbid_unknown_fields=True):
    pass


class Secret:
    """A setting that is never shown. It is no `str`, so it cannot reach a log or a reply by accident."""

    def __init__(self, value: str) -> None:
        self._value = value

    def reveal(self) -> str:
        return self._value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and other._value == self._value

    def __repr__(self) -> str:
        return "<secret>"


def about(description: str) -> Any:
    """The text that the settings reference gives for a key."""
    return Meta(description=description)
