"""Runs a regex or a query that a model wrote in a child process, which unlike a thread can be killed at its limit."""

import asyncio
import sys
from pathlib import Path
from typing import Any

import msgspec

from kernova_client.protocol.tools import ToolFailed
from kernovad.tools.sandbox.capture import capture

_WORKER = Path(__file__).with_name("worker.py")
_MAX_CONCURRENT = 4
_MAX_BYTES = 16 * 2**20
# Processor time is what bounds a job, so that a busy machine does not fail it. This is the backstop.
_GRACE_MS = 20_000


class Jobs:
    def __init__(self) -> None:
        self._slots = asyncio.Semaphore(_MAX_CONCURRENT)

    async def run(self, job: str, arguments: dict[str, Any], cpu_ms: int = 2000) -> Any:
        """Call the function of that name in worker.py."""
        async with self._slots:
            ended = await capture(
                [sys.executable, "-I", "-S", str(_WORKER), job, str(cpu_ms)],
                {},
                stdin=msgspec.json.encode(arguments),
                timeout_ms=cpu_ms + _GRACE_MS,
                max_bytes=_MAX_BYTES,
            )
        if ended.exceeded == "output":
            raise ToolFailed("The result is too large. Ask for less.")
        if ended.exceeded or ended.exit_code > 128:
            raise ToolFailed(f"That took more than {cpu_ms} ms, and was stopped. Try something simpler.")
        if ended.exit_code:
            raise ToolFailed(ended.stderr.strip().rpartition("\n")[2])
        return msgspec.json.decode(ended.stdout)
