from kernova_client.protocol import approvals as rpc
from kernova_client.protocol.base import Done, Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.approvals import grants
from kernovad.store import Store, Tx


class GrantApi:
    def __init__(self, store: Store) -> None:
        self._store = store

    @serves(rpc.LIST_GRANTS)
    async def list(self, caller: Caller, params: Listing) -> Page[rpc.Grant]:
        return await self._store.read(lambda db: grants.search(db, params, caller.scope))

    @serves(rpc.REVOKE_GRANT)
    async def revoke(self, caller: Caller, params: rpc.RevokeGrant) -> Done:
        def revoke(tx: Tx) -> Done:
            grants.revoke(tx, params.id, caller.scope)
            return Done()

        return await caller.write(revoke)
