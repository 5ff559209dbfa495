"""A Temporal server that is away, and changing from one engine to the other."""

import asyncio
import contextlib
import json
import signal
import ssl

import pytest

from kernova_client import Kernova
from kernova_client.errors import ConfigError, EngineUnavailable
from tests.support.daemons import InProcessDaemon, cli
from tests.support.gateway import self_signed
from tests.support.model_server import call, then_report
from tests.support.temporal import TemporalServer, dispatcher_of, free_port, listed, needs_temporal
from tests.support.waiting import eventually, pending_approval

pytestmark = needs_temporal


@pytest.fixture
def own_server():
    with TemporalServer() as server:
        yield server


async def test_a_reload_during_an_outage_leaves_the_daemon_making_its_own_calls(own_server, process):
    await process.start(engine__backend="temporal", engine__address=own_server.address)
    async with Kernova.create(url=process.url) as app:
        own_server.kill()
        (process.data_dir / "kernova.toml").write_text("debug = true")
        process.process.send_signal(signal.SIGHUP)
        await eventually(lambda: process.log.count("Serving ") == 2 or process.process.returncode, 60)
        assert process.process.returncode is None
        assert (await app.ask("go")).answer == "ok"


async def test_work_for_a_worker_outlives_the_server_and_all_that_it_held(
    own_server, model, workers, tmp_path, caplog
):
    def client_was_told():
        said = [record.getMessage() for record in caplog.records if record.name == "kernova"]
        return any(f"Cannot reach Temporal at {own_server.address}" in each for each in said)

    engine = {"backend": "temporal", "address": own_server.address, "model_slots": 0}
    async with (
        InProcessDaemon(tmp_path / "data", {"engine": engine, "gateway": {"port": 0}}) as daemon,
        Kernova.create(url=daemon.url, name="test") as app,
    ):
        kernel = app.get_kernel()
        app.task("double", lambda number: number * 2)
        before = await app.submit("go")
        await listed(daemon, 1, "Running")

        own_server.kill()
        during = await app.submit("go")
        assert (await kernel.runs.wait(await app.enqueue("double", 21))).output == 42
        await eventually(client_was_told, 30)
        assert "Accepted work is kept" in (await kernel.daemon.status()).problems[0]

        await asyncio.to_thread(own_server.start)
        await (await workers(app)).start("--slots=1", f"--set=engine.address={own_server.address}")
        assert [(await run.result()).answer for run in (before, during)] == ["ok", "ok"]
        assert len(model.requests) == 2


async def test_a_server_without_standalone_activities_is_refused_with_the_remedy(model, tmp_path):
    with TemporalServer({"activity.enableStandalone": "false"}) as server:
        engine = {"backend": "temporal", "address": server.address}
        with pytest.raises(ConfigError, match=r"Upgrade it to 1.32, or .*activity.enableStandalone"):
            await InProcessDaemon(tmp_path / "data", {"engine": engine}).start()


@pytest.mark.parametrize(
    ("wrong", "error", "cause"),
    [
        (
            lambda: {"address": f"127.0.0.1:{free_port()}"},
            EngineUnavailable,
            r"\d: Connection refused. Start",
        ),
        (lambda: {"address": "not an address"}, ConfigError, "engine.address"),
        (lambda: {"namespace": "absent"}, ConfigError, "no namespace `absent`"),
        (lambda: {"tls": True}, EngineUnavailable, "engine.tls"),
        (lambda: {"tls_ca": "absent.pem"}, ConfigError, "Cannot read engine.tls_ca"),
        (lambda: {"tls_cert": "cert.pem"}, ConfigError, "both engine.tls_cert and engine.tls_key"),
    ],
)
async def test_a_daemon_that_cannot_use_its_server_says_why(settings, model, tmp_path, wrong, error, cause):
    with pytest.raises(error, match=cause):
        await InProcessDaemon(tmp_path / "data", {"engine": settings["engine"] | wrong()}).start()


async def test_the_doctor_finds_why_the_daemon_cannot_start(model, tmp_path):
    (tmp_path / "kernova.toml").write_text(
        f'engine = {{backend = "temporal", address = "127.0.0.1:{free_port()}"}}'
    )
    code, out, _ = await cli("doctor", "--json", "--data-dir", tmp_path)
    [engine] = (check for check in json.loads(out) if check["name"] == "engine")
    assert (code, engine["state"]) == (1, "failed") and "Connection refused" in engine["remedy"]


async def test_tls_and_the_api_key_are_used(settings, temporal, model, tmp_path):
    """The server speaks no TLS itself, so a tunnel stands before it, and wants the client's certificate."""
    certificate, key = self_signed(tmp_path)
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH, cafile=certificate)
    context.load_cert_chain(certificate, key)
    context.verify_mode = ssl.CERT_REQUIRED
    context.set_alpn_protocols(["h2"])

    async def pipe(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(OSError):
            while data := await reader.read(2**16):
                writer.write(data)

    async def tunnel(reader, writer):
        far_reader, far_writer = await asyncio.open_connection("127.0.0.1", temporal.port)
        await asyncio.gather(pipe(reader, far_writer), pipe(far_reader, writer))

    tunnels = []
    server = await asyncio.start_server(
        lambda *ends: tunnels.append(asyncio.create_task(tunnel(*ends))), "127.0.0.1", 0, ssl=context
    )
    engine = settings["engine"] | {"address": f"127.0.0.1:{server.sockets[0].getsockname()[1]}"}
    engine |= {"api_key": "hush", "tls_ca": str(certificate), "tls_cert": "../cert.pem", "tls_key": str(key)}
    with contextlib.closing(server):
        async with (
            InProcessDaemon(tmp_path / "data", {"engine": engine}) as daemon,
            Kernova.create(url=daemon.url) as app,
        ):
            assert (await app.ask("go")).answer == "ok"
            assert dispatcher_of(daemon).client.api_key == "hush"
            assert "hush" not in str(await app.get_kernel().config.get())


async def test_the_backend_changes_while_runs_are_unfinished(daemon, app, model):
    app.tool("pay", execute=lambda: "paid", requires_approval=True)
    model.default = then_report(call("pay"))
    run = await app.submit("go")
    approval = await pending_approval(app)
    for backend in ("sqlite", "temporal"):
        daemon.settings["engine"]["backend"] = backend
        await daemon.restart()
    await app.get_kernel().approvals.decide(approval.id, "approve")
    assert (await run.result()).answer == "paid"
