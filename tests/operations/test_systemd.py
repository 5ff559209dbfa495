import asyncio
import json
import re
import signal
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from kernova_client import Kernova
from tests.support.daemons import ROOT, cli
from tests.support.model_server import call, then_report
from tests.support.systemd import Manager, directives, require
from tests.support.waiting import eventually


@pytest.fixture
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "100% $tate"))
    return tmp_path / "100% $tate" / "kernova"


@pytest.fixture
async def systemd(model, data_dir, tmp_path, monkeypatch):
    assert (await cli("service", "install", "--user"))[0] == 0
    # A socket's address must be short.
    with tempfile.TemporaryDirectory() as runtime:
        monkeypatch.setenv("XDG_RUNTIME_DIR", runtime)
        manager = Manager(tmp_path / "config/systemd/user", Path(runtime))
        yield manager
        await manager.close()
        assert "Traceback" not in manager.journal


async def started(systemd):
    await systemd.start()
    await eventually(lambda: "READY=1" in systemd.heard)


def analyze(*arguments):
    require("systemd-analyze")
    return subprocess.run(["systemd-analyze", *arguments], capture_output=True, text=True, check=False)


async def installed_units(root, *flags):
    files = json.loads((await cli("service", "install", "--root", root, "--json", *flags))[1])["files"]
    return [file for file in files if not file.endswith(".conf")]


async def test_the_shipped_and_the_installed_units_verify(tmp_path, data_dir):
    for units in (
        sorted((ROOT / "systemd/system").glob("kernovad.*")),
        sorted((ROOT / "systemd/user").glob("kernovad.*")),
        await installed_units(tmp_path),
        await installed_units(tmp_path, "--user"),
    ):
        result = analyze("verify", "--recursive-errors=no", *units)
        assert (len(units), result.returncode, result.stderr) == (2, 0, "")


async def test_the_system_unit_has_an_exposure_under_4(tmp_path):
    for unit in (ROOT / "systemd/system/kernovad.service", (await installed_units(tmp_path))[0]):
        report = analyze("security", "--offline=true", unit).stdout
        assert float(re.search(r"exposure level for kernovad.service: ([\d.]+)", report)[1]) < 4


async def test_install_replaces_no_edited_unit_unasked_and_uninstall_keeps_credentials(tmp_path):
    service = Path((await installed_units(tmp_path))[0])
    assert directives(service, "ExecStart")[0].endswith("-m kernovad start --data-dir /var/lib/kernova")
    service.write_text("# mine")
    code, _, err = await cli("service", "install", "--root", tmp_path)
    assert (code, "--force" in err, service.read_text()) == (1, True, "# mine")
    assert (await cli("service", "uninstall", "--root", tmp_path))[0] == 0
    assert not service.exists()
    assert (tmp_path / "etc/kernova/credentials").stat().st_mode & 0o777 == 0o700


async def test_a_service_is_activated_watched_and_stopped_in_mid_run(systemd, model, data_dir):
    (systemd.credentials / "kernova_OPENAI_API_KEY").write_bytes(b"\xef\xbb\xbfsk-credential\r\n")
    model.default = then_report(call("ship"))
    shipped, may_finish = [], asyncio.Event()

    async def ship() -> str:
        shipped.append(1)
        await may_finish.wait()
        return "shipped"

    # The client finds the service by itself, and its connection waits in the socket until there is a daemon.
    opening = asyncio.ensure_future(Kernova.create(name="shop"))
    await asyncio.sleep(0.05)
    assert not opening.done()
    await started(systemd)
    async with await opening as app:
        app.tool(ship)
        await app.get_kernel().config.set({"engine.shutdown_timeout_ms": 50})
        assert (await app.get_kernel().daemon.status()).data_dir == str(data_dir)
        await eventually(lambda: systemd.heard.count("WATCHDOG=1") >= 3)
        assert await systemd.reload()
        await eventually(lambda: systemd.heard.count("READY=1") == 2)

        answer = asyncio.create_task(app.ask("Ship it"))
        await eventually(lambda: shipped)
        systemd.process.terminate()
        assert await systemd.process.wait() == 0
        await eventually(lambda: "STOPPING=1" in systemd.heard)
        assert Path(systemd.socket_path).is_socket()

        may_finish.set()
        await started(systemd)
        assert ((await answer).answer, shipped) == ("shipped", [1])
    assert model.headers[0]["Authorization"] == "Bearer sk-credential"
    assert f"<6>Serving {data_dir} as process" in systemd.journal
    assert "sk-credential" not in systemd.journal
    assert not Path("kernova-data").exists()


async def test_a_reload_takes_good_settings_and_survives_bad_ones(systemd, data_dir):
    await started(systemd)
    settings = data_dir / "kernova.toml"

    async def hang_up():
        ready = systemd.heard.count("READY=1")
        systemd.process.send_signal(signal.SIGHUP)
        await eventually(lambda: systemd.heard.count("READY=1") > ready)
        return await app.get_kernel().config.get()

    async with Kernova.create() as app:
        settings.write_text("[limits]\nbatch = 7\n")
        assert (await hang_up())["limits"]["batch"] == 7
        assert "RELOADING=1" in systemd.heard

        settings.write_text("[limits]\nbtach = 8\n")
        assert not await systemd.reload()
        assert (await hang_up())["limits"]["batch"] == 7
        assert "<3>The settings stay as they were. Unknown setting `limits.btach`" in systemd.journal

        with socket.create_server(("127.0.0.1", 0)) as taken:
            settings.write_text(f"[gateway]\nport = {taken.getsockname()[1]}\n")
            assert (await hang_up())["limits"]["batch"] == 7
        status = await app.get_kernel().daemon.status()
        assert status.pid == systemd.process.pid
        assert "reload_refused" in [each.code for each in status.problem_details]

        settings.write_text("[limits]\nbatch = 7\n")
        await hang_up()
        assert (await app.get_kernel().daemon.status()).healthy


async def test_nobody_else_starts_a_daemon_in_the_services_folder(systemd, data_dir):
    for command in (["start", "--data-dir", data_dir], ["stop"], ["restart"]):
        code, _, err = await cli(*command)
        assert (code, "systemctl" in err) == (2, True)


async def test_a_daemon_that_a_service_starts_for_itself_does_not_speak_for_it(model, monkeypatch):
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind("notify")
        manager.setblocking(False)
        monkeypatch.setenv("NOTIFY_SOCKET", "notify")
        async with Kernova.create(ephemeral=True) as app:
            await app.get_kernel().daemon.ping()
        with pytest.raises(BlockingIOError):
            manager.recv(100)


async def test_a_passed_tcp_socket_is_refused_because_it_would_need_no_token(systemd):
    systemd.listener.close()
    systemd.listener = socket.create_server(("127.0.0.1", 0))
    await systemd.start()
    assert await systemd.process.wait() == 2
    assert "gateway.port" in systemd.journal
