"""The units under a real systemd, installed as `kernovad service install` says."""

import asyncio
import contextlib
import json
import shutil

import pytest

from kernova_client import Kernova
from tests.support.machine import Machine
from tests.support.model_server import call, then_report
from tests.support.systemd import require
from tests.support.waiting import eventually


class Service:
    """Ada's own service, or the system's, which root controls and she uses."""

    def __init__(self, machine, scope):
        self.machine = machine
        is_own = scope == "user"
        self.admin, self.flag = ("ada", "--user") if is_own else ("root", "")
        self.data = "/home/ada/.local/state/kernova" if is_own else "/var/lib/kernova"
        self.credentials = f"{'/home/ada/.config' if is_own else '/etc'}/kernova/credentials"
        self.units = "/home/ada/.config/systemd/user" if is_own else "/etc/systemd/system"
        self.socket = f"/run{'/user/1000' if is_own else ''}/kernova/kernova.sock"

    async def install(self):
        if self.flag:
            # logind looks up its caller's cgroup, which must therefore be one of the machine's.
            await self.machine.run("systemd-run --wait loginctl enable-linger ada; systemctl start user@1000")
        installed = await self.run(f"kernovad service install --json {self.flag}")
        for step in json.loads(installed)["next"]:
            # With no polkit, only root may enable lingering.
            if not step.startswith("loginctl"):
                await self.run(f"USER=ada; {step.removeprefix('sudo ')}")

    async def run(self, script):
        return await self.machine.run(script, self.admin)

    async def systemctl(self, arguments):
        return await self.run(f"systemctl {self.flag} {arguments}")

    async def fails(self, arguments):
        return (await self.machine.attempt(f"systemctl {self.flag} {arguments}", self.admin))[0] != 0

    async def show(self, name, unit="kernovad"):
        return await self.systemctl(f"show --value --property={name} {unit}")

    async def is_closed(self):
        return await self.show("ActiveState", "kernovad.socket") == "inactive"

    async def write(self, path, text):
        await self.run(f"mkdir -p $(dirname {path}); cat > {path} <<'END'\n{text}\nEND")

    async def drop_in(self, text):
        await self.write(f"{self.units}/kernovad.service.d/override.conf", f"[Service]\n{text}")
        await self.systemctl("daemon-reload")

    async def journal(self, options=""):
        return await self.machine.run(f"journalctl --sync; journalctl -o cat -t kernovad {options}")

    def connect(self):
        return Kernova.create(url=f"unix://{self.machine.path(self.socket)}", name="shop")


@pytest.fixture
async def service(request, tmp_path, model, monkeypatch):
    require("bwrap")
    async with contextlib.aclosing(Machine(tmp_path / "root")) as machine:
        await machine.boot()
        service = Service(machine, request.param)
        await service.install()
        # The daemon in there does not have this process's variables.
        await service.write(f"{service.data}/kernova.toml", await machine.settings_for(model))
        for name in ("KERNOVA_MODEL", "KERNOVA_EMBEDDER", "KERNOVA_MODELS__DETECT_OLLAMA"):
            monkeypatch.delenv(name)
        yield service


@pytest.mark.parametrize("service", ["system", "user"], indirect=True)
async def test_a_service_from_its_first_start_to_its_removal(service, model):
    machine = service.machine
    assert await service.show("StatusText") == f"Serving {service.data}"

    # A client starts it through the socket, with a key, and the sandbox works inside the unit's own.
    await service.write(f"{service.credentials}/OPENAI_API_KEY", "sk-credential")
    await service.write(f"{service.credentials}/KERNOVA_BUILT_IN_TOOLS__ALLOW_SHELL", "true")
    await service.drop_in("TimeoutStopSec=1")
    await service.systemctl("stop kernovad")
    look = f"uname -n; ls {service.credentials} {service.data} {service.socket} 2>&1 | grep -c 'No such'"
    model.default = then_report(call("shell-exec", command=look))
    assert "sandbox\\n3\\n" in await machine.run("kernovad ask Look", "ada")
    assert model.headers[0]["Authorization"] == "Bearer sk-credential"
    pid = await service.show("MainPID")
    assert "sk-credential" not in await machine.run(f"cat /proc/{pid}/environ")

    async with service.connect() as app:
        kernel = app.get_kernel()
        await kernel.config.set({"engine.shutdown_timeout_ms": 60_000})
        await service.systemctl("reload kernovad")
        await eventually(lambda: has_setting(kernel, "engine", "shutdown_timeout_ms", 60_000))
        assert await service.show("MainPID") == pid

        # The drain may take longer than the unit allows for a stop.
        began = asyncio.Event()

        async def ship() -> str:
            began.set()
            await asyncio.sleep(1.5)
            return "shipped"

        app.tool(ship)
        model.default = then_report(call("ship"))
        answer = asyncio.create_task(app.ask("Ship it"))
        await began.wait()
        await service.systemctl("disable --now kernovad.socket kernovad")
        assert (await service.show("Result"), (await answer).answer) == ("success", "shipped")

    assert "sk-credential" not in await service.journal()
    warnings = await service.journal("-p warning")
    assert ("no known price" in warnings, "Serving" in warnings) == (True, False)
    await service.run(f"kernovad service uninstall {service.flag}; systemctl {service.flag} daemon-reload")
    assert await service.show("LoadState") == "not-found"
    assert not machine.path(service.socket).exists()
    assert machine.path(f"{service.data}/kernova.db").exists()


