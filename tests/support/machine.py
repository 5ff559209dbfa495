"""A throwaway Linux machine in systemd-nspawn, which cannot change this one.

Its root is an empty folder, with this machine's /usr and Python read-only. Its users are not this machine's, its only
network is its loopback, and it sees only a cgroup that is made for it.
"""

import asyncio
import contextlib
import ctypes
import os
import re
import shutil
import signal
import socket
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from aiohttp import web

from tests.support.daemons import ROOT
from tests.support.systemd import require
from tests.support.waiting import eventually

# Another system's /usr, such as that of a newer Debian from debootstrap, to try its systemd.
_SYSTEM = Path(os.environ.get("TEST_SYSTEM_ROOT", "/"))
_PATH = f"{sys.prefix}/bin:/usr/sbin:/usr/bin"
_UIDS = {"root": 0, "ada": 1000, "bob": 1001}
_FILES = {
    "passwd": "".join(f"{name}:x:{uid}:{uid}::/home/{name}:/bin/sh\n" for name, uid in _UIDS.items()),
    "group": "".join(f"{name}:x:{uid}:\n" for name, uid in _UIDS.items()),
    "hosts": "127.0.0.1 localhost\n",
    "pam.d/systemd-user": (
        "auth required pam_permit.so\naccount required pam_permit.so\nsession required pam_systemd.so\n"
    ),
}
# With namespaces of its own, nspawn takes the new cgroup for the top one, and leaves nothing in /run.
# Should the test's process be killed, the whole machine dies with it.
_LAUNCH = """
echo $$ > "$0/cgroup.procs"
exec setpriv --pdeathsig KILL unshare --cgroup --pid --kill-child --mount-proc sh -ec '
    mount --no-mtab -t tmpfs tmpfs /run
    mount -t tmpfs tmpfs /sys/fs/cgroup
    mount -t cgroup2 cgroup2 /sys/fs/cgroup
    exec "$@"' sh "$@"
"""
_OPTIONS = (
    "--private-network",
    "--private-users=pick",
    "--private-users-ownership=map",
    "--register=no",
    "--keep-unit",
    "--link-journal=no",
    "--resolv-conf=off",
    "--timezone=off",
    "--console=pipe",
    "--quiet",
)
_NEEDLESS = (
    "ldconfig",
    "systemd-hwdb-update",
    "systemd-journal-catalog-update",
    "systemd-firstboot",
    "systemd-sysctl",
    "console-getty",
)
_CLONE_NEWNET = 0x40000000


