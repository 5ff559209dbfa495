"""The gateway, and its routes other than channels'. Their modules import aiohttp, so they load with the port."""

import asyncio
import functools
import importlib
import logging
from collections.abc import Callable
from typing import TYPE_CHECKING

from kernova_client.errors import ConfigError
from kernovad.api.gateway import GatewayApi
from kernovad.api.web import WebApi
from kernovad.auth import OWNER_REMOVED
from kernovad.daemon.wiring.core import Core, Features
from kernovad.gateway import Gateway, Route
from kernovad.gateway.sign_in import SignInLinks, has_signed_in_browser
from kernovad.server import Dispatcher, Session

if TYPE_CHECKING:
    from aiohttp import web

    from kernovad.telemetry.metrics import Metrics

log = logging.getLogger(__name__)


def gateway(core: Core, features: Features, backend_routes: dict[str, Route]) -> Gateway:
    metrics = {"/metrics": _metrics_route(core, features)}
    links = SignInLinks()
    gateway = Gateway(
        core.settings.gateway,
        core.data_dir,
        core.store.reader,
        lambda gateway: _routes(core, features, gateway, links) | metrics | backend_routes,
    )
    core.store.listen(OWNER_REMOVED, lambda _owner: gateway.close_revoked())
    features.apis += [GatewayApi(core.store, gateway), WebApi(gateway, links)]
    features.openers.append(functools.partial(_reopen_for_browsers, core, gateway))
    features.components["gateway"] = gateway.status
    features.closers.append(gateway.close)
    return gateway


def session_factory(core: Core, features: Features) -> Callable[..., Session]:
    """What opens a JSON-RPC session, on the Unix socket or a WebSocket. Every API must be listed by now."""
    return functools.partial(
        Session,
        Dispatcher(core.store, core.engine, features.apis, features.gates),
        core.peers,
        core.settings.limits,
    )


async def _reopen_for_browsers(core: Core, gateway: Gateway) -> None:
    """A page that is signed in reconnects after a restart, even if only `web.link` had opened the port."""
    if core.settings.gateway.port is None and has_signed_in_browser(core.store.reader):
        try:
            await gateway.open()
        except ConfigError as error:
            log.warning("The browser app is not served. %s", error.message)


def _routes(core: Core, features: Features, gateway: Gateway, links: SignInLinks) -> dict[str, Route]:
    from kernovad.gateway.http import json_response
    from kernovad.server.openai import OpenAiRoutes
    from kernovad.server.web_app import web_app_routes
    from kernovad.server.websocket import serve_rpc

    async def health(_request: "web.Request") -> "web.Response":
        """Anyone may ask, so it names no cause; and a restart would not mend another company's outage."""
        is_healthy = not any(core.store.problems())
        return json_response({"status": "ok" if is_healthy else "unhealthy"}, 200 if is_healthy else 503)

    rpc = functools.partial(serve_rpc, session_factory(core, features), core.settings.limits.message_bytes)
    openai = OpenAiRoutes(core.store, core.engine, core.run_feeds, core.settings, core.models.rates)
    return {
        **web_app_routes(core.store, gateway, links),
        "/healthz": Route(health, ("GET", "HEAD"), roles=None),
        "/rpc": Route(rpc, ("GET",), ("user", "worker", "admin"), allows_own_origin=True),
        "/v1/chat/completions": Route(openai.complete, ("POST",), ("user", "admin")),
        "/v1/models": Route(openai.models, ("GET",), ("user", "admin")),
        "/v1/models/*": Route(openai.model, ("GET",), ("user", "admin")),
    }


def _metrics_route(core: Core, features: Features) -> Route:
    started_after = core.events.head
    made: Metrics | None = None

    async def scrape(_request: "web.Request") -> "web.Response":
        nonlocal made
        await asyncio.to_thread(importlib.import_module, "kernovad.telemetry.metrics")
        from aiohttp import web

        from kernovad.telemetry.metrics import CONTENT_TYPE, Metrics

        metrics = made = made or Metrics(started_after)
        problems, clients = [problem.code for problem in features.problems()], len(core.peers.connected)
        page = await core.store.read(lambda db: metrics.scrape(db, problems=problems, clients=clients))
        return web.Response(body=page, headers={"Content-Type": CONTENT_TYPE})

    return Route(scrape, ("GET",), ("admin",))
