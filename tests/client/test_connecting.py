import asyncio
import os
import signal
from pathlib import Path

import pytest

from kernova_client import ConfigError, DaemonUnavailable, Kernova
from kernova_client._runtime.locate import locate
from kernovad.daemon import lock
from tests.support.daemons import cli, is_alive, python, script
from tests.support.model_server import call, then_report
from tests.support.waiting import eventually, pending_approval

RACER = """
import asyncio, pathlib, sys
from kernova_client import Kernova

async def main():
    async with Kernova.create() as app:
        print((await app.get_kernel().daemon.status()).pid, (await app.ask("hi")).answer)
        pathlib.Path("arrived", sys.argv[1]).touch()
        while len(list(pathlib.Path("arrived").iterdir())) < 10:
            await asyncio.sleep(0.05)

asyncio.run(main())
"""

EPHEMERAL = """
import asyncio
from kernova_client import Kernova

async def main():
    app = await Kernova.create(ephemeral=True)
    status = await app.get_kernel().daemon.status()
    print(status.pid, status.data_dir)
    await app.serve()
    print("drained")

asyncio.run(main())
"""


async def pid_of(app):
    return (await app.get_kernel().daemon.status()).pid


def processes_in(folder):
    def works_in(entry):
        try:
            return (entry / "cwd").readlink() == folder
        except OSError:
            return False

    return {int(entry.name) for entry in Path("/proc").glob("[0-9]*") if works_in(entry)} - {os.getpid()}


async def test_ten_scripts_started_together_share_one_daemon_and_leave_no_process(model, tmp_path):
    Path("arrived").mkdir()
    outcomes = await asyncio.gather(*(python("-c", RACER, str(n)) for n in range(10)))
    pid = int(Path("kernova-data/kernova.pid").read_text())
    assert outcomes == [(0, f"{pid} ok\n", "")] * 10
    await eventually(lambda: not processes_in(tmp_path))


@pytest.mark.parametrize(("number", "said"), [(signal.SIGKILL, b""), (signal.SIGTERM, b"drained\n")])
async def test_an_ephemeral_daemon_ends_with_its_client_and_leaves_nothing(model, tmp_path, number, said):
    async with script(EPHEMERAL) as client:
        pid, folder = (await client.stdout.readline()).decode().split()
        await eventually(
            lambda: (
                int(Path(f"/proc/{client.pid}/status").read_text().split("SigCgt:")[1].split()[0], 16) >> 14
                & 1
            )
        )
        client.send_signal(number)
        assert await client.stdout.read() == said
    await eventually(lambda: not is_alive(pid))
    assert (Path(folder).exists(), list(tmp_path.iterdir())) == (False, [])


async def test_a_client_restarts_a_daemon_of_its_own_that_crashed_but_not_one_that_was_stopped(
    model, tmp_path
):
    async with Kernova.create(reconnect_timeout_ms=300) as app:
        first = await pid_of(app)
        app._client.connection._reconnect_timeout_s = 60
        os.kill(first, signal.SIGKILL)
        assert await pid_of(app) != first
        app._client.connection._reconnect_timeout_s = 0.3
        await cli("stop")
        with pytest.raises(DaemonUnavailable):
            await app.ask("anyone?")
    assert lock.holder(tmp_path / "kernova-data") is None


async def test_a_data_folder_may_lie_deeper_than_a_socket_address_reaches(model, tmp_path):
    folder = tmp_path / ("deep " * 30) / ("é" * 60)
    async with Kernova.create(data_dir=folder) as app:
        assert (await app.ask("hi")).success
    assert [oct(path.stat().st_mode)[-3:] for path in (folder, folder / "kernova.sock")] == ["700", "600"]
    await cli("stop", "--data-dir", folder)


async def test_closing_warns_of_runs_that_will_lie_dormant(model, caplog):
    model.default = then_report(call("risky"))
    async with Kernova.create() as app:
        await app.tool("risky", execute=print, requires_approval=True).submit("go")
        await pending_approval(app)
    assert "leaves 1 unfinished run dormant" in caplog.text
    await cli("stop")


@pytest.mark.parametrize("settings", [{"providers": {"openai": {"api_key": "sk-daemon"}}}])
async def test_a_setting_that_the_daemon_does_not_share_is_named_and_no_secret_is_shown(daemon, kernel):
    with pytest.raises(ConfigError, match=r"`limits\.model_calls`"):
        await Kernova.create(url=daemon.url, limits={"model_calls": 3})
    with pytest.raises(ConfigError, match=r"`providers\.openai\.api_key`") as refused:
        await Kernova.create(url=daemon.url, providers={"openai": {"api_key": "sk-other"}})
    assert "sk-" not in f"{refused.value} {await kernel.config.get()}"
    async with Kernova.create(url=daemon.url, env="development", limits={"model_calls": 25}) as same:
        assert await pid_of(same) == os.getpid()


async def test_a_misspelt_setting_is_named_when_the_daemon_starts():
    with pytest.raises(ConfigError, match="Did you mean `thread_history`"):
        await Kernova.create(ephemeral=True, thread_histroy=False)


def test_a_daemon_is_looked_for_in_order(tmp_path, monkeypatch):
    def found(**arguments):
        address = locate(**arguments)
        return address.kind, address.folder.name

    assert found() == ("folder", "kernova-data")
    unit = tmp_path / "config/systemd/user/kernovad.service"
    unit.parent.mkdir(parents=True)
    unit.touch()
    assert (found(), found(has_settings=True)) == (("service", "kernova"), ("folder", "kernova-data"))
    Path("kernova-data").mkdir()
    assert found() == ("folder", "kernova-data")
    monkeypatch.setenv("KERNOVA_DATA_DIR", "from-variable")
    assert (found(), found(data_dir="given")) == (("folder", "from-variable"), ("folder", "given"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path))
    assert found(data_dir=tmp_path / "kernova")[0] == "service"
