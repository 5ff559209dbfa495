"""An app with no `name` is called after its script's path. This tells which such paths are one program."""

import re
from pathlib import PurePosixPath

from kernova_client.protocol.base import DEFAULT

# What these start is the same whichever app asks, so one key must stop a second app from repeating it.
_DAEMON_WIDE = ("task.enqueue", "channel.send", "channel.reply")
# The client makes these for the calls of a handler, from its call id.
_DERIVED_KEY = re.compile(r"[0-9a-f]{32}-\d+")
_VERSION = re.compile(r"v?\d[\w.+-]*|[0-9a-f]{7,40}|.*[-_.]v?\d[\d.]*")
# They load users' modules, so their own path says nothing about which program is running.
_LAUNCHERS = frozenset(
    {
        *("uvicorn", "gunicorn", "hypercorn", "daphne", "granian", "waitress-serve", "uwsgi"),
        *("fastapi", "flask", "quart", "sanic", "litestar", "django-admin", "streamlit", "chainlit"),
        *("celery", "rq", "arq", "dramatiq", "huey_consumer", "taskiq", "faststream"),
    }
)


def is_unnamed(app: str) -> bool:
    return app.startswith("/")


def launcher_of(app: str) -> str | None:
    """The server or worker command after which an app is called, if it is."""
    path = PurePosixPath(app)
    name = path.parent.name if path.stem == "__main__" else path.stem
    is_installed = path.parent.name == "bin" or path.stem == "__main__"
    return name if is_unnamed(app) and is_installed and name in _LAUNCHERS else None


def program_of(app: str) -> str:
    """The same for one script in `releases/1` and `releases/2`: its path, less the folders that look like versions."""
    if not is_unnamed(app):
        return app
    *folders, file = app.split("/")
    return "/".join([*("*" if _VERSION.fullmatch(folder) else folder for folder in folders), file])


def scoped_key(method: str, app: str, key: str) -> str:
    """The key under which a call's run is stored. Two programs may each use one key, for runs of their own."""
    is_shared = method in _DAEMON_WIDE or app == DEFAULT or _DERIVED_KEY.fullmatch(key)
    return key if is_shared else f"{program_of(app)}\n{key}"