async def has_setting(kernel, table, key, value):
    return (await kernel.config.get())[table][key] == value


@pytest.mark.parametrize("service", ["system"], indirect=True)
async def test_the_system_service_is_confined_and_its_watchdog_says_where_it_stuck(service):
    machine = service.machine
    refusal = (
        "Error: This user may not open /run/kernova/kernova.sock. Join the group `kernova`, and log in again."
    )
    assert await machine.attempt("kernovad status", "bob") == (3, refusal)

    pid = await service.show("MainPID")
    status = await machine.run(f"cat /proc/{pid}/status")
    assert {"CapBnd:\t0000000000000000", "NoNewPrivs:\t1", "Seccomp:\t2"} <= set(status.splitlines())
    inside = f"nsenter --target {pid} --mount"
    assert await machine.run(f"{inside} ls /home") == ""
    assert "Read-only" in (await machine.attempt(f"{inside} touch /etc/passwd"))[1]
    await machine.run("mkdir -p shop/agents; kernovad config --set project=$HOME/shop", "ada")
    assert await service.fails("reload kernovad")
    assert "Cannot open the project /home/ada/shop. A daemon in a service" in await service.journal()
    await machine.run("kernovad config --unset project", "ada")

    async def is_fed(since):
        return await service.show("WatchdogTimestampMonotonic") != since

    await service.drop_in("WatchdogSec=3\nRestartSec=0")
    await service.systemctl("restart kernovad")
    pid = await service.show("MainPID")
    since = await service.show("WatchdogTimestampMonotonic")
    await eventually(lambda: is_fed(since))
    async with service.connect() as app:
        await machine.run(f"kill -STOP {pid}")
        assert (await app.get_kernel().daemon.status()).pid != int(pid)
    assert "in run_daemon" in await service.journal()


@pytest.mark.parametrize("service", ["system", "user"], indirect=True)
async def test_a_mistake_in_the_settings_stops_the_service_once(service):
    settings = f"{service.data}/kernova.toml"
    await service.write(settings, "[limits]\nbtach = 1")
    assert await service.fails("reload kernovad")
    assert await service.show("ActiveState") == "active"

    # This client comes back at once, and each time that it does, systemd would start the daemon for it.
    async with service.connect() as app:
        assert await service.fails("restart kernovad")
        await eventually(service.is_closed)
        assert await service.show("ActiveState") == "failed"
        assert (await service.journal()).count("Did you mean `limits.batch`?") == 2

        await service.write(settings, "[limits]\nbatch = 7")
        await service.systemctl("restart kernovad")
        assert await has_setting(app.get_kernel(), "limits", "batch", 7)


@pytest.mark.parametrize("service", ["system"], indirect=True)
async def test_a_database_from_a_newer_release_stops_the_service_once(service):
    await service.systemctl("stop kernovad.socket kernovad")
    await service.run(f"printf '\\177' | dd of={service.data}/kernova.db bs=1 seek=62 conv=notrunc")
    assert await service.fails("start kernovad")
    await eventually(service.is_closed)
    assert await service.show("ActiveState") == "failed"
    assert (await service.journal()).count("Upgrade Kernova") == 1


@pytest.mark.parametrize("service", ["system"], indirect=True)
async def test_a_service_that_a_restore_has_replaced_stops_once_and_can_be_restored_in_turn(service):
    require("litestream")
    machine = service.machine
    shutil.copy(shutil.which("litestream"), machine.root / "data")
    await service.run("install --directory --owner=kernova /srv/replica")
    await service.drop_in("ReadWritePaths=/srv/replica\nEnvironment=PATH=/data:/usr/bin")
    await service.write(f"{service.credentials}/KERNOVA_REPLICATION__URL", "/srv/replica")
    await service.systemctl("restart kernovad")
    async with service.connect() as app:
        await app.submit("Hello", run_id="job")

    restore = "PATH=$PATH:/data kernovad restore --from /srv/replica"
    await service.run(f"{restore} --data-dir /tmp/elsewhere")
    await eventually(service.is_closed)
    assert (await service.journal()).count("Serving") == 2
    assert await service.show("NRestarts") == "0"

    await service.run(f"{restore} --replace")
    await service.systemctl("start kernovad")
    async with service.connect() as app:
        assert (await app.get_kernel().runs.wait("job")).status == "completed"
