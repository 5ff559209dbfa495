"""Running a contender, and watching it from outside."""

import asyncio
import compileall
import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from kernovad.daemon import lock
from tests.benchmarks.contenders import ENTRIES, QUIET
from tests.support.daemons import ROOT
from tests.support.waiting import eventually

PEERS = ROOT / ".peers"
_MAX_ORDER_S = 600


def install_peers():
    listed = Path(__file__).with_name("contenders") / "peers.txt"
    subprocess.run(["uv", "venv", "-q", "--allow-existing", "--python", sys.executable, PEERS], check=True)
    subprocess.run(
        ["uv", "pip", "install", "-q", "--compile-bytecode", "-p", PEERS, "-r", listed], check=True
    )


def compile_checkout():
    """As an installer does, and as has been done for the peers."""
    for folder in ("kernovad", "kernova_client", "tests/benchmarks/contenders"):
        compileall.compile_dir(ROOT / folder, quiet=1)


def resident_mb(pid):
    return int(re.search(r"VmRSS:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) * 1024 / 1e6


def cpu_seconds(pid):
    """In user code and in the kernel, of all its threads and of the children that it has waited for."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return sum(map(int, fields[11:15])) / os.sysconf("SC_CLK_TCK")


class Lane:
    """A contender's folder, which outlives each of its processes."""

    def __init__(self, name, model_url, folder):
        self.name = name
        self.folder = folder
        self._model_url = model_url

    @property
    def daemon(self):
        """The process id of the folder's daemon, if it has one."""
        return lock.holder(self.folder)

    @contextlib.asynccontextmanager
    async def script(self):
        python = PEERS / "bin/python" if ENTRIES[self.name].is_peer else sys.executable
        process = await asyncio.create_subprocess_exec(
            *(python, "-m", "tests.benchmarks.contenders", self.name, self._model_url, self.folder),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=ROOT,
            env=os.environ | QUIET,
        )
        try:
            yield Script(self, process)
        finally:
            with contextlib.suppress(ProcessLookupError):
                process.kill()
            await process.wait()

    async def stop_daemon(self):
        if pid := self.daemon:
            os.kill(pid, signal.SIGTERM)
            await eventually(lambda: self.daemon is None)


class Script:
    def __init__(self, lane, process):
        self.lane = lane
        self.pid = process.pid
        self._process = process

    def cpu_seconds(self):
        """Its own and its daemon's."""
        return sum(map(cpu_seconds, filter(None, (self.pid, self.lane.daemon))))

    async def run(self, kind, turns=1, at_once=1):
        """Return the seconds that the turns took."""
        began = time.perf_counter()
        self._process.stdin.write(f"{kind} {turns} {at_once}\n".encode())
        if await asyncio.wait_for(self._process.stdout.readline(), _MAX_ORDER_S) != b"done\n":
            raise RuntimeError(f"{self.lane.name} failed.")
        return time.perf_counter() - began


@contextlib.asynccontextmanager
async def lanes(names, model_url):
    async with contextlib.AsyncExitStack() as stack:
        made = [
            Lane(name, model_url, Path(stack.enter_context(tempfile.TemporaryDirectory()))) for name in names
        ]
        for lane in made:
            stack.push_async_callback(lane.stop_daemon)
        yield made
