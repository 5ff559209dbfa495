"""The daemon as a process: its loop, its log, its signals, and reloading its settings."""

import asyncio
import contextlib
import faulthandler
import functools
import gc
import logging
import os
import resource
import signal
from collections.abc import Callable
from pathlib import Path
from typing import Any

import uvloop
from msgspec import structs

from kernova_client.errors import ConfigError, Conflict, DatabaseCorrupt, KernovaError, StorageError
from kernova_client.protocol.daemon import Problem
from kernovad.config import Settings
from kernovad.config.env_files import with_env_files
from kernovad.daemon import lock
from kernovad.daemon.daemon import Daemon
from kernovad.daemon.start_settings import Given, StartSettings
from kernovad.daemon.systemd import Systemd, log_formatter, with_credentials
from kernovad.project.supervisors import Supervisors
from kernovad.store.migrate import UnreadableDatabase

log = logging.getLogger(__name__)

_YOUNG_COLLECTIONS_PER_FULL = 15


def run_daemon(
    data_dir: Path,
    overrides: dict[str, Any],
    on_ready: Callable[[Callable[[int | None], None]], object],
    *,
    given: Given = "flags",
    auto_started: bool = False,
    durable: bool = True,
    defaults: dict[str, Any] | None = None,
) -> None:
    """Serve a data folder until told to stop. `on_ready` is given the function that stops it."""
    handler = logging.StreamHandler()
    handler.setFormatter(log_formatter(os.environ))
    logging.basicConfig(handlers=[handler])
    # systemd's watchdog ends a stuck daemon with SIGABRT, and the log should say where it was stuck.
    faulthandler.enable()
    systemd, environ = Systemd(os.environ), with_credentials(os.environ)
    start = StartSettings(data_dir, environ, overrides, given, defaults)
    process = _Process(data_dir, systemd, environ, start, auto_started, durable)
    _raise_descriptor_limit()
    # What start-up has loaded lives for ever, so collections need not look at it.
    gc.freeze()
    # Most of a run's objects go when it ends. Collecting as often as Python does would walk them all before that.
    gc.set_threshold(20_000, 1, _YOUNG_COLLECTIONS_PER_FULL)
    try:
        data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        with lock.hold(data_dir):
            uvloop.run(process.serve(lambda: on_ready(process.stop)))
    except OSError as error:
        raise StorageError(f"Cannot use the data folder {data_dir}: {error}.") from None
    except (Conflict, DatabaseCorrupt, UnreadableDatabase) as error:
        # No restart mends these, as for a folder that a restore has replaced. The units go by the exit code.
        if given == "unit":
            raise ConfigError(error.message) from None
        raise


