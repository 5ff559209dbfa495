import asyncio
import json
import socket
from urllib.parse import urlsplit

import aiohttp
import pytest
from aiohttp import web
from websockets.exceptions import ConnectionClosed, InvalidStatus

from kernova_client import ConfigError, Conflict, InvalidParams, Kernova, Unauthorized
from kernova_client._runtime.websocket import open_connection
from kernova_client.errors import DaemonUnavailable
from tests.support.daemons import InProcessDaemon, cli, python
from tests.support.gateway import fetch, gateway_url, new_token, open_socket, raw_socket, self_signed
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually

PING = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})


async def test_the_client_works_over_a_websocket_with_its_handlers(app, model, monkeypatch):
    monkeypatch.setenv("KERNOVA_URL", await gateway_url(app, "ws"))
    monkeypatch.setenv("KERNOVA_TOKEN", await new_token(app, "admin"))
    model.default = then_report(call("measure", text="café"))
    async with Kernova.create(name="remote") as remote:
        remote.tool("measure", execute=lambda params: len(params["text"]))
        remote.agent("counter")
        assert (await remote.ask("How long?")).answer == "4"
        large = "é" * 2**20
        assert (await remote.get_kernel().events.publish("big.news", large)).data == large
        model.default = "a streamed answer"
        assert "".join([token async for token in remote.stream("Again")]) == "a streamed answer"


async def test_a_peer_that_dies_during_its_handshake_is_no_error(app, monkeypatch, caplog):
    prepare, tried = web.WebSocketResponse.prepare, asyncio.Event()

    async def prepare_too_late(socket, request):
        request.transport.abort()
        tried.set()
        return await prepare(socket, request)

    monkeypatch.setattr(web.WebSocketResponse, "prepare", prepare_too_late)
    with pytest.raises(DaemonUnavailable):
        await open_connection(await gateway_url(app, "ws") + "/rpc", await new_token(app, "admin"))
    assert tried.is_set()
    assert [each.getMessage() for each in caplog.records if each.levelname == "ERROR"] == []


async def test_an_ask_over_a_websocket_outlives_a_kill(process, model):
    await process.start("--port", "0")
    async with Kernova.create(url=process.url) as admin:
        url, token = await gateway_url(admin, "ws"), await new_token(admin, "admin")
    model.default = then_report(call("restart"))
    effects = []

    async def restart(_params):
        effects.append(1)
        await process.crash_and_restart(gateway__port=urlsplit(url).port)
        return "restarted"

    async with Kernova.create(url=url, token=token, name="remote") as remote:
        remote.tool("restart", execute=restart).agent("operator")
        assert (await remote.ask("Restart it")).answer == "restarted"
    assert effects == [1]


@pytest.mark.parametrize(
    ("origin", "has_token", "status"),
    [
        ("https://evil.example", True, 403),
        ("null", True, 403),
        (None, False, 401),
        ("http://localhost:5173", False, 401),
        (None, True, 101),
        ("http://localhost:5173", True, 101),
    ],
)
async def test_a_websocket_needs_a_token_and_no_foreign_origin(app, origin, has_token, status):
    token = await new_token(app, "admin") if has_token else None
    try:
        async with open_socket(await gateway_url(app, "ws") + "/rpc", token, origin=origin) as connection:
            await connection.send(PING)
            assert json.loads(await connection.recv())["result"] == {"pong": True}
            seen = connection.response.status_code
    except InvalidStatus as refusal:
        seen = refusal.response.status_code
    assert seen == status


async def test_a_browser_gives_its_token_as_a_subprotocol(app):
    offered = ["kernova", "bearer." + await new_token(app, "user", owner="ada")]
    async with open_socket(await gateway_url(app, "ws") + "/rpc", subprotocols=offered) as connection:
        assert connection.subprotocol == "kernova"
        await connection.send("{broken")
        assert json.loads(await connection.recv())["error"]["code"] == -32700
        await connection.send(f"[{PING},\n{PING}]")
        assert len(json.loads(await connection.recv())) == 2


async def test_an_allowed_origin_passes_its_preflight(app):
    headers = {"Origin": "http://localhost:5173", "Access-Control-Request-Headers": "authorization"}
    async with aiohttp.request("OPTIONS", await gateway_url(app) + "/v1/models", headers=headers) as response:
        assert response.status == 204
        assert response.headers["Access-Control-Allow-Origin"] == "http://localhost:5173"
        assert response.headers["Access-Control-Allow-Headers"] == "authorization"


async def test_revoking_a_token_closes_its_connections_and_no_others(app, kernel):
    doomed = await kernel.gateway.create_token(role="user", owner="ada")
    async with (
        raw_socket(app, doomed.token) as first,
        raw_socket(app, await new_token(app, "admin")) as other,
    ):
        await first.call("ping")
        await other.call("token.revoke", id=doomed.id)
        with pytest.raises(ConnectionClosed):
            await first.incoming()
        assert (await other.call("gateway.status"))["connections"] == 1
    with pytest.raises(Unauthorized, match="revoked"):
        await Kernova.create(url=await gateway_url(app, "ws"), token=doomed.token)


