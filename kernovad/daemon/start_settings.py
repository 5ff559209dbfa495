"""The settings of one start of the daemon: those that it was given, over those that its folder remembers."""

import contextlib
import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Literal

import apsw

from kernova_client.errors import ConfigError, KernovaError, ModelAuthError
from kernovad.config import CONFIG_NAME, Settings, last_start, load_settings
from kernovad.config.env_files import with_env_files
from kernovad.config.last_start import HOW_TO_RESET, LastStart, changed, merged, without_secrets
from kernovad.config.loader import Tree
from kernovad.daemon.daemon import DATABASE_NAME
from kernovad.engine import runs
from kernovad.models.endpoints import HOSTED_DEFAULTS, Endpoints
from kernovad.project.folder import check as check_project
from kernovad.store import Reader

log = logging.getLogger(__name__)

Given = Literal["flags", "flags_with_reset", "arguments", "unit"]
"""Flags last until a reset. A script's arguments last while it has unfinished runs. A unit file is its own record."""


class StartSettings:
    def __init__(
        self,
        data_dir: Path,
        environ: Mapping[str, str],
        given: Tree,
        kind: Given,
        defaults: Tree | None = None,
    ) -> None:
        self._data_dir = data_dir
        self._environ = environ
        self._kind = kind
        self._defaults = defaults or {}
        self._flags, self._arguments = ({}, given) if kind == "arguments" else (given, {})
        self._variables = last_start.variables(environ)
        self._last = self._read()
        is_resuming = bool(self._last.arguments) and _has_unfinished_runs(data_dir)
        self._inherited = self._last.arguments if is_resuming else {}

    def load(self) -> Settings:
        """Read the files again."""
        last = self._last = self._read()
        later_variables = changed(self._variables, last.variables_with_flags) if last.flags else {}
        overrides = merged(last.flags, later_variables, self._flags, self._arguments)
        model = {"models": {"last_resort": last.model}} if last.model else {}
        try:
            settings = load_settings(
                [self._data_dir / CONFIG_NAME],
                self._environ,
                overrides,
                merged(model, self._inherited, self._defaults),
            )
            if settings.project:
                check_project(Path(settings.project))
        except ConfigError as error:
            if last.flags or self._inherited:
                raise ConfigError(f"{error.message} {HOW_TO_RESET}", **error.data) from None
            raise
        return settings

    def require_key(self, settings: Settings) -> None:
        """Raise if the daemon would start without the API key that it last had."""
        model, endpoints = settings.models.last_resort, self._endpoints(settings)
        if (
            settings.models.default
            or not model
            or any(_is_usable(endpoints, each) for each in HOSTED_DEFAULTS)
        ):
            return
        try:
            endpoints.endpoint(model.partition("/")[0])
        except ModelAuthError as error:
            raise ConfigError(f"The daemon has been using {model}. {error.message} {HOW_TO_RESET}") from None

    def remember(self, settings: Settings, model: str | None) -> None:
        """Call this once the daemon has started with these settings, and before it does any work."""
        if self._kind == "unit":
            return
        last, variables = self._last, without_secrets(self._variables, settings)
        if model is None or not _is_daemons_own(self._endpoints(settings), model):
            model = None if model else last.model
        current = LastStart(
            flags=merged(last.flags, self._flags),
            variables_with_flags=variables if self._flags else last.variables_with_flags,
            arguments=merged(self._inherited, variables, self._arguments),
            model=model,
        )
        if inherited := changed(last.flags, self._flags):
            log.info("Flags of earlier starts set %s. %s", ", ".join(inherited), HOW_TO_RESET)
        if current != last or self._kind == "flags_with_reset":
            last_start.write(self._data_dir, current)
        # From here on, a reload finds the flags in the file, where `config --set` can drop one.
        if self._kind != "arguments":
            self._flags, self._kind = {}, "flags"

    def _endpoints(self, settings: Settings) -> Endpoints:
        return Endpoints(settings, with_env_files(self._environ, self._data_dir, settings.project))

    def _read(self) -> LastStart:
        return LastStart() if self._kind in ("unit", "flags_with_reset") else last_start.read(self._data_dir)


def _is_usable(endpoints: Endpoints, provider: str) -> bool:
    try:
        endpoints.endpoint(provider)
    except KernovaError:
        return False
    return True


def _is_daemons_own(endpoints: Endpoints, model: str) -> bool:
    """Not the embedded model, nor one that a client provides."""
    provider = model.partition("/")[0]
    return provider != "local" and _is_usable(endpoints, provider)


def _has_unfinished_runs(data_dir: Path) -> bool:
    path, flags = str(data_dir / DATABASE_NAME), apsw.SQLITE_OPEN_READWRITE
    with (
        contextlib.suppress(apsw.Error),
        contextlib.closing(apsw.Connection(path, flags=flags)) as connection,
    ):
        connection.set_busy_timeout(10_000)
        return bool(runs.users_unfinished(Reader(connection)))
    return False
