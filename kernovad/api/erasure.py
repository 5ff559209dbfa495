"""The methods that erase: each commits its deletion, and then waits for the scrubber."""

from kernova_client.errors import Conflict, NotFound
from kernova_client.protocol import erasure as rpc
from kernova_client.protocol import memory as memory_rpc
from kernova_client.protocol import threads as threads_rpc
from kernova_client.protocol.base import Done, Listing, Page
from kernovad.api.caller import Caller, serves
from kernovad.api.memory import require_changeable
from kernovad.erasure import export, memories, owners
from kernovad.erasure import threads as thread_erasure
from kernovad.erasure.owners import OwnerRemoval
from kernovad.erasure.scrubber import Scrubber
from kernovad.memory import Memory
from kernovad.store import Reader, Store, Tx
from kernovad.threads import lock, threads
from kernovad.tools.sandbox import Workspace


class ErasureApi:
    def __init__(
        self, store: Store, memory: Memory, scrubber: Scrubber, removal: OwnerRemoval, workspace: Workspace
    ) -> None:
        self._store = store
        self._memory = memory
        self._scrubber = scrubber
        self._removal = removal
        self._workspace = workspace

    @serves(memory_rpc.FORGET)
    async def forget(self, caller: Caller, params: memory_rpc.Forget) -> memory_rpc.Forgotten:
        def find(db: Reader) -> memories.Traces:
            try:
                return memories.find_traces(db, require_changeable(db, caller, params.id))
            except NotFound:
                # A repeated key gets the first call's result, which the write looks up.
                return memories.Traces([], [])

        traces = await self._store.read(find)

        def forget(tx: Tx) -> memory_rpc.Forgotten:
            entry = require_changeable(tx, caller, params.id)
            memories.forget(tx, self._memory, entry, traces)
            shown = [each for each in traces.shown_for if caller.scope in (None, each.owner)]
            return memory_rpc.Forgotten(shown_for=shown)

        forgotten = await caller.write(forget)
        await self._scrubber.settle()
        return forgotten

    @serves(threads_rpc.REMOVE)
    async def remove_thread(self, caller: Caller, params: threads_rpc.RemoveThread) -> Done:
        def remove(tx: Tx) -> Done:
            thread = threads.find(tx, caller.owner, params.thread_id)
            if thread is None:
                raise NotFound(f"There is no thread `{params.thread_id}`. See thread.list.")
            if lock.is_held(tx, thread):
                raise Conflict(f"An ask on `{params.thread_id}` has not ended. Wait for it, or cancel it.")
            thread_erasure.remove(tx, caller.owner, params.thread_id)
            return Done()

        await caller.write(remove)
        await self._scrubber.settle()
        return Done()

    @serves(rpc.LIST)
    async def list_owners(self, caller: Caller, params: Listing) -> Page[rpc.OwnerSummary]:
        return await self._store.read(lambda db: owners.listed(db, params))

    @serves(rpc.EXPORT)
    async def export_owner(self, caller: Caller, params: rpc.ExportOwner) -> Page[rpc.OwnerRecord]:
        return await self._store.read(lambda db: export.export(db, self._workspace, params))

    @serves(rpc.REMOVE)
    async def remove_owner(self, caller: Caller, params: rpc.RemoveOwner) -> rpc.OwnerRemoved:
        return await self._removal.remove(params.owner)
