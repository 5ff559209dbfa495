"""Channels, and the approvals and notifications that are sent through them."""

import functools

from kernovad import approvals, definitions
from kernovad.api.channels import ChannelApi
from kernovad.automation.triggers import Triggers
from kernovad.channels import Hub, Inbound, Outbound, catalog, notifications
from kernovad.channels.adapter import Host
from kernovad.channels.wakeups import wake_waiting
from kernovad.daemon.wiring.core import Core, Features
from kernovad.gateway import Gateway


def wire(core: Core, features: Features, gateway: Gateway, triggers: Triggers) -> None:
    store, settings = core.store, core.settings
    inbound = Inbound(store, core.invoker, triggers.fire_now, settings.approvals.timeout_ms)
    host = Host(
        settings=settings,
        readers=core.readers,
        is_private=gateway.is_private,
        accept=inbound.accept,
        first_position=lambda *source: store.write(lambda tx: catalog.first_position(tx, *source)),
        decide=lambda decision: store.write(lambda tx: approvals.decide(tx, decision, None)),
        wake=core.engine.wake,
    )
    hub = Hub(store.reader, gateway, host)
    inbound.bind(core.engine)
    Outbound(store.reader, hub, core.invoker, settings.approvals.timeout_ms).bind(core.engine)
    store.listen(definitions.CHANGED, hub.definition_changed)
    store.listen(definitions.CHANGED, functools.partial(wake_waiting, store.reader, core.engine))

    features.openers.append(hub.open)
    announcer = notifications.ApprovalAnnouncer(store, hub, settings.approvals.deliver_to)
    features.services.append(announcer.serve)
    core.approvers.channels.append(announcer.reaches_someone)
    if address := settings.gateway.notifications_to:
        features.openers.append(lambda: notifications.CURSOR.open(store))
        features.services.append(lambda: notifications.forward_notifications(store, core.events, address))
    else:
        features.openers.append(lambda: notifications.CURSOR.drop(store))
    # After the channels, so that the port's first request finds their routes.
    if settings.gateway.port is not None:
        features.openers.append(gateway.open)
    features.closers.append(hub.close)
    features.problem_sources.append(hub.problems)
    features.dormant.append(hub.dormant)
    features.apis.append(ChannelApi(store, core.engine, core.peers, hub))