class Machine:
    def __init__(self, root):
        require("systemd-nspawn")
        self.root = root
        self._log = root.with_suffix(".log")
        self._cgroup = _own_cgroup() / f"kernova-test-{uuid.uuid4().hex}"
        self._nspawn = None
        for folder in ("usr", "etc/pam.d", "var", "root", "data"):
            (root / folder).mkdir(parents=True)
        for name in ("bin", "sbin", "lib", "lib64"):
            (root / name).symlink_to(f"usr/{name}")
        for name, text in (_FILES | {"machine-id": f"{uuid.uuid4().hex}\n"}).items():
            (root / "etc" / name).write_text(text)
        (root / "etc/localtime").symlink_to("/usr/share/zoneinfo/Etc/UTC")
        shutil.copy(_SYSTEM / "usr/lib/os-release", root / "etc")
        for name, uid in _UIDS.items():
            (root / "home" / name).mkdir(parents=True)
            shutil.chown(root / "home" / name, uid, uid)

    @property
    def log(self):
        return self._log.read_text()

    async def start(self, *arguments):
        """Give nspawn these arguments. `pid` is then that of the machine's first process, as seen from here."""
        self._cgroup.mkdir(exist_ok=True)
        # Not the clone itself, which the machine's users may have no right to enter.
        code = {
            ROOT / "kernovad",
            ROOT / "kernova_client",
            ROOT / "systemd",
            Path(sys.prefix),
            Path(sys.base_prefix),
        }
        shown = [f"{_SYSTEM / 'usr'}:/usr", *(path for path in code if not path.is_relative_to("/usr"))]
        nspawn = [
            "systemd-nspawn",
            f"--directory={self.root}",
            *_OPTIONS,
            *(f"--bind-ro={path}" for path in shown),
        ]
        with self._log.open("a") as log:
            self._nspawn = await asyncio.create_subprocess_exec(
                *("sh", "-ec", _LAUNCH, self._cgroup, *nspawn, *arguments),
                env={"PATH": _PATH, "SYSTEMD_NSPAWN_UNIFIED_HIERARCHY": "1"},
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        self.pid = await eventually(self._first_process)

    async def boot(self):
        await self.start("--boot", "--", *(f"systemd.mask={name}.service" for name in _NEEDLESS))
        await eventually(self.path("/run/systemd/private").exists)
        await self.run("systemctl start multi-user.target")
        await self.uncover_proc()

    async def uncover_proc(self):
        """Show /proc as a real machine does. Its settings stay safe, since the root in there is not ours."""
        await self.run("mount -t proc proc /proc")

    def path(self, inside):
        return Path(f"/proc/{self.pid}/root{inside}")

    async def attempt(self, script, user="root"):
        """Run a script as a user who has just logged in, and return its exit code and all that it printed."""
        uid, home = _UIDS[user], f"/home/{user}"
        process = await asyncio.create_subprocess_exec(
            *("nsenter", f"--target={self.pid}", "--all", "setpriv", f"--reuid={uid}", f"--regid={uid}"),
            *("--init-groups", "sh", "-ec", f"cd; {script}"),
            env={"PATH": _PATH, "HOME": home, "USER": user, "XDG_RUNTIME_DIR": f"/run/user/{uid}"},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        printed, _ = await process.communicate()
        return process.returncode, printed.decode().strip()

    async def run(self, script, user="root"):
        code, printed = await self.attempt(script, user)
        assert code == 0, printed
        return printed

    async def settings_for(self, model):
        """Serve a scripted model on the machine's loopback too, and return a kernova.toml that uses it."""

        def listen():
            with Path(f"/proc/{self.pid}/ns/net").open() as network:
                assert ctypes.CDLL(None).setns(network.fileno(), _CLONE_NEWNET) == 0
            return socket.create_server(("127.0.0.1", 0))

        with ThreadPoolExecutor(1) as thread:
            listener = thread.submit(listen).result()
        await web.SockSite(model._runner, listener).start()
        return (
            'models.default = "openai/scripted"\nmemory.embedder = "mock"\n'
            f'providers.openai.base_url = "http://127.0.0.1:{listener.getsockname()[1]}/v1"'
        )

    async def end(self, number=signal.SIGKILL):
        """Signal the first process, and return its exit code."""
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid, number)
        return await self._nspawn.wait()

    async def aclose(self):
        if self._cgroup.exists():
            (self._cgroup / "cgroup.kill").write_text("1")
            await self._nspawn.wait()
            await eventually(lambda: "populated 0" in (self._cgroup / "cgroup.events").read_text())
            for folder, _, _ in os.walk(self._cgroup, topdown=False):
                Path(folder).rmdir()

    def _first_process(self):
        assert self._nspawn.returncode is None, self.log
        for procs in self._cgroup.glob("payload/**/cgroup.procs"):
            with contextlib.suppress(OSError):
                for pid in procs.read_text().split():
                    status = Path(f"/proc/{pid}/status").read_text()
                    if re.search(r"NSpid:.*\t1\n", status) and "Name:\tsystemd-nspawn" not in status:
                        return int(pid)
        return None


def _own_cgroup():
    """Skip where no package would help: without root, or in a container that is not privileged."""
    mounts = (line.split() for line in Path("/proc/mounts").read_text().splitlines())
    top = next((Path(path) for _, path, type, *_ in mounts if type == "cgroup2"), None)
    if os.geteuid() or not (top and os.access(top, os.W_OK)):
        pytest.skip("systemd-nspawn needs root, and a cgroup v2 that it may write to")
    return top / Path("/proc/self/cgroup").read_text().rpartition("0::/")[2].strip()
