"""The Temporal backend, whose modules are imported only if it is chosen."""

import hashlib
import weakref
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import NamedTuple

from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad.config import Settings
from kernovad.daemon.wiring.core import Features
from kernovad.engine import backend
from kernovad.gateway import Route
from kernovad.handlers import Peer, Peers
from kernovad.memory.embedders.base import Embedder
from kernovad.models.service import Offload
from kernovad.readers.pool import Readers
from kernovad.store import Store
from kernovad.temporal import require_extra


class Backend(NamedTuple):
    """Where documents are read, models are called and texts are embedded."""

    readers: Readers
    offload: Offload | None
    wrap_embedder: Callable[[Embedder], Embedder]
    routes: dict[str, Route]


def wire(
    data_dir: Path,
    settings: Settings,
    environ: Mapping[str, str],
    store: Store,
    peers: Peers,
    features: Features,
) -> Backend:
    if settings.engine.backend != "temporal":
        if backend.may_have_workflows(store.reader):
            features.openers.append(lambda: store.write(backend.leave_temporal))
        return Backend(Readers(settings.rag, environ), None, lambda embedder: embedder, {})
    require_extra()
    from kernovad.temporal import frames, offload, old_workflows, route
    from kernovad.temporal.dispatcher import Dispatcher

    # The path is part of the identity, so that a restored copy beside the original takes none of its work.
    identity = f"{backend.folder_id(store.reader)}{data_dir}".encode(errors="surrogateescape")
    dispatcher = Dispatcher(settings.engine, data_dir, f"kernova-{hashlib.sha256(identity).hexdigest()[:10]}")
    warned = weakref.WeakSet[Peer]()

    def warn(problem: str) -> None:
        for peer in peers.connected:
            if peer.greeted and peer not in warned:
                warned.add(peer)
                peer.notify(NOTICE, Notice("engine", problem))

    dispatcher.on_stalled.append(warn)
    dispatcher.on_changed.append(warned.clear)
    features.probes.append(dispatcher.connect)
    features.services += [dispatcher.serve, partial(old_workflows.terminate_all, store, dispatcher)]
    features.closers.append(dispatcher.close)
    features.problem_sources.append(dispatcher.problems)
    features.components["temporal"] = lambda: {
        "address": settings.engine.address,
        "namespace": settings.engine.namespace,
        "taskQueue": dispatcher.prefix,
        "workerSlots": dispatcher.models.worker_slots,
    }

    workers = Route(partial(route.serve, dispatcher, settings.engine.namespace), ("GET",), ("admin",))
    return Backend(
        offload.OffloadedReaders(settings.rag, environ, dispatcher.compute),
        partial(offload.call_model, dispatcher.models),
        partial(offload.OffloadedEmbedder, dispatcher.compute, settings.memory.embedder),
        {frames.PATH: workers, f"{frames.PATH}/*": workers},
    )
