"""Projects and plugins, backups, settings, checks and spans."""

import asyncio
from functools import partial
from pathlib import Path

from kernovad.api.backups import BackupApi
from kernovad.api.config import CheckApi, ConfigApi
from kernovad.api.plugins import PluginApi
from kernovad.backups.scratch import remove_abandoned
from kernovad.config import CONFIG_NAME
from kernovad.daemon.checks import Checks
from kernovad.daemon.wiring.core import Core, Features
from kernovad.project.supervisors import Supervisors
from kernovad.telemetry import tracing


def wire(core: Core, features: Features, supervisors: Supervisors) -> None:
    store, settings = core.store, core.settings
    project = Path(settings.project) if settings.project else None
    features.openers.append(lambda: supervisors.open(store, project))
    for folder in (core.data_dir, core.data_dir / "backups"):
        features.openers.append(partial(asyncio.to_thread, remove_abandoned, folder))
    features.services.append(lambda: supervisors.serve(store))
    features.problem_sources.append(supervisors.problems)
    features.components["project"] = supervisors.project_status
    features.apis += [
        PluginApi(supervisors),
        BackupApi(store, core.engine, core.data_dir),
        ConfigApi(core.data_dir / CONFIG_NAME, settings, core.environ),
        CheckApi(Checks(store, core.engine, core.models, settings, core.environ).run),
    ]

    if url := tracing.collector_url(settings.telemetry, core.environ):
        sender = tracing.Tracing(store, core.events, url, settings.telemetry)
        features.openers.append(sender.open)
        features.closers.append(sender.close)
        features.problem_sources.append(sender.problems)
    else:
        features.openers.append(lambda: tracing.CURSOR.drop(store))
