"""The Temporal backend, whose modules are imported only if it is chosen."""

import weakref
from pathlib import Path
from typing import NamedTuple

from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad.config.settings import EngineSettings
from kernovad.daemon.wiring.core import Features
from kernovad.engine import Engine
from kernovad.gateway import Route
from kernovad.handlers import Peer, Peers
from kernovad.models.service import Offload
from kernovad.store import Store
from kernovad.temporal import require_extra


class Backend(NamedTuple):
    engine: Engine
    offload: Offload
    routes: dict[str, Route]


def wire(
    data_dir: Path, settings: EngineSettings, store: Store, peers: Peers, features: Features
) -> Backend | None:
    if settings.backend != "temporal":
        return None
    require_extra()
    from kernovad.temporal import frames
    from kernovad.temporal.engine import TemporalEngine
    from kernovad.temporal.model_calls import ModelCalls

    engine, warned = TemporalEngine(store, settings, data_dir), weakref.WeakSet[Peer]()

    def warn(problem: str) -> None:
        for peer in peers.connected:
            if peer.greeted and peer not in warned:
                warned.add(peer)
                peer.notify(NOTICE, Notice("engine", problem))

    engine.signaller.on_stalled.append(warn)
    engine.signaller.on_changed.append(warned.clear)
    features.probes.append(engine.connect)
    features.problem_sources.append(engine.signaller.problems)
    features.components["temporal"] = lambda: {
        "address": settings.address,
        "namespace": settings.namespace,
        "taskQueue": engine.queue,
    }

    calls = ModelCalls(engine, settings.namespace)
    route = Route(calls.serve, ("GET",), ("admin",))
    return Backend(engine, calls.send, {frames.PATH: route, f"{frames.PATH}/*": route})
