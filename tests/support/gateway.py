"""Reaching a daemon's gateway, and standing in for the services that it calls."""

import contextlib
import datetime
import ipaddress
import itertools
import json

import aiohttp
from aiohttp import web
from websockets.asyncio.client import connect

from tests.support.waiting import eventually


async def gateway_url(app, scheme="http"):
    return (await app.get_kernel().gateway.status()).url.replace("http", scheme, 1)


async def channel_url(app, name):
    return next(each.url for each in (await app.get_kernel().channels.list()).items if each.name == name)


async def new_token(app, role, /, **options):
    return (await app.get_kernel().gateway.create_token(role=role, **options)).token


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


async def fetch(method, url, **request):
    """The status, and the body as JSON if it is that."""
    async with aiohttp.request(method, url, **request) as response:
        is_json = response.content_type == "application/json"
        return response.status, await (response.json() if is_json else response.text())


async def post(url, **request):
    return await fetch("POST", url, **request)


async def runs_of(app, kind, **filters):
    return (await app.get_kernel().runs.list(kind=kind, **filters)).items[::-1]


async def messages(app):
    return [event.data for event in (await app.get_kernel().events.list(pattern="channel.message.*")).items]


async def settled(app):
    """Wait until no run is left unfinished."""

    async def idle():
        return not any((await app.get_kernel().daemon.status()).runs.values())

    await eventually(idle)


def open_socket(url, token=None, **options):
    return connect(url, additional_headers=bearer(token) if token else {}, proxy=None, **options)


class RawSocket:
    """JSON-RPC over a WebSocket, with none of the Python client's manners."""

    def __init__(self, socket):
        self.socket = socket
        self.inbox = []
        self._ids = itertools.count(1)

    async def request(self, method, /, **params):
        id = next(self._ids)
        await self.socket.send(json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}))
        while (message := json.loads(await self.socket.recv())).get("id") != id:
            self.inbox.append(message)
        return message

    async def call(self, method, /, **params):
        reply = await self.request(method, **params)
        assert "error" not in reply, (method, reply)
        return reply["result"]

    async def refusal(self, method, /, **params):
        return (await self.request(method, **params)).get("error", {}).get("data", {}).get("code")

    async def incoming(self):
        return self.inbox.pop(0) if self.inbox else json.loads(await self.socket.recv())


@contextlib.asynccontextmanager
async def raw_socket(app, token):
    async with open_socket(await gateway_url(app, "ws") + "/rpc", token, max_size=None) as socket:
        yield RawSocket(socket)


class StandIn:
    """A service on 127.0.0.1. A subclass lists its `routes`, and appends to `sent` what it has taken."""

    def __init__(self):
        self.sent = []
        self.faults = []
        """Responses, or functions of the request, that replace the next answers to a message."""

    async def __aenter__(self):
        app = web.Application(client_max_size=2**26)
        app.add_routes(self.routes())
        self._runner = web.AppRunner(app, shutdown_timeout=0.01, access_log=None, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def take(self, request, message, response):
        fault = self.faults.pop(0) if self.faults else None
        if isinstance(fault, web.Response):
            return fault
        self.sent.append(message)
        if fault:
            await fault(request)
        return response

    async def message(self, number=1):
        await eventually(lambda: len(self.sent) >= number)
        return self.sent[number - 1]


async def hang_up(request):
    request.transport.abort()


def self_signed(folder):
    """Write a certificate for 127.0.0.1 with its key, and return both paths."""
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.datetime.now(datetime.UTC)
    name, day = x509.Name.from_rfc4514_string("CN=kernova test"), datetime.timedelta(days=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    (folder / "cert.pem").write_bytes(certificate.public_bytes(pem))
    (folder / "key.pem").write_bytes(
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    return folder / "cert.pem", folder / "key.pem"
