"""The routes of the browser app: its files, signing in and signing out."""

import asyncio
import functools
from pathlib import Path

from aiohttp import web

from kernova_client.errors import NotFound
from kernova_client.protocol.base import Done
from kernovad.gateway import Gateway, Route, http, sign_in, tokens
from kernovad.store import Store, Tx

_FILES = Path(__file__).parents[1] / "web"
_MEDIA_TYPES = {
    ".html": "text/html; charset=utf-8",
    ".css": "text/css; charset=utf-8",
    ".js": "text/javascript; charset=utf-8",
    ".ts": "application/typescript; charset=utf-8",
    ".svg": "image/svg+xml",
}
_APP_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; connect-src 'self'; "
    "frame-src http: https: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'; trusted-types 'none'"
)
# This page shows a process's HTML. It has an origin of its own, and may load nothing.
_FRAME_POLICY = (
    "sandbox allow-scripts allow-forms; default-src 'none'; script-src 'unsafe-inline'; "
    "style-src 'unsafe-inline'; img-src data:; font-src data:; form-action 'none'; frame-ancestors 'self'"
)


def web_app_routes(store: Store, gateway: Gateway, links: sign_in.SignInLinks) -> dict[str, Route]:
    async def redeem_link(request: web.Request) -> web.Response:
        grant = links.redeem(http.bearer_token(request) or "")
        return http.json_response(await store.write(lambda tx: tokens.create(tx, grant)))

    async def sign_out(request: web.Request) -> web.Response:
        def revoke(tx: Tx) -> None:
            sign_in.sign_out(tx, str(request[http.IDENTITY].token_id))

        await store.write(revoke)
        # Not at once, or this request would be ended with the token's others.
        asyncio.get_running_loop().call_soon(gateway.close_revoked)
        return http.json_response(Done())

    async def app_file(request: web.Request) -> web.StreamResponse:
        if (name := request.path.removeprefix("/")) not in names:
            raise NotFound(f"Nothing is served at {request.path!a}.")
        return await _serve(name, request)

    names = {path.relative_to(_FILES).as_posix() for path in _FILES.rglob("*") if path.suffix in _MEDIA_TYPES}
    public = functools.partial(Route, methods=("GET", "HEAD"), roles=None, allows_own_origin=True)
    return {
        "/": public(functools.partial(_serve, "index.html")),
        "/kernova.js": public(app_file),
        "/protocol.d.ts": public(app_file),
        "/app/*": public(app_file),
        "/app/sign-in": public(redeem_link, methods=("POST",)),
        "/app/sign-out": Route(sign_out, ("POST",), ("user", "admin"), allows_own_origin=True),
    }


async def _serve(name: str, _request: web.Request) -> web.StreamResponse:
    path = _FILES / name
    headers = {
        "Content-Type": _MEDIA_TYPES[path.suffix],
        "Content-Security-Policy": _FRAME_POLICY if path.name == "frame.html" else _APP_POLICY,
        "Cache-Control": "no-cache",
        "Referrer-Policy": "no-referrer",
        "X-Content-Type-Options": "nosniff",
    }
    return web.FileResponse(path, headers=headers)
