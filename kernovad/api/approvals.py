from kernova_client.protocol import approvals as rpc
from kernova_client.protocol.base import Page
from kernovad.api.caller import Caller, serves
from kernovad.approvals import table
from kernovad.store import Store


class ApprovalApi:
    def __init__(self, store: Store) -> None:
        self._store = store

    @serves(rpc.LIST)
    async def list(self, caller: Caller, params: rpc.ListApprovals) -> Page[rpc.Approval]:
        return await self._store.read(lambda db: table.search(db, params, caller.scope))
