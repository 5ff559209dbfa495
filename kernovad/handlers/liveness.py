"""Noticing a client that is connected but frozen, as under SIGSTOP or in a deadlock."""

import asyncio
from collections.abc import Callable, Iterator

from kernova_client.protocol.base import Params
from kernova_client.protocol.daemon import CLIENT_PING, Problem
from kernovad.handlers.peers import Peer, Peers

# Silence is counted in ticks and not in time, so that a pause of the daemon's own is not blamed on its clients.
_TICK_S = 1.0
_MIN_TICKS_TO_DISCONNECT = 5


class Liveness:
    def __init__(self, peers: Peers, grace_ms: int, give_up: Callable[[Peer], object]) -> None:
        """`give_up` is told of a client whose open calls should wait for it no longer."""
        self._peers = peers
        self._grace_ms = grace_ms
        self._give_up = give_up

    async def serve(self) -> None:
        """Only a client with open calls is pinged, so an idle daemon sends nothing."""
        max_ticks = max(self._grace_ms / 1000 / _TICK_S, _MIN_TICKS_TO_DISCONNECT)
        while True:
            await asyncio.sleep(_TICK_S)
            for peer in [each for each in self._peers.connected if each.answers_pings and each.requests]:
                peer.silent_ticks += 1
                if peer.silent_ticks == 1:
                    peer.notify(CLIENT_PING, Params())
                # A handler that blocks its event loop looks the same, so it is cut off only if that lets work go on.
                elif peer.silent_ticks > max_ticks and self._has_substitute(peer):
                    self._give_up(peer)
                    peer.disconnect()

    def problems(self) -> Iterator[Problem]:
        for peer in self._peers.connected:
            if peer.requests and peer.silent_ticks > _MIN_TICKS_TO_DISCONNECT:
                yield Problem(
                    "client_unresponsive",
                    f"A client of the app `{peer.app}` has open calls, and has been silent for "
                    f"{peer.silent_ticks * _TICK_S:.0f} s.",
                    "It is stopped, or an `async` handler blocks its event loop. Resume it, or restart it.",
                )

    def _has_substitute(self, peer: Peer) -> bool:
        return any(other.is_responsive for handler in peer.offers for other in self._peers.offering(handler))
