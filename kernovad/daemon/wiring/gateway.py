import functools
from typing import TYPE_CHECKING

from kernovad import approvals, definitions
from kernovad.api.channels import ChannelApi
from kernovad.api.gateway import GatewayApi
from kernovad.auth import OWNER_REMOVED
from kernovad.automation import Registry
from kernovad.budgets import RateLimits
from kernovad.channels import Hub, Inbound, Outbound, announcing
from kernovad.channels.adapter import Host
from kernovad.channels.waking import wake_waiting
from kernovad.daemon.core import Core
from kernovad.gateway import Gateway, Route
from kernovad.server import Dispatcher, Session
from kernovad.server.scratch_threads import drop_scratch_thread

if TYPE_CHECKING:
    from aiohttp import web


def wire(core: Core) -> None:
    gateway = core.parts.add(Gateway(core.settings.gateway, core.data_dir, core.store.reader))
    gateway.on_open.append(lambda: _enter_routes(core, gateway))
    core.store.listen(OWNER_REMOVED, lambda _owner: gateway.expel_revoked())
    core.engine.endings.on_end.append(drop_scratch_thread)
    core.apis.append(GatewayApi(core.store, gateway))
    core.components["gateway"] = gateway.status
    core.closers.append(gateway.close)
    _wire_channels(core, gateway)
    if core.settings.gateway.port is not None:
        core.openers.append(gateway.open)


def _enter_routes(core: Core, gateway: Gateway) -> None:
    from kernovad.gateway.http import json_response
    from kernovad.server.openai import OpenAiRoutes
    from kernovad.server.websocket import serve_rpc

    async def health(_request: "web.Request") -> "web.Response":
        """Anyone may ask, so it names no cause; and a restart would not mend another company's outage."""
        is_well = core.store.problem is None
        return json_response({"status": "ok" if is_well else "unhealthy"}, 200 if is_well else 503)

    limits = core.settings.limits
    open_session = functools.partial(
        Session, Dispatcher(core.store, core.engine, core.apis), core.peers, limits
    )
    rpc = functools.partial(serve_rpc, open_session, limits.message_bytes)
    openai = OpenAiRoutes(core.store, core.engine, core.live, core.settings, core.parts[RateLimits])
    gateway.routes |= {
        "/healthz": Route(health, ("GET", "HEAD"), roles=None),
        "/rpc": Route(rpc, ("GET",), ("user", "worker", "admin")),
        "/v1/chat/completions": Route(openai.complete, ("POST",), ("user", "admin")),
        "/v1/models": Route(openai.models, ("GET",), ("user", "admin")),
        "/v1/models/*": Route(openai.model, ("GET",), ("user", "admin")),
    }


def _wire_channels(core: Core, gateway: Gateway) -> None:
    store, settings, registry = core.store, core.settings, core.parts[Registry]
    inbound = Inbound(store, core.invoker, lambda tx, seq: registry.fire_triggers(tx, seq))
    host = Host(
        settings=settings,
        is_private=gateway.is_private,
        accept=inbound.accept,
        decide=lambda decision: store.write(lambda tx: approvals.decide(tx, decision, None)),
        wake=core.engine.wake,
    )
    hub = Hub(store.reader, gateway, host)
    inbound.bind(core.engine)
    Outbound(hub, core.invoker, settings.approvals.timeout_ms).bind(core.engine)
    store.listen(definitions.CHANGED, hub.definition_changed)
    store.listen(definitions.CHANGED, functools.partial(wake_waiting, store.reader, core.engine))
    registry.deliver = announcing.deliver_answer

    notified = settings.gateway.notifications_to
    core.openers += [hub.open, lambda: announcing.place_cursor(store, notified)]
    core.services.append(announcing.ApprovalAnnouncer(store, hub, settings.approvals.deliver_to).serve)
    if notified:
        core.services.append(lambda: announcing.forward_notifications(store, core.feed, notified))
    core.closers.append(hub.close)
    core.problems.append(hub.problem)
    core.dormant.append(hub.dormant)
    core.apis.append(ChannelApi(store, core.engine, core.peers, hub))
