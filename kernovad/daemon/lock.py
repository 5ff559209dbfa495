"""One daemon to a data folder."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator
from pathlib import Path

from kernova_client.errors import AlreadyRunning

PID_NAME = "kernova.pid"

# `holder` takes the lock for an instant, and a daemon that has just been killed holds it for one more.
_TIMEOUT_S = 0.3


@contextlib.contextmanager
def hold(data_dir: Path) -> Iterator[None]:
    """Lock the pid file. It is never unlinked, or two daemons could each lock a file of that name."""
    descriptor = os.open(data_dir / PID_NAME, os.O_RDWR | os.O_CREAT, 0o644)
    try:
        deadline = time.monotonic() + _TIMEOUT_S
        while not _try_lock(descriptor, fcntl.LOCK_EX):
            if time.monotonic() > deadline:
                pid = _read_pid(descriptor)
                message = f"A daemon is already running in {data_dir}, as process {pid}. Stop it with `kernovad stop`."
                raise AlreadyRunning(message, pid=pid)
            time.sleep(0.02)
        os.ftruncate(descriptor, 0)
        os.write(descriptor, f"{os.getpid()}\n".encode())
        yield
    finally:
        os.close(descriptor)


def holder(data_dir: Path) -> int | None:
    """The process id of the folder's daemon, if it has one."""
    try:
        descriptor = os.open(data_dir / PID_NAME, os.O_RDONLY)
    except FileNotFoundError:
        return None
    try:
        return None if _try_lock(descriptor, fcntl.LOCK_SH) else _read_pid(descriptor)
    finally:
        os.close(descriptor)


def is_holder_here(data_dir: Path, pid: int) -> bool:
    """False if the daemon is in another container, since its process id then means some other process here."""
    for descriptor in Path(f"/proc/{pid}/fd").glob("*"):
        with contextlib.suppress(OSError):
            if descriptor.samefile(data_dir / PID_NAME):
                return True
    return False


def _try_lock(descriptor: int, mode: int) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _read_pid(descriptor: int) -> int:
    return int(os.pread(descriptor, 32, 0) or 0)
