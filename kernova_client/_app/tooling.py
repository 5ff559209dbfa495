"""Parts of the built-in tools that run in this process."""

from kernova_client._app.core import AppCore


class Tooling(AppCore):
    pass
