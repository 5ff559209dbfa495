from kernova_client.protocol import transfer as rpc
from kernova_client.protocol.base import Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.memory import transfer
from kernovad.store import Store


class TransferApi:
    def __init__(self, store: Store) -> None:
        self._store = store

    @serves(rpc.EXPORT)
    async def export(self, caller: Caller, params: Listing) -> Page[rpc.PortableMemory]:
        return await self._store.read(lambda db: transfer.exported(db, params))

    @serves(rpc.IMPORT)
    async def import_entries(self, caller: Caller, params: rpc.ImportMemories) -> rpc.Imported:
        return await caller.write(lambda tx: transfer.store_imported(tx, params.entries, params.owner))
