from kernova_client.errors import NotFound
from kernova_client.protocol import rag as rpc
from kernova_client.protocol.base import Done, Page
from kernova_client.protocol.daemon import NOTICE, Notice
from kernovad.api.caller import Caller, serves
from kernovad.api.memory import check_may_share
from kernovad.erasure import scrubber
from kernovad.memory import Documents
from kernovad.memory.search.index import Index
from kernovad.store import Store, Tx
from kernovad.tools import exposure


class RagApi:
    def __init__(self, store: Store, documents: Documents, index: Index) -> None:
        self._store = store
        self._documents = documents
        self._index = index

    @serves(rpc.INGEST)
    async def ingest(self, caller: Caller, params: rpc.Ingest) -> rpc.Document:
        check_may_share(caller, params.shared)

        def report(stage: str, done: int, total: int) -> None:
            name = (params.source or "the document").rpartition("/")[2]
            caller.peer.notify(NOTICE, Notice("ingest", f"{stage} {name}", done, total))

        document = await self._documents.ingest(caller.owner, params, caller.write, report)
        await self._index.settle(caller.owner, "chunk")
        return document

    @serves(rpc.QUERY)
    async def query(self, caller: Caller, params: rpc.QueryDocuments) -> list[rpc.Passage]:
        passages = await self._documents.query(caller.memory_owner, params)
        if passages and (run := caller.parent):
            await self._store.write(lambda tx: exposure.expose(tx, run))
        return passages

    @serves(rpc.LIST)
    async def list_documents(self, caller: Caller, params: rpc.ListDocuments) -> Page[rpc.Document]:
        return await self._store.read(lambda db: self._documents.listed(db, caller.memory_owner, params))

    @serves(rpc.REMOVE)
    async def remove(self, caller: Caller, params: rpc.RemoveDocument) -> Done:
        check_may_share(caller, params.shared)

        def remove(tx: Tx) -> Done:
            if not self._documents.remove(tx, caller.owner, params.source, shared=params.shared):
                kind = "shared" if params.shared else "private"
                raise NotFound(f"`{caller.owner}` has no {kind} document `{params.source}`. See rag.list.")
            scrubber.request(tx)
            return Done()

        done = await caller.write(remove)
        await self._documents.purge()
        return done
