"""Finding the settings that a start would refuse, by building a daemon and never starting it."""

import contextlib
import tempfile
from collections.abc import Mapping
from pathlib import Path

from kernovad.config import Settings
from kernovad.daemon.wiring.assembly import assemble
from kernovad.gateway.gateway import tls_context
from kernovad.project import folder
from kernovad.project.supervisors import Supervisors
from kernovad.store import Store


async def check_settings(data_dir: Path, settings: Settings, environ: Mapping[str, str]) -> None:
    """Raise `ConfigError` as a start would. No port is opened, no server is called, and the database is not touched."""
    if settings.project:
        folder.check(Path(settings.project))
    if settings.gateway.port is not None:
        tls_context(data_dir, settings.gateway)
    async with contextlib.AsyncExitStack() as stack:
        store = Store(Path(stack.enter_context(tempfile.TemporaryDirectory()), "scratch.db"), durable=False)
        stack.push_async_callback(store.close)
        supervisors = await stack.enter_async_context(contextlib.aclosing(Supervisors(data_dir, environ)))
        assemble(data_dir, settings, environ, store, supervisors)