async def test_a_token_is_shown_once_and_stored_nowhere(daemon, kernel):
    created = await kernel.gateway.create_token(role="admin", name="ci", key="once")
    with pytest.raises(Conflict, match=created.id):
        await kernel.gateway.create_token(role="admin", name="ci", key="once")
    assert [each.name for each in (await kernel.gateway.list_tokens()).items] == ["ci"]
    _, found, _ = await python(
        "-c",
        "import sys; print([sys.argv[1].encode() in open(path, 'rb').read() for path in sys.argv[2:]])",
        *(created.token, daemon.data_dir / "kernova.db", daemon.data_dir / "kernova.db-wal"),
    )
    assert found == "[False, False]\n"


@pytest.mark.parametrize(
    "params",
    [{"role": "user"}, {"role": "worker"}, {"role": "admin", "owner": "a"}, {"role": "admin", "app": "a"}],
)
async def test_a_token_that_would_not_be_confined_as_asked_is_refused(kernel, params):
    with pytest.raises(InvalidParams):
        await kernel.gateway.create_token(**params)


async def test_a_token_is_never_silently_ignored(daemon):
    with pytest.raises(ConfigError, match="needs a ws://"):
        await Kernova.create(url=daemon.url, token="knv_1")
    with pytest.raises(ConfigError, match="needs a token"):
        await Kernova.create(url="ws://127.0.0.1:1")


async def test_the_health_check_is_open_and_the_apis_are_not(app):
    url = await gateway_url(app)
    assert await fetch("GET", url + "/healthz") == (200, {"status": "ok"})
    assert [(await fetch("GET", url + path))[0] for path in ("/rpc", "/v1/models", "/other")] == [
        401,
        401,
        404,
    ]
    assert (await fetch("POST", url + "/healthz"))[0] == 405


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0, "keep_alive_ms": 50}}])
async def test_a_client_that_answers_no_ping_is_dropped(app, kernel):
    async def dropped():
        return (await kernel.gateway.status()).connections == 0

    async with raw_socket(app, await new_token(app, "admin")) as client:
        client.socket.transport.pause_reading()
        await eventually(dropped)
        client.socket.transport.resume_reading()
        with pytest.raises(ConnectionClosed):
            await client.incoming()


@pytest.mark.parametrize("settings", [{"gateway": {"port": 0}, "limits": {"message_bytes": 1000}}])
async def test_a_frame_past_the_limit_closes_with_the_cause(app):
    async with raw_socket(app, await new_token(app, "admin")) as client:
        await client.socket.send(PING.ljust(1000))
        assert "result" in await client.incoming()
        await client.socket.send(PING.ljust(1002))
        with pytest.raises(ConnectionClosed, match="1009"):
            await client.incoming()


async def test_tls_serves_a_client_that_trusts_the_certificate(model, tmp_path, monkeypatch):
    cert, key = self_signed(tmp_path)
    settings = {"gateway": {"port": 0, "tls_cert": str(cert), "tls_key": "../key.pem"}}
    async with (
        InProcessDaemon(key.parent / "data", settings) as daemon,
        Kernova.create(url=daemon.url) as app,
    ):
        url, token = await gateway_url(app, "ws"), await new_token(app, "user", owner="ada")
        assert url.startswith("wss://")
        with pytest.raises(ConfigError, match="not trusted"):
            await Kernova.create(url=url, token=token)
        monkeypatch.setenv("SSL_CERT_FILE", str(cert))
        async with Kernova.create(url=url, token=token) as remote:
            assert (await remote.ask("Hello")).intent.owner == "ada"


async def test_a_port_in_use_or_a_missing_certificate_stops_the_start(model, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = InProcessDaemon(tmp_path / "data", {"gateway": {"port": taken.getsockname()[1]}})
        with pytest.raises(ConfigError, match="Address already in use"):
            await busy.start()
    with pytest.raises(ConfigError, match=r"missing\.pem"):
        await InProcessDaemon(tmp_path / "data", {"gateway": {"port": 0, "tls_cert": "missing.pem"}}).start()


@pytest.mark.parametrize("settings", [{}])
async def test_the_port_stays_closed_and_aiohttp_unloaded_until_needed(kernel):
    assert (await kernel.gateway.status()).url is None
    _, loaded, _ = await python("-c", "import sys, kernovad.daemon.daemon; print('aiohttp' in sys.modules)")
    assert loaded == "False\n"


async def test_the_command_line_makes_uses_and_revokes_a_token(app, daemon, monkeypatch):
    folder = ("--data-dir", daemon.data_dir)
    _, token, hint = await cli("token", "create", "--role", "admin", "--name", "laptop", *folder)
    monkeypatch.setenv("KERNOVA_TOKEN", token)
    remote = ("--url", await gateway_url(app, "ws"))
    _, listed, _ = await cli("token", "list", *remote)
    assert "laptop" in listed and token.strip() not in listed
    assert (await cli("token", "revoke", hint.split()[-1], *folder))[0] == 0
    code, _, error = await asyncio.wait_for(cli("status", *remote), 60)
    assert code == 1 and "revoked" in error


async def test_a_detached_daemon_opens_its_port_in_a_new_folder(model):
    try:
        assert (await cli("start", "--detach", "--ws-port", "0"))[0] == 0
        url = json.loads((await cli("call", "gateway.status"))[1])["url"]
        assert (await fetch("GET", url + "/healthz"))[0] == 200
    finally:
        await cli("stop")
