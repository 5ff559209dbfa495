"""Replication. It is wired first, so that it opens before any work begins, and closes after the last write."""

from collections.abc import Mapping
from pathlib import Path

from kernova_client.errors import ConfigError
from kernova_client.protocol.daemon import Problem
from kernovad.backups.restore import REPLICATION
from kernovad.config.replication import ReplicationSettings, parse_url
from kernovad.daemon.wiring.core import Features
from kernovad.replication.home import last_url
from kernovad.replication.replicator import Replicator
from kernovad.store import Store


def wire(
    data_dir: Path,
    settings: ReplicationSettings,
    environ: Mapping[str, str],
    store: Store,
    features: Features,
) -> None:
    if not settings.url:
        if last_url(data_dir):
            features.problem_sources.append(lambda: _abandoned(data_dir))
        return
    location = parse_url(settings.url)
    if isinstance(location, Path) and location.resolve().is_relative_to(data_dir.resolve()):
        raise ConfigError(
            "replication.url is inside the data folder, and would be lost with it. Choose another disk."
        )
    # An ephemeral daemon may inherit the variable, and its database is not the replica's.
    if store.is_durable:
        replicator = store.replica = Replicator(store, data_dir, settings, environ)
        features.openers.append(replicator.open)
        features.services.append(replicator.serve)
        features.closers.append(replicator.close)
        features.problem_sources.append(replicator.problems)
        features.components["replication"] = replicator.status


def _abandoned(data_dir: Path) -> list[Problem]:
    url = last_url(data_dir)
    message = f"replication.url is not set, so the replica at {url} falls behind. A restore from it would repeat work."
    remedy = f"Set it again, or delete that replica and {data_dir / REPLICATION}."
    return [Problem("replica_abandoned", message, remedy)] if url else []
