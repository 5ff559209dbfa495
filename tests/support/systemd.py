"""systemd's part, played from a unit file: its socket, its credentials, its journal and its notifications."""

import asyncio
import contextlib
import os
import shlex
import shutil
import socket

import pytest

# As systemd does between fork and exec: the socket becomes descriptor 3, and the variables name this process.
_EXEC = 'exec 3<&0 0</dev/null; export LISTEN_PID=$$ WATCHDOG_PID=$$; exec "$@"'


def directives(unit, name):
    lines = unit.read_text().splitlines()
    return [line.partition("=")[2] for line in lines if line.startswith(f"{name}=")]


def require(program):
    if shutil.which(program) is None and not os.environ.get("CI"):
        pytest.skip(f"{program} is not installed")


class Manager:
    def __init__(self, units, runtime):
        self.unit = units / "kernovad.service"
        self.heard = []
        self.process = None
        self.credentials = runtime / "credentials"
        self.credentials.mkdir(parents=True)
        self._journal = runtime / "journal"
        self._journal.touch()
        (runtime / "kernova").mkdir()
        (address,) = directives(units / "kernovad.socket", "ListenStream")
        self.socket_path = address.replace("%t", str(runtime))
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.socket_path)
        self.listener.listen()
        self._notifications = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self._notifications.bind(str(runtime / "notify"))
        asyncio.get_running_loop().add_reader(self._notifications, self._hear)

    @property
    def journal(self):
        return self._journal.read_text()

    async def start(self):
        self.heard.clear()
        stream = self._journal.stat()
        environment = os.environ | {
            "NOTIFY_SOCKET": self._notifications.getsockname(),
            "WATCHDOG_USEC": "150000",
            "LISTEN_FDS": "1",
            "CREDENTIALS_DIRECTORY": str(self.credentials),
            "JOURNAL_STREAM": f"{stream.st_dev}:{stream.st_ino}",
        }
        (command,) = directives(self.unit, "ExecStart")
        self.process = await self._spawn(
            ["/bin/sh", "-c", _EXEC, "sh", *self._words(command)], stdin=self.listener, env=environment
        )

    async def reload(self):
        """Return whether every command succeeded."""
        for command in directives(self.unit, "ExecReload"):
            words = self._words(command.replace("${MAINPID}", str(self.process.pid)))
            if await (await self._spawn(words)).wait():
                return False
        return True

    async def close(self):
        if self.process:
            with contextlib.suppress(ProcessLookupError):
                self.process.kill()
            await self.process.wait()
        asyncio.get_running_loop().remove_reader(self._notifications)
        self._notifications.close()
        self.listener.close()

    async def _spawn(self, words, **options):
        with self._journal.open("a") as journal:
            return await asyncio.create_subprocess_exec(*words, stdout=journal, stderr=journal, **options)

    def _words(self, command):
        return [word.replace("%%", "%").replace("$$", "$") for word in shlex.split(command)]

    def _hear(self):
        self.heard += self._notifications.recv(4096).decode().splitlines()
