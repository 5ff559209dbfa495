"""Memory."""

from kernova_client._app.core import AppCore


class Remembering(AppCore):
    pass
