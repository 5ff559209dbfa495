"""How a client starts a daemon in the background.

It writes a `Launch` to standard input, which keeps secrets out of the process list, and reads one line
back: `null` once the daemon is ready, or a `Failure`.
"""

import asyncio
import contextlib
import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

import msgspec

from kernova_client._runtime.launch import LOG_NAME, Launch
from kernova_client._wire import failure_of
from kernova_client.errors import KernovaError, StorageError
from kernova_client.protocol.base import Failure
from kernovad.daemon.process import run_daemon

_STDIN, _STDOUT, _STDERR = 0, 1, 2


def _answer(failure: Failure | None) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(_STDOUT, msgspec.json.encode(failure) + b"\n")
    os.dup2(_STDERR, _STDOUT)


def _stop_with_client(stop: Callable[[int | None], None]) -> None:
    """The client holds the other end of standard input, which closes however it ends."""
    loop = asyncio.get_running_loop()

    def client_ended() -> None:
        loop.remove_reader(_STDIN)
        stop(0)

    loop.add_reader(_STDIN, client_ended)


def _log_to(data_dir: Path) -> None:
    try:
        log = os.open(data_dir / LOG_NAME, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o600)
    except OSError as error:
        raise StorageError(f"Cannot use the data folder {data_dir}: {error}.") from None
    os.dup2(log, _STDERR)
    os.close(log)


def main() -> None:
    launch = msgspec.json.decode(sys.stdin.buffer.readline(), type=Launch)
    data_dir, ephemeral = Path(launch.data_dir), launch.mode == "ephemeral"
    # The client may be a service itself, and what systemd told it is not meant for this process.
    for name in ("NOTIFY_SOCKET", "CREDENTIALS_DIRECTORY"):
        os.environ.pop(name, None)
    # The daemon outlives its client, so it must not be that client's child to reap.
    if not ephemeral and os.fork():
        os._exit(0)

    def ready(stop: Callable[[int | None], None]) -> None:
        if ephemeral:
            _stop_with_client(stop)
        _answer(None)

    try:
        _log_to(data_dir)
        run_daemon(
            data_dir,
            launch.settings,
            ready,
            given="arguments"
            if launch.mode != "detached"
            else "flags_with_reset"
            if launch.reset
            else "flags",
            auto_started=launch.mode == "auto",
            durable=not ephemeral,
        )
    except KernovaError as error:
        _answer(failure_of(error))
    finally:
        if ephemeral:
            shutil.rmtree(data_dir, ignore_errors=True)


main()
