"""Copies what a child process prints to the daemon's log, at a bounded rate."""

import asyncio
import logging
import time

from kernova_client._terminal import plain

log = logging.getLogger(__name__)

_BURST_CHARS = 2**18
_CHARS_PER_S = 100
_LINE_OVERHEAD = 100
_MAX_ENTRY_CHARS = 4000
_DROPPED_PER_PAUSE = 2**15
_PAUSE_S = 0.01


class BoundedLog:
    def __init__(self, source: str) -> None:
        self._source = source
        self._allowance: float = _BURST_CHARS
        self._refilled_at = time.monotonic()
        self._dropped = 0
        self._has_warned = False

    async def write(self, output: bytes) -> None:
        """Log this, if there is room. If not, pause, so that a flood does not take the daemon's core either."""
        now = time.monotonic()
        self._allowance = min(self._allowance + (now - self._refilled_at) * _CHARS_PER_S, _BURST_CHARS)
        self._refilled_at = now
        if self._allowance > 0:
            text = plain(output[:_MAX_ENTRY_CHARS].decode(errors="replace").rstrip())
            self._allowance -= len(text) + _LINE_OVERHEAD
            log.warning("%s: %s", self._source, text)
            return
        if not self._has_warned:
            self._has_warned = True
            log.warning("%s prints too much, so most of it is left out from here on", self._source)
        self._dropped += len(output) + _LINE_OVERHEAD
        if self._dropped > _DROPPED_PER_PAUSE:
            self._dropped = 0
            await asyncio.sleep(_PAUSE_S)

    async def copy(self, stream: asyncio.StreamReader) -> None:
        while output := await stream.read(_MAX_ENTRY_CHARS if self._allowance > 0 else 2**20):
            await self.write(output)
