"""Apps, to which definitions belong."""

from msgspec import Struct

from kernova_client.protocol.base import Done, Keyed, Listing, Method, Name, Page, Remove, Value


class Named(Struct, frozen=True, forbid_unknown_fields=True):
    """A definition or a handler, within an app."""

    kind: Name
    name: Name


class App(Value):
    name: str
    definitions: int
    clients: int


class Declare(Keyed, kw_only=True):
    definitions: list[Named]


class Declared(Value):
    removed: list[Named]


LIST = Method("app.list", Listing, Page[App], "admin", "List the apps that have definitions.")
REMOVE = Method("app.remove", Remove, Done, "admin", "Remove all of an app's definitions.")
DECLARE = Method(
    "app.declare",
    Declare,
    Declared,
    "admin",
    "Say what the app's code defines, and remove what it declared last time and no longer does.",
)
