"""The `daemon.heartbeat` event."""

import asyncio
import contextlib
import os
import time

from kernova_client.errors import StorageError
from kernovad import events
from kernovad.handlers import Peer, Peers
from kernovad.store import Store, Tx


class Heartbeat:
    def __init__(self, store: Store, peers: Peers, interval_ms: int) -> None:
        self._store = store
        self._peers = peers
        self._default_ms = interval_ms
        self._requested_ms: dict[Peer, int] = {}
        self._changed = asyncio.Event()
        self._started = time.monotonic()
        peers.on_count_changed.append(self._forget_departed)

    def set_interval(self, peer: Peer, interval_ms: int) -> None:
        """The shortest interval that a connected client has asked for holds."""
        if peer in self._peers.connected:
            self._requested_ms[peer] = interval_ms
            self._changed.set()

    async def serve(self) -> None:
        last = time.monotonic()
        while True:
            self._changed.clear()
            interval_s = min(self._requested_ms.values(), default=self._default_ms) / 1000
            try:
                async with asyncio.timeout(last + interval_s - time.monotonic()):
                    await self._changed.wait()
            except TimeoutError:
                last = time.monotonic()
                with contextlib.suppress(StorageError):
                    await self._store.write(self._beat)

    def _forget_departed(self) -> None:
        for peer in self._requested_ms.keys() - self._peers.connected:
            del self._requested_ms[peer]
            self._changed.set()

    def _beat(self, tx: Tx) -> None:
        uptime_ms = round((time.monotonic() - self._started) * 1000)
        data = {"pid": os.getpid(), "uptimeMs": uptime_ms, "clients": len(self._peers.connected)}
        events.append(tx, "daemon.heartbeat", data)
