"""Which of an app's processes calls its `on_approval` handler, so that only one does."""

import asyncio
import contextlib
from dataclasses import dataclass, field

from kernovad.approvals import table
from kernovad.handlers import Peer, Peers
from kernovad.store import Reader

_MAX_CLAIMS = 100_000


@dataclass
class _Claim:
    holder: Peer
    is_finished: bool = False
    changed: asyncio.Event = field(default_factory=asyncio.Event)


class Claims:
    def __init__(self, db: Reader, peers: Peers) -> None:
        self._db = db
        self._peers = peers
        self._claims: dict[str, _Claim] = {}
        peers.on_count_changed.append(self._drop_abandoned)

    async def take(self, peer: Peer, approval_id: str) -> bool:
        """Whether this process gets the claim. While another holds it, wait, in case that one disconnects."""
        while table.get(self._db, approval_id).status == "pending" and peer in self._peers.connected:
            claim = self._claims.setdefault(approval_id, _Claim(peer))
            if len(self._claims) > _MAX_CLAIMS:
                self._drop(next(iter(self._claims)))
            if claim.holder is peer or claim.is_finished:
                return claim.holder is peer
            await claim.changed.wait()
        return False

    def finish(self, approval_id: str) -> None:
        """The handler has returned. If it left the approval pending, no other process is asked while it lives."""
        if table.get(self._db, approval_id).status != "pending":
            self._drop(approval_id)
        elif claim := self._claims.get(approval_id):
            claim.is_finished = True
            claim.changed.set()

    def _drop(self, approval_id: str) -> None:
        with contextlib.suppress(KeyError):
            self._claims.pop(approval_id).changed.set()

    def _drop_abandoned(self) -> None:
        for id in [id for id, claim in self._claims.items() if claim.holder not in self._peers.connected]:
            self._drop(id)
