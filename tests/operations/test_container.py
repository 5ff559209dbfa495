"""The image's command, user, variables and health check, read from the Dockerfile and run in systemd-nspawn."""

import asyncio
import contextlib
import json
import re
import shlex
import shutil
import signal
import sys
from pathlib import Path

import pytest

from kernova_client import Kernova
from tests.support.daemons import ROOT, cli
from tests.support.machine import Machine
from tests.support.model_server import call, then_report
from tests.support.systemd import require
from tests.support.waiting import eventually

DOCKERFILE = (ROOT / "Dockerfile").read_text()
VARIABLES = [
    each for each in re.findall(r"^ENV (.*)", DOCKERFILE, re.MULTILINE) if not each.startswith("PATH=")
]
ENTRYPOINT, CMD, HEALTHCHECK = (
    json.loads(re.search(rf"^{name} .*?(\[.*)", DOCKERFILE, re.MULTILINE)[1])
    for name in ("ENTRYPOINT", "CMD", "HEALTHCHECK")
)
# nspawn sets this variable, which would make the daemon a service. Docker does not.
AWAIT_SETTINGS = 'unset NOTIFY_SOCKET; until [ -e kernova.toml ]; do sleep 0.02; done; exec "$@"'


class Container:
    def __init__(self, machine):
        self.machine = machine
        self.volume = machine.root / "data"
        shutil.chown(self.volume, 1000, 1000)

    async def start(self, entrypoint, model):
        """The daemon must wait for its settings, which name a port in the new network."""
        settings = self.volume / "kernova.toml"
        settings.unlink(missing_ok=True)
        await self.machine.start(
            *(f"--setenv={each}" for each in (*VARIABLES, f"PATH={sys.prefix}/bin:/usr/bin")),
            *("--chdir=/data", "--", "setpriv", "--reuid=1000", "--regid=1000", "--clear-groups", "sh", "-c"),
            *(AWAIT_SETTINGS, "sh", *entrypoint, *CMD),
        )
        draft = self.volume / "draft"
        draft.write_text(await self.machine.settings_for(model) + "\nbuilt_in_tools.allow_shell = true")
        shutil.chown(draft, 1000, 1000)
        draft.rename(settings)
        await eventually(lambda: self.machine.log.count("Serving") > self.machine.log.count("Stopped"))

    async def exec(self, *command):
        return await self.machine.attempt(shlex.join(["env", *VARIABLES, *command]), "ada")


@pytest.fixture
async def container(tmp_path, model, monkeypatch):
    require("bwrap")
    require("tini")
    for name in ("KERNOVA_MODEL", "KERNOVA_EMBEDDER", "KERNOVA_MODELS__DETECT_OLLAMA"):
        monkeypatch.delenv(name)
    async with contextlib.aclosing(Machine(tmp_path / "root")) as machine:
        yield Container(machine)
        assert "Traceback" not in machine.log


async def test_a_stopped_container_leaves_its_work_to_the_next(container, model):
    machine = container.machine
    # With no init, as under an orchestrator that replaces the entry point.
    await container.start(ENTRYPOINT[-1:], model)
    assert (await container.exec(*HEALTHCHECK))[0] == 0
    model.default = lambda _request: asyncio.Event().wait()
    async with Kernova.create(url=f"unix://{container.volume}/kernova.sock") as app:
        assert (await app.get_kernel().daemon.status()).pid == 1
        await app.submit("Carry on", run_id="job")
        await eventually(lambda: model.requests)
        assert await machine.end(signal.SIGTERM) == 0

        model.default = "Done"
        await container.start(ENTRYPOINT, model)
        assert (await app.get_kernel().runs.wait("job")).status == "completed"
    assert await machine.end(signal.SIGTERM) == 0


async def test_a_container_serves_its_gateway_and_refuses_commands_without_a_sandbox(container, model):
    machine = container.machine
    await container.start(ENTRYPOINT, model)
    model.default = then_report(call("shell-exec", command="uname -n"))
    _, token = await container.exec("kernovad", "token", "create", "--role", "admin")

    async def outcome():
        ask = f"KERNOVA_URL=ws://127.0.0.1:4555 KERNOVA_TOKEN={token.split()[0]} kernovad ask 'Run it'"
        return await machine.run(ask, "bob")

    # nspawn masks parts of /proc, as Docker does.
    assert "The sandbox could not start" in await outcome()
    await machine.uncover_proc()
    assert '"stdout":"sandbox' in (await outcome()).replace(" ", "")
    # This limit belongs to the container's own user namespace.
    await machine.run("echo 0 > /proc/sys/user/max_user_namespaces")
    assert "The sandbox could not start" in await outcome()


async def test_stop_signals_no_stranger_that_has_the_process_id_of_a_daemon_in_a_container(process):
    await process.start()
    stranger = await asyncio.create_subprocess_exec("sleep", "60")
    Path(process.data_dir, "kernova.pid").write_text(f"{stranger.pid}\n")
    code, _, error = await cli("stop", "--data-dir", process.data_dir)
    assert (code, "another container" in error, stranger.returncode) == (1, True, None)
    stranger.kill()
    await stranger.wait()
