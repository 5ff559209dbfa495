"""Starting a daemon in the background."""

import asyncio
import contextlib
import fcntl
import importlib.util
import os
import subprocess
import sys
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any, Literal

import msgspec

from kernova_client._wire import encode, exception_of
from kernova_client.errors import DaemonUnavailable, StorageError
from kernova_client.protocol.base import Failure

LOG_NAME = "kernova.log"


class Launch(msgspec.Struct):
    data_dir: str
    settings: dict[str, Any]
    mode: Literal["auto", "detached", "ephemeral"]
    """`auto` exits after its last client; `detached` stays; `ephemeral` ends with the client that started it."""
    reset: bool = False


async def launch(spec: Launch) -> "subprocess.Popen[bytes]":
    """Start a daemon, and return once it is ready. An ephemeral one runs until the process's stdin is closed."""
    if importlib.util.find_spec("kernovad") is None:
        raise DaemonUnavailable(
            f"No daemon runs in {spec.data_dir}, and none is installed here. Give a `url`."
        )
    line = encode(spec) + b"\n"
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "kernovad.daemon"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        start_new_session=True,
    )
    assert process.stdin and process.stdout
    ready = False
    try:
        process.stdin.write(line)
        process.stdin.flush()
        answer = await asyncio.to_thread(process.stdout.readline)
        if not answer:
            raise DaemonUnavailable(f"The daemon exited as it started. See {Path(spec.data_dir) / LOG_NAME}.")
        if failure := msgspec.json.decode(answer, type=Failure | None):
            raise exception_of(failure)
        ready = True
    finally:
        process.stdout.close()
        if not ready or spec.mode != "ephemeral":
            await release(process)
    return process


async def release(process: "subprocess.Popen[bytes]") -> None:
    assert process.stdin
    process.stdin.close()
    await asyncio.to_thread(process.wait)


@contextlib.asynccontextmanager
async def launch_lock(folder: Path) -> AsyncIterator[None]:
    """A lock for clients that start at once, so that the first launches a daemon and the rest connect to it."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    except OSError as error:
        raise StorageError(f"Cannot use the data folder {folder}: {error.strerror}.") from None
    try:
        while True:
            try:
                fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                await asyncio.sleep(0.02)
        yield
    finally:
        os.close(descriptor)
