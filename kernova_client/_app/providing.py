"""Models whose code runs in this process."""

from kernova_client._app.core import AppCore


class Providing(AppCore):
    pass
