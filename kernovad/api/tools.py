from kernova_client.protocol import tools as rpc
from kernova_client.protocol.base import Defined, Done, Listing, Page, Remove
from kernovad.api.caller import Caller, serves
from kernovad.handlers import Handler, Peers
from kernovad.store import Store
from kernovad.tools import TOOLS, ClientTools
from kernovad.tools.arguments import check_schema


class ToolApi:
    def __init__(self, store: Store, peers: Peers) -> None:
        self._store = store
        self._peers = peers

    @serves(rpc.DEFINE)
    async def define(self, caller: Caller, params: rpc.DefineTool) -> Defined:
        check_schema(params.name, params.parameters or {})
        tool = rpc.Tool(
            name=params.name,
            description=params.description,
            parameters={"type": "object", "properties": {}} | (params.parameters or {}),
            source=ClientTools.name,
            app=caller.app,
            requires_approval=params.requires_approval,
            idempotent=params.idempotent,
            timeout_ms=params.timeout_ms,
        )
        defined = await caller.write(lambda tx: TOOLS.define(tx, caller.app, tool.name, tool))
        self._peers.offer(caller.peer, Handler(caller.app, TOOLS.kind, tool.name))
        return defined

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Tool]:
        return await self._store.read(lambda db: TOOLS.page(db, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: Remove) -> Done:
        await caller.write(lambda tx: TOOLS.remove(tx, caller.app, params.name, only_there=caller.chose_app))
        return Done()
