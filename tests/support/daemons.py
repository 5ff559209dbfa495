"""Daemons for tests: in a process that can be killed, or on the test's loop with a clock that can be set."""

import asyncio
import contextlib
import os
import pty
import sys
from pathlib import Path

from kernovad import clock
from kernovad.config import load_settings
from kernovad.daemon.daemon import Daemon
from tests.support.raw import RawClient
from tests.support.waiting import eventually

ROOT = Path(__file__).parents[2]


class DaemonProcess:
    def __init__(self, data_dir):
        self.data_dir = data_dir
        self.url = f"unix://{data_dir}/kernova.sock"
        self.process = None
        self._log = data_dir.with_suffix(".log")

    @property
    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    async def start(self, *flags, program=("-m", "kernovad"), **settings):
        """Start it, and wait until it answers or has died. `engine__client_grace_ms=1` sets that key."""
        assignments = [f"--set={key.replace('__', '.')}={value}" for key, value in settings.items()]
        with self._log.open("a") as log:
            self.process = await asyncio.create_subprocess_exec(
                *(
                    sys.executable,
                    *program,
                    "start",
                    "--reset",
                    "--data-dir",
                    self.data_dir,
                    *flags,
                    *assignments,
                ),
                stdin=asyncio.subprocess.DEVNULL,
                stdout=log,
                stderr=log,
            )
        await eventually(self._settled)
        return self

    async def kill(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                self.process.kill()
            await self.process.wait()

    async def stop(self):
        self.process.terminate()
        return await self.process.wait()

    async def crash_and_restart(self, **settings):
        await self.kill()
        await self.start(**settings)

    async def _settled(self):
        with contextlib.suppress(OSError, EOFError):
            async with RawClient(self.data_dir) as client:
                return await client.call("ping")
        return self.process.returncode is not None


class InProcessDaemon:
    def __init__(self, data_dir, settings):
        self.data_dir = data_dir
        self.url = f"unix://{data_dir}/kernova.sock"
        self.settings = settings

    @property
    def core(self):
        return self._daemon.core

    @property
    def features(self):
        return self._daemon.features

    @property
    def supervisors(self):
        return self._daemon.supervisors

    async def start(self):
        self.data_dir.mkdir(exist_ok=True)
        settings = load_settings([self.data_dir / "kernova.toml"], os.environ, self.settings)
        self._daemon, ready = Daemon(self.data_dir, settings, os.environ), asyncio.Event()
        self._task = asyncio.create_task(self._daemon.run(ready.set))
        self._task.add_done_callback(lambda _: ready.set())
        await ready.wait()
        if self._task.done():
            self._task.result()

    async def stop(self, drain_ms=0):
        self._daemon.stop(drain_ms)
        await self._task

    async def restart(self, after_ms=0):
        await self.stop()
        clock.jump(after_ms)
        await self.start()

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()
        clock.jump(-clock._offset_ms)


async def python(*args, stdin=b""):
    """Run Python to its end, and return its exit code, standard output and standard error."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(
        sys.executable, *args, stdin=pipe, stdout=pipe, stderr=pipe
    )
    try:
        out, err = await process.communicate(stdin)
    finally:
        if process.returncode is None:
            process.kill()
    return process.returncode, out.decode(), err.decode()


async def cli(*args, stdin=b""):
    code, out, err = await python("-m", "kernovad", *args, stdin=stdin)
    assert "Traceback" not in err
    return code, out, err


@contextlib.asynccontextmanager
async def script(source, *args):
    """Run Python source as a process of its own, and kill it at the end."""
    pipe = asyncio.subprocess.PIPE
    process = await asyncio.create_subprocess_exec(sys.executable, "-u", "-c", source, *args, stdout=pipe)
    try:
        yield process
    finally:
        if process.returncode is None:
            process.kill()
        await process.wait()


@contextlib.asynccontextmanager
async def terminal(*args):
    """Run a command on a terminal. Gives a function that waits for some text, and then types."""
    ours, theirs = pty.openpty()
    os.set_blocking(ours, False)
    screen = bytearray()
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-m", "kernovad", *args, stdin=theirs, stdout=theirs, stderr=theirs
    )

    def shows(text):
        with contextlib.suppress(BlockingIOError):
            screen.extend(os.read(ours, 4096))
        return text.encode() in screen

    async def after(text, typed=""):
        await eventually(lambda: shows(text))
        assert b"\x1b[2J" not in screen
        screen.clear()
        os.write(ours, typed.encode())

    try:
        yield after
        assert await process.wait() == 0
    finally:
        if process.returncode is None:
            process.kill()
        os.close(ours)
        os.close(theirs)


def is_alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False
