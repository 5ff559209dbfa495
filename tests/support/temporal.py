"""A real Temporal server on 127.0.0.1, and workers in processes of their own."""

import asyncio
import contextlib
import os
import shutil
import socket
import subprocess
import sys

import pytest

from tests.support.waiting import eventually

# One server takes half a gigabyte, so its tests stay in one process.
needs_temporal = [
    pytest.mark.xdist_group("temporal"),
    pytest.mark.skipif(not shutil.which("temporal") and not os.environ.get("CI"), reason="needs temporal"),
]

_CONFIG = {
    "frontend.enableServerVersionCheck": "false",
    # Priorities hold within a partition.
    "matching.numTaskqueueReadPartitions": 1,
    "matching.numTaskqueueWritePartitions": 1,
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def dispatcher_of(daemon):
    [probe] = (each for each in daemon.features.probes if each.__qualname__ == "Dispatcher.connect")
    return probe.__self__


async def activities(daemon, status, queue="models"):
    """The activities of an in-process daemon that Temporal lists with this status. The list lags."""
    dispatcher = dispatcher_of(daemon)
    query = f"TaskQueue = '{dispatcher.prefix}-{queue}' AND ExecutionStatus = '{status}'"
    return [each async for each in dispatcher.client.list_activities(query)]


async def listed(daemon, count, status, queue="models"):
    """Those activities, once there are this many."""

    async def all_of_them():
        await asyncio.sleep(0.1)
        found = await activities(daemon, status, queue)
        return len(found) == count and found

    return await eventually(all_of_them)


class TemporalServer:
    """It keeps nothing on disk, so a restart loses every activity."""

    def __init__(self, config=None):
        self._config = _CONFIG | (config or {})
        self.port = free_port()
        self.address = f"127.0.0.1:{self.port}"

    def start(self):
        command = f"temporal server start-dev --ip 127.0.0.1 --port {self.port} --headless --log-level never"
        self._process = subprocess.Popen(
            [
                *command.split(),
                *(f"--dynamic-config-value={key}={value}" for key, value in self._config.items()),
            ],
            env=os.environ | {"TEMPORAL_VERSION_CHECK_DISABLED": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
        )
        # It prints its addresses once it is ready.
        assert self._process.stdout.readline(), "the Temporal server did not start"

    def kill(self):
        self._process.kill()
        self._process.wait()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()


class WorkerProcess:
    def __init__(self, folder, home_url, token, address):
        self.url = f"unix://{folder}/worker.sock"
        self.process = None
        self._log = folder.with_suffix(".log")
        self._flags = ["--data-dir", folder, "--url", home_url, f"--set=engine.address={address}"]
        self._token = token

    @property
    def log(self):
        return self._log.read_text()

    async def start(self, *flags, **environ):
        """Start it, and wait until it works or has died."""
        with self._log.open("w") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(sys.executable, "-m", "kernovad", "worker", *self._flags, *flags),
                env=os.environ | {"KERNOVA_TOKEN": self._token} | environ,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        await eventually(lambda: "Working for" in self.log or self.process.returncode is not None, 60)
        return self

    async def kill(self):
        with contextlib.suppress(ProcessLookupError):
            self.process.kill()
        await self.process.wait()
