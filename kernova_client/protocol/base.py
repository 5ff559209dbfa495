"""What every group of methods shares."""

import hashlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Generic, Literal, ParamSpec, TypeVar

from msgspec import Meta, Struct

Role = Literal["admin", "worker", "user"]
Name = Annotated[str, Meta(min_length=1, max_length=1024)]
Text = Annotated[str, Meta(pattern=r"\S")]
Count = Annotated[int, Meta(ge=0, le=2**53)]
Milliseconds = Annotated[int, Meta(ge=0, le=10**13)]
Timeout = Annotated[int, Meta(ge=1, le=10**13)]
Priority = Literal["low", "medium", "high", "critical"] | Annotated[int, Meta(ge=-1000, le=1000)]

DEFAULT = "default"
"""The owner of a call that names none, and the app of a connection that names none."""

_PRIORITIES = {"low": -10, "medium": 0, "high": 10, "critical": 20}


def priority_number(priority: Priority) -> int:
    return priority if isinstance(priority, int) else _PRIORITIES[priority]


def new_id(prefix: str) -> str:
    """A unique id. Ids sort by time, which keeps the database's indexes compact."""
    return f"{prefix}_{time.time_ns() // 1_000_000:011x}{os.urandom(7).hex()}"


def run_id_for(owner: str, key: str) -> str:
    """The id of the run that a key starts, so that a caller knows it before the reply."""
    return "run_" + hashlib.sha256(f"{owner}\0{key}".encode(errors="replace")).hexdigest()[:25]


class Value(Struct, rename="camel"):
    """Something that the daemon sends. Unknown fields are ignored, so that it can grow."""


class Input(Struct, rename="camel", forbid_unknown_fields=True, omit_defaults=True):
    """Something that the daemon is sent. An unknown field is a mistake."""


class Parent(Input):
    """The handler call from inside which a call is made."""

    run_id: Name
    call_id: str
    named: bool = False
    """The call's key comes from a name and not from its arguments, which may then differ when it is repeated."""


class Params(Input, kw_only=True):
    app: Name | None = None
    parent: Parent | None = None


class Owned(Params, kw_only=True):
    owner: Name | None = None


class Keyed(Owned, kw_only=True):
    """Parameters of a call that stores or starts something: repeating a key gives the first result."""

    key: Name | None = None


class Listing(Owned, kw_only=True):
    limit: Annotated[int, Meta(ge=1, le=10_000)] = 100
    cursor: Annotated[str, Meta(pattern=r"^[0-9]{1,18}$")] | None = None


class Starting(Keyed, kw_only=True):
    """Parameters of a call that starts a run. `runId` serves as its key."""

    run_id: Annotated[str, Meta(pattern=r"^[^#]+$", max_length=1024)] | None = None
    priority: Priority = "medium"


class Defining(Keyed, kw_only=True):
    """Parameters of a call that stores a definition which may have several versions at once."""

    hold: bool = False
    """This connection's code runs this version. New runs use the newest version that some connection holds."""


class Remove(Keyed):
    name: Name


class Done(Value):
    ok: bool = True


class Defined(Value):
    name: str
    app: str
    changed: bool
    version: str | None = None
    """The version that this connection now holds, for `handler.offer` after a reconnection."""


class Failure(Value, omit_defaults=True):
    code: str
    message: str
    data: dict[str, Any] = {}


def fields_of(source: Struct, base: type[Struct]) -> dict[str, Any]:
    """The values in `source` of the fields that `base` declares, for passing a group of options on whole."""
    return {name: getattr(source, name) for name in base.__struct_fields__}


P = ParamSpec("P")
A = TypeVar("A", bound=Params)
R = TypeVar("R")

if TYPE_CHECKING:
    import typing_extensions

    UserType = typing_extensions.TypeVar("UserType", default=Any)
else:
    # Python 3.11 has no defaults for type variables, and only a type checker needs one.
    UserType = TypeVar("UserType")


class Page(Value, Generic[R]):
    items: list[R]
    next_cursor: str | None = None


@dataclass(frozen=True)
class Method(Generic[P, A, R]):
    """One row of the method table. `params` is a struct class, typed so as to carry its signature."""

    name: str
    params: Callable[P, A]
    result: type[R]
    role: Role
    summary: str


AnyMethod = Method[..., Any, Any]


@dataclass(frozen=True)
class Callback(Generic[R]):
    """A notification or request that the daemon sends to a client."""

    name: str
    params: type[R]
    summary: str
