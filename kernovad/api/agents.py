from kernova_client.protocol import agents as rpc
from kernova_client.protocol.base import Done, Listing, Page, Remove
from kernovad.agents import AGENTS
from kernovad.api.caller import Caller, serves
from kernovad.handlers import Peers
from kernovad.store import Store


class AgentApi:
    def __init__(self, store: Store, peers: Peers) -> None:
        self._peers = peers
        self._store = store

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Agent]:
        return await self._store.read(lambda db: AGENTS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: AGENTS.remove(tx, caller.app, params.name, only_there=caller.chose_app))
        return Done()
