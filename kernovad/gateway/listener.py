"""One port. Every request passes the same checks: its origin, its route, its method, its token."""

import asyncio
import logging
import os
import ssl
from urllib.parse import urlsplit

from aiohttp import hdrs, web

from kernova_client.errors import ConfigError, Forbidden, InternalError, KernovaError, NotFound
from kernova_client.protocol.gateway import Unauthorized
from kernovad import clock
from kernovad.auth import Identity
from kernovad.config.settings import GatewaySettings
from kernovad.gateway import tokens
from kernovad.gateway.http import IDENTITY, KEEP_ALIVE_S, bearer_token, error_response
from kernovad.gateway.route import Route
from kernovad.store import Reader

log = logging.getLogger(__name__)

_SHUTDOWN_TIMEOUT_S = 1.0


class Listener:
    url: str

    def __init__(self, routes: dict[str, Route], settings: GatewaySettings, db: Reader) -> None:
        self.routes = routes
        self._settings = settings
        self._origins = {origin.rstrip("/").lower() for origin in settings.origins}
        self._db = db
        self._authorized: dict[asyncio.Task[object], web.Request] = {}
        app = web.Application()
        app[KEEP_ALIVE_S] = settings.keep_alive_ms / 1000
        app.router.add_route("*", "/{path:.*}", self._handle)
        app.on_response_prepare.append(self._allow_origin)
        app.on_shutdown.append(self._cancel_requests)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=_SHUTDOWN_TIMEOUT_S
        )

    @property
    def websockets(self) -> int:
        return sum(hdrs.SEC_WEBSOCKET_KEY in request.headers for request in self._authorized.values())

    async def open(self, port: int, tls: ssl.SSLContext | None) -> None:
        host = self._settings.host
        await self._runner.setup()
        try:
            await web.TCPSite(self._runner, host, port, ssl_context=tls, backlog=1024).start()
        except OSError as error:
            await self._runner.cleanup()
            cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
            raise ConfigError(
                f"Cannot listen on {host}, port {port}: {cause}. Choose another port or `gateway.host`."
            ) from None
        name = f"[{host}]" if ":" in host else host
        self.url = f"{'https' if tls else 'http'}://{name}:{self._runner.addresses[0][1]}"

    def close_revoked(self) -> None:
        for task, request in self._authorized.items():
            if not tokens.exists(self._db, str(request[IDENTITY].token_id)):
                task.cancel()

    async def close(self) -> None:
        await self._runner.cleanup()

    async def _cancel_requests(self, _app: web.Application) -> None:
        for task in self._authorized:
            task.cancel()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        try:
            return await self._answer(request)
        except KernovaError as error:
            return error_response(error)
        except web.HTTPException:
            raise
        except Exception as error:
            if isinstance(error, ConnectionError) and (
                not request.transport or request.transport.is_closing()
            ):
                # The peer has hung up. If this were raised, aiohttp would log it with a traceback.
                return web.Response(status=400)
            log.exception("A request to %r failed", request.path)
            return error_response(
                InternalError("The daemon met an unexpected error. Its log has the details.")
            )

    async def _answer(self, request: web.Request) -> web.StreamResponse:
        origin = request.headers.get(hdrs.ORIGIN)
        if origin is not None and not (self._allows(origin) or self._is_own_page(request, origin)):
            raise Forbidden(f"The origin {origin!a} is not allowed. Add it to `gateway.origins`.")
        route = self._route(request.path)
        allowed = ", ".join(route.methods)
        if request.method == hdrs.METH_OPTIONS and origin:
            asked = request.headers.get(hdrs.ACCESS_CONTROL_REQUEST_HEADERS, "")
            headers = {"Access-Control-Allow-Methods": allowed, "Access-Control-Allow-Headers": asked}
            return web.Response(status=204, headers=headers)
        if request.method not in route.methods:
            response = error_response(NotFound(f"This path takes only {allowed}."), 405)
            response.headers[hdrs.ALLOW] = allowed
            return response
        if route.roles is None:
            return await route.handler(request)

        identity = request[IDENTITY] = self._identify(request)
        if identity.role not in route.roles:
            raise Forbidden(f"This path needs a token of the role {' or '.join(route.roles)}.")
        task = asyncio.current_task()
        assert task
        self._authorized[task] = request
        expiry = clock.Alarm(task.cancel)
        expiry.set(identity.expires_at)
        try:
            return await route.handler(request)
        finally:
            expiry.clear()
            del self._authorized[task]

    def _route(self, path: str) -> Route:
        by_prefix = (
            route for key, route in self.routes.items() if key.endswith("/*") and path.startswith(key[:-1])
        )
        route = self.routes.get(path.rstrip("/") or "/") or next(by_prefix, None)
        if route is None:
            raise NotFound(f"Nothing is served at {path!a}.")
        return route

    def _identify(self, request: web.Request) -> Identity:
        token = bearer_token(request)
        if token is None:
            raise Unauthorized("Send `Authorization: Bearer <token>`. `kernovad token create` makes one.")
        identity = tokens.identify(self._db, token)
        if identity is None:
            raise Unauthorized(
                "The token is unknown, has expired or has been revoked. `kernovad token create` makes one."
            )
        return identity

    def _allows(self, origin: str) -> bool:
        return "*" in self._origins or origin.lower() in self._origins

    def _is_own_page(self, request: web.Request, origin: str) -> bool:
        hosts = (request.host, urlsplit(self._settings.public_url or "").netloc)
        is_own = origin.partition("://")[2].lower() in {host.lower() for host in hosts if host}
        return is_own and self._route(request.path).allows_own_origin

    async def _allow_origin(self, request: web.Request, response: web.StreamResponse) -> None:
        origin = request.headers.get(hdrs.ORIGIN)
        if origin and self._allows(origin):
            response.headers[hdrs.ACCESS_CONTROL_ALLOW_ORIGIN] = origin
            response.headers[hdrs.VARY] = hdrs.ORIGIN
