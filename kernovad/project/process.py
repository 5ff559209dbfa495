"""The daemon's handle on a host process."""

import asyncio
import contextlib
import socket
from collections.abc import Mapping
from typing import Self

import msgspec

from kernovad.children import Child, python_module, spawn
from kernovad.project.messages import Folder, Launch, Loaded, LoadError, Refused

_STDERR = 2
_MAX_LINE = 2**24
_LOAD_TIMEOUT_S = 60
_WITHDRAW_TIMEOUT_S = 5


class HostProcess:
    def __init__(self, child: Child, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._child = child
        self._reader = reader
        self._writer = writer
        self.ended = asyncio.create_task(self._wait())
        """A task whose result is the exit status."""

    @classmethod
    async def start(cls, launch: Launch, environ: Mapping[str, str]) -> Self:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours, limit=_MAX_LINE)
            try:
                child = await spawn(
                    [*python_module("kernovad.project.host"), str(theirs.fileno())],
                    {**environ, "KERNOVA_URL": launch.url, "PYTHONUNBUFFERED": "1"},
                    cwd=launch.code.path if isinstance(launch.code, Folder) else None,
                    stdout=_STDERR,
                    pass_fds=[theirs.fileno()],
                )
            except BaseException:
                writer.close()
                raise
        writer.write(msgspec.json.encode(launch) + b"\n")
        return cls(child, reader, writer)

    async def outcome(self) -> Loaded | Refused:
        try:
            async with asyncio.timeout(_LOAD_TIMEOUT_S):
                line = await self._read_line()
        except TimeoutError:
            await self.stop()
            cause = f"It was still loading after {_LOAD_TIMEOUT_S} s. Move slow work into a handler."
        else:
            if line.endswith(b"\n"):
                outcome: Loaded | Refused = msgspec.json.decode(line, type=Loaded | Refused)
                return outcome
            cause = f"Its process ended with the status {await asyncio.shield(self.ended)} as it loaded."
        return Refused(LoadError(cause), has_defined=True)

    async def retire(self) -> None:
        """Return once the host takes no more calls. It exits by itself when its running calls have ended."""
        self.dismiss()
        # A handler that blocks the host's loop delays its answer, and should not delay the next reload.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WITHDRAW_TIMEOUT_S):
                await self._read_line()

    def dismiss(self) -> None:
        if not self._writer.is_closing():
            with contextlib.suppress(OSError):
                self._writer.write_eof()

    async def stop(self) -> None:
        await self._child.stop()
        await asyncio.shield(self.ended)

    async def _read_line(self) -> bytes:
        try:
            return await self._reader.readline()
        except ConnectionError:
            return b""

    async def _wait(self) -> int:
        status = await self._child.process.wait()
        await self._child.stop()
        # Close on the next tick, so that the host's last message can still be read.
        asyncio.get_running_loop().call_soon(self._writer.close)
        return status
