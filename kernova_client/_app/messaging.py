"""Channels and their messages."""

from kernova_client._app.core import AppCore


class Messaging(AppCore):
    pass
