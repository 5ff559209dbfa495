"""Versions of an app side by side, as in a rolling deploy, and the `definition_versions` table.

Each connection holds the version of each definition that its code gave. The stored definition, which new runs use,
is the newest version that some connection holds, by when each was first seen. While none is held, it stays as it is.
"""

import asyncio
from collections.abc import Callable, Collection
from typing import Any

from msgspec import structs

from kernova_client.protocol.apps import Named
from kernova_client.protocol.base import Defined
from kernova_client.protocol.handlers import HeldVersion
from kernovad import definitions
from kernovad.background import BackgroundTasks
from kernovad.definitions import Catalog
from kernovad.handlers.peers import Handler, Peer, Peers, Version
from kernovad.store import Store, Tx, dump, load

_MAX_KEPT = 100
"""Versions of one definition. One that is older is new again when it is next seen."""


class Versions:
    def __init__(self, store: Store, peers: Peers, catalogs: Collection[Catalog[Any]], grace_ms: int) -> None:
        self._store = store
        self._peers = peers
        self._grace_s = grace_ms / 1000
        self._catalogs = {catalog.kind: catalog for catalog in catalogs}
        self._holders: dict[Handler, set[Peer]] = {}
        self._declared: dict[Peer, set[Named]] = {}
        self._background = BackgroundTasks()
        self._is_closed = False
        peers.on_withdrawn.append(self._release)

    def define(self, tx: Tx, peer: Peer, handler: Handler, value: object, *, hold: bool) -> Defined:
        """Store a definition. With `hold`, the connection holds it, and it is stored unless another holds a newer."""
        if not hold:
            return self._make_current(tx, handler, value)
        version = _store_version(tx, handler, value)
        others = (each.versions[handler] for each in self._holders.get(handler, ()) if each is not peer)
        is_newest = all(other.seq <= version.seq for other in others)
        defined = Defined(handler.name, handler.app, changed=False)
        if is_newest or self._stored(tx, handler) is None:
            defined = self._make_current(tx, handler, value)
        self._hold(peer, handler, version)
        if not is_newest:
            self._store_newest(tx, handler)
        return structs.replace(defined, version=version.hash)

    def resume(self, peer: Peer, app: str, held: Collection[HeldVersion]) -> None:
        """Have a connection hold again what its process defined on an earlier one."""
        sql = "SELECT seq, body FROM definition_versions WHERE app = ? AND kind = ? AND name = ? AND hash = ?"
        resumed = []
        for each in held:
            handler = Handler(app, each.kind, each.name)
            if row := self._store.reader.one(sql, (*handler, each.version)):
                self._hold(
                    peer,
                    handler,
                    Version(row[0], each.version, load(row[1], self._catalogs[each.kind].type)),
                )
                resumed.append(handler)
        self._store_newest_later(resumed)

    def declare(self, tx: Tx, peer: Peer, app: str, names: Collection[Named]) -> list[Named]:
        """Remove what an app's code no longer defines, except what another version of it is still using."""
        self.note_declared(peer, app, names)
        return definitions.declare(tx, app, set(names), keep=self._in_use(app, but=peer))

    def note_declared(self, peer: Peer, app: str, names: Collection[Named]) -> None:
        if app == peer.app and peer.is_serving:
            self._declared[peer] = set(names)

    async def close(self) -> None:
        self._is_closed = True
        await self._background.close()

    def _hold(self, peer: Peer, handler: Handler, version: Version) -> None:
        if peer.is_serving:
            self._holders.setdefault(handler, set()).add(peer)
            self._peers.set_version(peer, handler, version)

    def _stored(self, tx: Tx, handler: Handler) -> Any:
        current = self._catalogs[handler.kind].get(tx, handler.app, handler.name)
        return current and current.value

    def _make_current(self, tx: Tx, handler: Handler, value: object) -> Defined:
        return self._catalogs[handler.kind].define(tx, handler.app, handler.name, value)

    def _store_newest(self, tx: Tx, handler: Handler) -> None:
        """Store the newest version that is held. What someone has removed, or replaced by hand, is left so."""
        held = [peer.versions[handler] for peer in self._holders.get(handler, ())]
        stored = self._stored(tx, handler)
        if held and stored and stored != (newest := max(held, key=lambda each: each.seq)).value:
            sql = "SELECT 1 FROM definition_versions WHERE app = ? AND kind = ? AND name = ? AND body = ?"
            if tx.value(sql, (*handler, dump(stored))):
                self._make_current(tx, handler, newest.value)

    def _store_newest_later(self, handlers: list[Handler]) -> None:
        def store(tx: Tx) -> None:
            for handler in handlers:
                self._store_newest(tx, handler)

        if handlers:
            self._write_later(store, 0)

    def _in_use(self, app: str, but: Peer | None = None) -> set[Named]:
        names: set[Named] = set()
        for peer in self._peers.connected:
            if peer is not but and peer.is_serving:
                names |= self._declared.get(peer, set()) if peer.app == app else set()
                names |= {Named(each.kind, each.name) for each in peer.versions if each.app == app}
        return names

    def _release(self, peer: Peer) -> None:
        changed = []
        for handler, version in peer.versions.items():
            holders = self._holders.get(handler, set())
            if peer in holders:
                holders.remove(peer)
                if not holders:
                    del self._holders[handler]
                elif all(other.versions[handler].seq < version.seq for other in holders):
                    changed.append(handler)
        self._store_newest_later(changed)
        declared = self._declared.pop(peer, None)
        if declared and declared - self._in_use(peer.app):
            # One whose connection was lost may be about to come back.
            delay_s = 0 if peer in self._peers.connected else self._grace_s
            self._write_later(lambda tx: self._remove_unused(tx, peer.app), delay_s)

    def _remove_unused(self, tx: Tx, app: str) -> None:
        if any(peer.app == app for peer in self._declared):
            definitions.declare(tx, app, set(), keep=self._in_use(app))

    def _write_later(self, transaction: Callable[[Tx], None], delay_s: float) -> None:
        async def write() -> None:
            if delay_s:
                await asyncio.sleep(delay_s)
            await self._store.write_with_retry(transaction)

        if not self._is_closed:
            self._background.add(asyncio.create_task(write()))


def _store_version(tx: Tx, handler: Handler, value: object) -> Version:
    hash = definitions.content_hash(value)
    named = "app = ?1 AND kind = ?2 AND name = ?3"
    seq = tx.value(f"SELECT seq FROM definition_versions WHERE {named} AND hash = ?4", (*handler, hash))
    if seq is None:
        sql = "INSERT INTO definition_versions (app, kind, name, hash, body) VALUES (?, ?, ?, ?, ?) RETURNING seq"
        seq = tx.value(sql, (*handler, hash, dump(value)))
        tx.execute(
            f"""DELETE FROM definition_versions WHERE {named} AND seq <= (
            SELECT seq FROM definition_versions WHERE {named} ORDER BY seq DESC LIMIT 1 OFFSET {_MAX_KEPT})""",
            tuple(handler),
        )
    return Version(seq, hash, value)
