"""The daemon as a process: its loop, its log and its signals."""

import asyncio
import contextlib
import gc
import logging
import os
import resource
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvloop

from kernova_client.errors import StorageError
from kernovad.config import CONFIG_NAME, load_settings
from kernovad.daemon.daemon import Daemon


def run_daemon(
    data_dir: Path,
    overrides: dict[str, Any],
    on_ready: Callable[[Daemon], object],
    *,
    auto_started: bool = False,
    durable: bool = True,
) -> None:
    """Serve a data folder until told to stop."""
    settings = load_settings([data_dir / CONFIG_NAME], os.environ, overrides)
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("kernovad").setLevel(logging.DEBUG if settings.debug else logging.INFO)
    _raise_descriptor_limit()

    async def serve() -> None:
        daemon = Daemon(data_dir, settings, os.environ, auto_started=auto_started, durable=durable)
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, daemon.stop)
        await daemon.run(lambda: on_ready(daemon))

    # What start-up has loaded lives for ever, so collections need not look at it.
    gc.freeze()
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        uvloop.run(serve())
    except OSError as error:
        raise StorageError(f"Cannot use the data folder {data_dir}: {error}.") from None


def _raise_descriptor_limit() -> None:
    """Each stream from a model is a socket, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))
