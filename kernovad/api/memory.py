from collections.abc import Callable
from typing import TypeVar

from msgspec import structs

from kernova_client.errors import Forbidden, error_for
from kernova_client.protocol import memory as rpc
from kernova_client.protocol import transfer as transfer_rpc
from kernova_client.protocol.base import Failure, Listing, Owned, Page, Params
from kernovad.api.caller import Caller, serves
from kernovad.engine import Engine, start
from kernovad.kinds import Program
from kernovad.memory import Memory, layers, memories, programs, transfer
from kernovad.memory.constitution import ConstitutionFile
from kernovad.memory.search.index import Index
from kernovad.store import Reader, Store, Tx, load
from kernovad.tools import exposure

A = TypeVar("A")
R = TypeVar("R")


def check_may_share(caller: Caller, shared: bool) -> None:
    if shared and caller.peer.identity.role == "user":
        raise Forbidden("A `user` token cannot change what is shared among all owners.")


def owner_scope(caller: Caller) -> str | None:
    """The one owner whose data a call may touch, or None for all. Inside a run, that is the run's."""
    return caller.owner if caller.parent else caller.scope


async def output_of(engine: Engine, run_id: str, type: type[R]) -> R:
    run = await engine.wait(run_id)
    if failure := load(run.error, Failure):
        raise error_for(failure.code, failure.message, failure.data)
    return load(run.output or "", type)


async def run_to_end(caller: Caller, engine: Engine, program: Program[A, R], input: A) -> R:
    run_id = await caller.start(program.kind, lambda tx, options: start(tx, program, input, options))
    return await output_of(engine, run_id, program.output)


class MemoryApi:
    def __init__(
        self, store: Store, engine: Engine, memory: Memory, index: Index, constitution: ConstitutionFile
    ) -> None:
        self._store = store
        self._engine = engine
        self._memory = memory
        self._index = index
        self._constitution = constitution

    @serves(rpc.REMEMBER)
    async def remember(self, caller: Caller, params: rpc.Remember) -> rpc.MemoryEntry:
        check_may_share(caller, params.shared)
        entry = await caller.write(
            lambda tx: _without_content(self._memory.remember(tx, caller.owner, params, caller.parent))
        )
        await self._index.settle(caller.owner, "memory")
        return structs.replace(entry, content=params.content, metadata=params.metadata)

    @serves(rpc.RECALL)
    async def recall(self, caller: Caller, params: rpc.Recall) -> list[rpc.MemoryEntry]:
        entries = await self._memory.recall(caller.memory_owner, params)
        await self._note_shown(caller, entries)
        return entries

    @serves(rpc.LIST)
    async def list_entries(self, caller: Caller, params: rpc.ListMemories) -> Page[rpc.MemoryEntry]:
        return await self._store.read(lambda db: memories.listed(db, caller.memory_owner, params))

    @serves(rpc.GET)
    async def get(self, caller: Caller, params: rpc.GetMemory) -> rpc.MemoryEntry:
        return memories.require(self._store.reader, params.id, owner_scope(caller))

    @serves(rpc.PIN)
    async def pin(self, caller: Caller, params: rpc.Pin) -> rpc.MemoryEntry:
        return await self._change(
            caller,
            params.id,
            lambda tx, entry: self._memory.pin(tx, memories.number(entry.id), params.pinned),
        )

    @serves(rpc.RESTORE)
    async def restore(self, caller: Caller, params: rpc.Restore) -> rpc.MemoryEntry:
        return await self._change(caller, params.id, self._memory.restore)

    @serves(rpc.PROMOTE)
    async def promote(self, caller: Caller, params: rpc.Promote) -> rpc.MemoryEntry:
        def promote(tx: Tx, entry: rpc.MemoryEntry) -> None:
            layer = layers.named(params.layer, params.tier) or layers.LAYERS[entry.layer].promotes_to
            memories.promote(tx, entry, layer)

        return await self._change(caller, params.id, promote)

    @serves(rpc.STATS)
    async def stats(self, caller: Caller, params: Owned) -> rpc.MemoryStats:
        return self._memory.stats(caller.owner)

    @serves(rpc.CONTEXT)
    async def context(self, caller: Caller, params: rpc.BuildContext) -> rpc.ContextWindow:
        window = await self._memory.context(caller.memory_owner, params)
        await self._note_shown(caller, window.entries)
        return window

    async def _note_shown(self, caller: Caller, entries: list[rpc.MemoryEntry]) -> None:
        """Count the entries as shown to the run's model, since the handler that reads them may pass them on."""
        if entries and (run := caller.parent):
            await self._store.write(lambda tx: exposure.show_memories(tx, run, [each.id for each in entries]))

    @serves(rpc.DECAY)
    async def decay(self, caller: Caller, params: rpc.Maintain) -> rpc.Maintained:
        return await run_to_end(
            caller, self._engine, programs.DECAY, programs.MaintenanceScope(owner_scope(caller))
        )

    @serves(rpc.CLEANUP)
    async def cleanup(self, caller: Caller, params: rpc.Maintain) -> rpc.Maintained:
        return await run_to_end(
            caller, self._engine, programs.CLEANUP, programs.MaintenanceScope(owner_scope(caller))
        )

    @serves(rpc.CONSOLIDATE)
    async def consolidate(self, caller: Caller, params: rpc.Maintain) -> rpc.Maintained:
        full = await run_to_end(
            caller, self._engine, programs.CONSOLIDATE, programs.MaintenanceScope(owner_scope(caller))
        )
        passes = [await output_of(self._engine, run_id, rpc.Maintained) for run_id in full.runs]
        return rpc.Maintained(sum(each.count for each in passes))

    @serves(rpc.CONSTITUTION)
    async def constitution(self, caller: Caller, params: Params) -> rpc.Constitution:
        return rpc.Constitution(str(self._constitution.path), self._constitution.text())

    async def _change(
        self, caller: Caller, entry_id: str, change: Callable[[Tx, rpc.MemoryEntry], None]
    ) -> rpc.MemoryEntry:
        def write(tx: Tx) -> rpc.MemoryEntry:
            entry = require_changeable(tx, caller, entry_id)
            change(tx, entry)
            return _without_content(entry)

        return memories.require(self._store.reader, (await caller.write(write)).id, None)

    @serves(transfer_rpc.EXPORT)
    async def export(self, caller: Caller, params: Listing) -> Page[transfer_rpc.PortableMemory]:
        return await self._store.read(lambda db: transfer.exported(db, params))

    @serves(transfer_rpc.IMPORT)
    async def import_entries(
        self, caller: Caller, params: transfer_rpc.ImportMemories
    ) -> transfer_rpc.Imported:
        return await caller.write(lambda tx: transfer.store_imported(tx, params.entries, params.owner))


def require_changeable(db: Reader, caller: Caller, entry_id: str) -> rpc.MemoryEntry:
    entry = memories.require(db, entry_id, owner_scope(caller))
    check_may_share(caller, entry.shared)
    return entry


def _without_content(entry: rpc.MemoryEntry) -> rpc.MemoryEntry:
    """A keyed call's result is kept, and must hold no copy of the content that would outlive `forget`."""
    return structs.replace(entry, content="", metadata={})
