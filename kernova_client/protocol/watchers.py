"""File watchers."""

from typing import Annotated

from msgspec import Meta

from kernova_client.protocol.base import Defined, Done, Listing, Method, Milliseconds, Name, Page, Remove
from kernova_client.protocol.rules import DefineRule, Firing, ListFirings, Rule

PathText = Annotated[str, Meta(pattern=r"^[^\x00]+$", max_length=4096)]


class DefineWatcher(DefineRule, kw_only=True):
    pattern: PathText
    cwd: PathText | None = None
    """The caller's folder, against which a relative pattern is resolved."""
    action: Name = "run"
    handler: Name | None = None
    debounce_ms: Milliseconds = 500


class Watcher(Rule, kw_only=True):
    folder: str
    pattern: str
    """Relative to `folder`."""
    action: str
    debounce_ms: int
    last: Firing | None = None


DEFINE = Method(
    "watcher.define", DefineWatcher, Defined, "admin", "Store a watcher, for changes from now on."
)
LIST = Method("watcher.list", Listing, Page[Watcher], "admin", "List watchers.")
REMOVE = Method("watcher.remove", Remove, Done, "admin", "Remove a watcher.")
HISTORY = Method("watcher.history", ListFirings, Page[Firing], "admin", "List firings, newest first.")
