import msgspec

from kernova_client.protocol import agents as rpc
from kernova_client.protocol.agent_runs import MIDDLEWARE, agent_middleware_name
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernovad.agents import AGENTS
from kernovad.agents.review.schemas import require_schema
from kernovad.api.caller import Caller, serves
from kernovad.handlers import Handler, Peers
from kernovad.store import Store


class AgentApi:
    def __init__(self, store: Store, peers: Peers) -> None:
        self._peers = peers
        self._store = store

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineAgent) -> Defined:
        require_schema(params.output)
        agent = msgspec.convert({**msgspec.to_builtins(params), "app": caller.app}, rpc.Agent)
        defined = await caller.write(lambda tx: AGENTS.define(tx, caller.app, params.name, agent))
        if agent.custom:
            self._peers.offer(caller.peer, Handler(caller.app, AGENTS.kind, agent.name))
        if agent.middleware:
            self._peers.offer(caller.peer, Handler(caller.app, MIDDLEWARE, agent_middleware_name(agent.name)))
        return defined

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Agent]:
        return await self._store.read(lambda db: AGENTS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: AGENTS.remove(tx, caller.app, params.name, only_there=caller.chose_app))
        return Done()