class _Process:
    """A reload builds a new daemon in this process, which keeps its id, its lock and systemd's socket."""

    def __init__(
        self,
        data_dir: Path,
        systemd: Systemd,
        environ: dict[str, str],
        start: StartSettings,
        auto_started: bool,
        durable: bool,
    ) -> None:
        self._data_dir = data_dir
        self._start = start
        self._auto_started = auto_started
        self._durable = durable
        self._systemd = systemd
        self._given = environ
        self._environ: dict[str, str] = {}
        """Those variables, with the `.env` files' as they were last read."""
        self._supervisors = Supervisors(data_dir, self._environ)
        self._next: Settings | None = self._load()
        """What to serve with once the present daemon has stopped, if anything."""
        self._daemon: Daemon | None = None
        self._serving: Settings | None = None
        """The present daemon's settings, once it is ready."""
        self._refusal: str | None = None
        """Why the last reload was refused, if it was."""
        self._is_stopping = False

    async def serve(self, on_ready: Callable[[], object]) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, self.stop)
        loop.add_signal_handler(signal.SIGHUP, self._reload)
        watchdog = asyncio.create_task(self._systemd.feed_watchdog())
        try:
            await self._serve_next(on_ready)
            while self._next and not self._is_stopping:
                await self._serve_reloaded()
        finally:
            watchdog.cancel()
            await self._supervisors.aclose()

    def stop(self, drain_ms: int | None = None) -> None:
        self._is_stopping = True
        self._systemd.stopping(self._drain_ms if drain_ms is None else drain_ms)
        if self._daemon:
            self._daemon.stop(drain_ms)

    @property
    def _drain_ms(self) -> int:
        return self._serving.engine.shutdown_timeout_ms if self._serving else 0

    def _load(self) -> Settings:
        settings = self._start.load()
        self._use_variables(with_env_files(self._given, self._data_dir, settings.project))
        return settings

    def _use_variables(self, variables: dict[str, str]) -> None:
        """Libraries read theirs, such as a proxy or AWS's keys, from the process's own environment."""
        for name in self._environ.keys() - variables.keys():
            del self._environ[name]
            os.environ.pop(name, None)
        changed = dict(variables.items() - self._environ.items())
        self._environ.update(changed)
        os.environ.update(changed)

    def _reload(self) -> None:
        if self._is_stopping or self._daemon is None:
            return
        self._systemd.reloading(self._drain_ms)
        self._refusal = None
        variables = dict(self._environ)
        try:
            settings = self._load()
        except ConfigError as error:
            self._refuse(error)
            self._supervisors.reload()
            self._report_ready()
            return
        if (
            self._serving
            and _comparable(settings) == _comparable(self._serving)
            and variables == self._environ
            and not self._next
        ):
            log.info("The settings have not changed")
            self._supervisors.reload()
            self._report_ready()
            return
        log.info("Reloading the settings")
        self._next = settings
        self._daemon.stop()

    async def _serve_reloaded(self) -> None:
        earlier = self._serving
        try:
            await self._serve_next(lambda: None, earlier)
        except (KernovaError, OSError) as error:
            # Some mistakes, such as a port that is taken, show only when the settings are used.
            if self._serving or self._is_stopping:
                raise
            self._refuse(error)
            self._next = earlier
            await self._serve_next(lambda: None, earlier)

    async def _serve_next(self, on_ready: Callable[[], object], proven: Settings | None = None) -> None:
        settings, self._next, self._serving = self._next, None, None
        assert settings
        logging.getLogger("kernovad").setLevel(logging.DEBUG if settings.debug else logging.INFO)

        def ready() -> None:
            daemon.core.engine.on_idle.append(_collect_early)
            daemon.features.problem_sources.append(self._problems)
            self._serving = settings
            self._report_ready()
            on_ready()

        daemon = self._daemon = Daemon(
            self._data_dir,
            settings,
            self._environ,
            auto_started=self._auto_started,
            durable=self._durable,
            supervisors=self._supervisors,
            proven=proven,
            on_open=functools.partial(self._start.remember, settings),
        )
        await self._daemon.serve(ready, self._systemd.sockets)

    def _refuse(self, error: Exception) -> None:
        self._refusal = f"The settings stay as they were. {error}"
        log.error("%s", self._refusal)

    def _problems(self) -> list[Problem]:
        """Nobody waits for the outcome of a signal, so a refused reload would pass for one that worked."""
        remedy = "Mend that, and reload again."
        return [Problem("reload_refused", self._refusal, remedy)] if self._refusal else []

    def _report_ready(self) -> None:
        if self._serving and not self._next and not self._is_stopping:
            self._systemd.ready(self._refusal or f"Serving {self._data_dir}")


def _comparable(settings: Settings) -> Settings:
    """Without the model that the start itself has remembered."""
    return structs.replace(settings, models=structs.replace(settings.models, last_resort=None))


def _collect_early() -> None:
    """A full collection is brief with no run in memory. Amid a thousand, it would stall them all."""
    if gc.get_count()[2] >= _YOUNG_COLLECTIONS_PER_FULL // 5:
        gc.collect()


def _raise_descriptor_limit() -> None:
    """Each stream from a model is a socket, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with contextlib.suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, 65_536)), hard))
