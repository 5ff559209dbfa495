import asyncio
import contextlib
import logging
import signal
from collections.abc import Callable, Coroutine
from pathlib import Path
from typing import Any

import click

from kernova_client.errors import DaemonUnavailable
from kernovad.cli.control import setting_options, settings_from, stop_lingering
from kernovad.cli.options import Options, with_options


@click.command()
@setting_options
@with_options
def dev(options: Options, **flags: Any) -> None:
    """Serve the project in this folder on port 4555, reload it on each save, and show what its agents do."""
    from kernovad.cli.project_watcher import ProjectWatcher
    from kernovad.cli.trace import Trace, log_handler
    from kernovad.daemon.process import run_daemon
    from kernovad.gateway.gateway import DEFAULT_PORT
    from kernovad.project.folder import check

    settings, folder = {"project": str(Path.cwd())} | settings_from(**flags), options.folder()
    project = Path(settings["project"]).resolve()
    check(project)
    logging.basicConfig(handlers=[log_handler(flags["debug"])])
    watcher, trace = ProjectWatcher(project, folder), Trace(folder, options)
    tasks: list[asyncio.Task[None]] = []

    async def reload_on_save() -> None:
        async for names in watcher.follow():
            trace.saved(names)
            signal.raise_signal(signal.SIGHUP)

    def ready(stop: Callable[[int | None], None]) -> None:
        async def run(work: Coroutine[Any, Any, None]) -> None:
            try:
                # The daemon may have been stopped before the trace could reach it.
                with contextlib.suppress(DaemonUnavailable):
                    await work
            finally:
                stop(None)

        tasks.extend(asyncio.create_task(run(work)) for work in (trace.follow(), reload_on_save()))

    stop_lingering(options)
    run_daemon(
        folder,
        settings | {"project": str(project)},
        ready,
        given="arguments",
        defaults={"gateway": {"port": DEFAULT_PORT}},
    )
    for task in tasks:
        if not task.cancelled():
            task.result()
