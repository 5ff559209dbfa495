import weakref

from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad.daemon.core import Core
from kernovad.gateway import Gateway, Route
from kernovad.handlers import Peer


def wire(core: Core) -> None:
    settings, engine = core.settings.engine, core.engine
    if settings.backend != "temporal":
        return
    from kernovad.temporal import frames
    from kernovad.temporal.engine import TemporalEngine
    from kernovad.temporal.model_calls import ModelCalls

    assert isinstance(engine, TemporalEngine)
    core.probes.append(engine.connect)
    calls = ModelCalls(engine, settings.namespace, core.models.send)
    core.models.send = calls.send
    route = Route(calls.serve, ("GET",), ("admin",))
    core.parts[Gateway].routes |= {frames.PATH: route, f"{frames.PATH}/*": route}

    warned = weakref.WeakSet[Peer]()

    def warn(problem: str) -> None:
        for peer in core.peers.connected:
            if peer.greeted and peer not in warned:
                warned.add(peer)
                peer.notify(NOTICE, Notice("engine", problem))

    engine.signaller.on_stalled.append(warn)
    engine.signaller.on_changed.append(warned.clear)
    core.problems.append(lambda: engine.signaller.problem)
    core.components["temporal"] = lambda: {
        "address": settings.address,
        "namespace": settings.namespace,
        "taskQueue": engine.queue,
    }
