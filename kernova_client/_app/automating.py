"""Tasks, schedules, triggers and watchers."""

from kernova_client._app.core import AppCore


class Automating(AppCore):
    pass
