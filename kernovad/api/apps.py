from collections import Counter

from kernova_client.protocol import apps as rpc
from kernova_client.protocol.base import Done, Listing, Page, Remove
from kernovad import definitions
from kernovad.api.caller import Caller, serves
from kernovad.handlers import Peers
from kernovad.store import Store, page


class AppApi:
    def __init__(self, store: Store, peers: Peers) -> None:
        self._store = store
        self._peers = peers

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.App]:
        rows = await self._store.read(lambda db: definitions.apps(db, params))
        clients = Counter(peer.app for peer in self._peers.connected)
        return page(rows, params.limit, lambda row: rpc.App(row[1], row[2], clients[row[1]]))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: definitions.remove_app(tx, params.name))
        return Done()
