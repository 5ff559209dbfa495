"""What systemd hands a service, and the notifications that it expects. Without systemd, none of this does anything."""

import asyncio
import contextlib
import logging
import os
import socket
import sys
import time
from collections.abc import Mapping, MutableMapping
from pathlib import Path

from kernova_client.errors import ConfigError

log = logging.getLogger(__name__)

_FIRST_PASSED = 3
_AFTER_DRAIN_MS = 90_000
# systemd names each file of a folder of credentials after the folder's own name in the unit.
_CREDENTIAL_PREFIX = "kernova_"
_PRIORITIES = {logging.DEBUG: 7, logging.INFO: 6, logging.WARNING: 4, logging.ERROR: 3, logging.CRITICAL: 2}


class Systemd:
    def __init__(self, environ: MutableMapping[str, str]) -> None:
        """Take systemd's variables out of the environment, so that no child mistakes them for its own."""
        pid = str(os.getpid())
        self._address = environ.pop("NOTIFY_SOCKET", "")
        watchdog_us, watched = environ.pop("WATCHDOG_USEC", ""), environ.pop("WATCHDOG_PID", pid)
        self._watchdog_s = int(watchdog_us or 0) / 1e6 if watched == pid else 0
        passed, receiver = environ.pop("LISTEN_FDS", ""), environ.pop("LISTEN_PID", "")
        environ.pop("LISTEN_FDNAMES", None)
        count = int(passed or 0) if receiver == pid else 0
        self.sockets = [_adopt(_FIRST_PASSED + index) for index in range(count)]

    def ready(self, status: str) -> None:
        self._notify("READY=1", f"STATUS={' '.join(status.split())}")

    def reloading(self, drain_ms: int) -> None:
        self._notify("RELOADING=1", f"MONOTONIC_USEC={time.monotonic_ns() // 1000}", _time_for(drain_ms))

    def stopping(self, drain_ms: int) -> None:
        self._notify("STOPPING=1", "STATUS=Draining", _time_for(drain_ms))

    async def feed_watchdog(self) -> None:
        """This runs on the daemon's loop, so a loop that is stuck gets the daemon restarted."""
        while self._watchdog_s:
            self._notify("WATCHDOG=1")
            await asyncio.sleep(self._watchdog_s / 3)

    def _notify(self, *lines: str) -> None:
        if not self._address:
            return
        address = "\0" + self._address[1:] if self._address.startswith("@") else self._address
        try:
            with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as channel:
                channel.settimeout(1)
                channel.sendto("\n".join(lines).encode(errors="replace"), address)
        except OSError as error:
            log.warning("Cannot reach systemd at %s: %s", self._address, error)


def _time_for(drain_ms: int) -> str:
    """Without this, systemd would kill a drain that outlasts the unit's own time limit."""
    return f"EXTEND_TIMEOUT_USEC={(drain_ms + _AFTER_DRAIN_MS) * 1000}"


def _adopt(descriptor: int) -> socket.socket:
    """A passed socket grants everything with no token, so only one that a file's mode guards will do."""
    with contextlib.suppress(OSError):
        passed = socket.socket(fileno=descriptor)
        passed.set_inheritable(False)
        is_file = passed.family == socket.AF_UNIX and isinstance(passed.getsockname(), str)
        if is_file and passed.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN):
            return passed
    raise ConfigError(
        "systemd passed something other than a listening Unix socket with a path. Give ListenStream a path, "
        "and leave Accept off. For TCP, set gateway.port."
    )


def with_credentials(environ: Mapping[str, str]) -> dict[str, str]:
    """The environment, with each credential as the variable of its name."""
    merged = dict(environ)
    # With no credentials to give, a user's systemd names a folder that it has not made.
    if (folder := merged.pop("CREDENTIALS_DIRECTORY", None)) and os.access(folder, os.F_OK):
        try:
            for file in sorted(Path(folder).iterdir()):
                name = file.name.removeprefix(_CREDENTIAL_PREFIX)
                # Others, such as a TLS key, are read by their path.
                if name.isidentifier():
                    merged[name] = _credential(file)
        except OSError as error:
            raise ConfigError(f"Cannot read the credentials in {folder}: {error}.") from None
    return merged


def _credential(file: Path) -> str:
    with contextlib.suppress(UnicodeDecodeError):
        text = file.read_text("utf-8-sig").strip()
        if "\0" not in text:
            return text
    raise ConfigError(f"The credential `{file.name}` is not UTF-8 text. Save it as UTF-8.")


def log_formatter(environ: Mapping[str, str]) -> logging.Formatter:
    stream = os.fstat(sys.stderr.fileno())
    if environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}":
        return _JournalFormatter()
    return logging.Formatter("%(asctime)s %(levelname)s %(message)s")


class _JournalFormatter(logging.Formatter):
    """The journal adds the time. It takes each line as an entry, and reads the priority from its start."""

    def format(self, record: logging.LogRecord) -> str:
        priority = _PRIORITIES.get(record.levelno, 6)
        return "\n".join(f"<{priority}>{line}" for line in super().format(record).splitlines())
