"""Plugins: installed packages that define things through the entry point group `kernova.plugins`."""

from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Listing, Method, Page, Value

PLUGIN_APP_PREFIX = "plugin:"


class Plugin(Value, kw_only=True):
    name: str
    app: str
    distribution: str
    version: str
    serving: bool
    definitions: list[Named]
    problem: str | None = None
    """Why it did not load."""


LIST = Method("plugin.list", Listing, Page[Plugin], "admin", "List the installed plugins.")
