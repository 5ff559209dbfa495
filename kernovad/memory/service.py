"""Remembering and recalling."""

from datetime import tzinfo
from typing import Any

from kernova_client.errors import InvalidParams, LimitExceeded
from kernova_client.protocol.memory import (
    BuildContext,
    ContextWindow,
    LayerStats,
    MemoryEntry,
    MemoryStats,
    Recall,
    Remember,
    format_context,
)
from kernovad import clock, events
from kernovad.config.memory import MemorySettings
from kernovad.engine import Run, runs
from kernovad.kinds import REMOVED
from kernovad.memory import layers, memories, recall, relevance, tokens
from kernovad.memory.maintenance import Maintenance
from kernovad.memory.search import entries
from kernovad.memory.search.index import Index
from kernovad.store import Reader, Store, Tx

_CONTEXT_CANDIDATES = 200
_QUERY_CHARS = 4000


class Memory:
    def __init__(
        self, store: Store, index: Index, maintenance: Maintenance, settings: MemorySettings
    ) -> None:
        self._store = store
        self._index = index
        self._maintenance = maintenance
        self._settings = settings

    def remember(self, tx: Tx, owner: str, params: Remember, run: Run | None = None) -> MemoryEntry:
        """Store an entry, or refresh the one that it repeats."""
        outdated = memories.require(tx, params.replaces, owner) if params.replaces else None
        if outdated and outdated.shared != params.shared:
            kind = "shared" if outdated.shared else "private"
            raise InvalidParams(
                f"`{outdated.id}` is {kind}, so only a {kind} entry can replace it.", field="replaces"
            )
        # A run that may not see the owner's entries must not find or change one by repeating it.
        repeated = None if run and run.shared_only else memories.find_repeated(tx, owner, params)
        number = memories.refresh(tx, repeated, params) if repeated else memories.add(tx, owner, params)
        if run and not repeated and runs.provenance(tx, run.id)[0]:
            memories.expose(tx, number)
        if outdated:
            memories.replace(tx, memories.number(outdated.id), number)
        inherits_pin = any(each and each.pinned for each in (repeated, outdated))
        if inherits_pin or params.pinned:
            self.pin(tx, number, params.pinned is not False)
        (entry,) = memories.fetch(tx, [number], tx.now)
        # The event leaves out the content, which must be gone once the entry is forgotten.
        data = {"id": entry.id, "layer": entry.layer, "tags": entry.tags, "source": entry.source}
        _emit(tx, "memory.stored", data, owner, run)
        self._maintenance.consolidate_full(tx, owner)
        return entry

    def forget(self, tx: Tx, entry: MemoryEntry, run: Run | None = None) -> None:
        memories.forget(tx, memories.number(entry.id))
        _emit(tx, "memory.forgotten", {"id": entry.id}, entry.owner, run)

    def pin(self, tx: Tx, number: int, pinned: bool) -> None:
        """A pinned entry is in every prompt, so one that would not fit there is refused."""
        memories.set_pinned(tx, number, pinned)
        budget = self._settings.prompt_tokens
        if (
            pinned
            and budget
            and sum(memories.pinned_in(tx, [entries.space_of(number)], tx.now).values()) > budget
        ):
            raise LimitExceeded(
                f"The pinned entries would have more than {budget:,} tokens. Unpin some, or raise memory.prompt_tokens."
            )

    def restore(self, tx: Tx, entry: MemoryEntry) -> None:
        """Make a replaced entry current again."""
        if entry.replaced_by:
            memories.restate(tx, memories.number(entry.id))
            self.pin(tx, memories.number(entry.id), entry.pinned)

    async def recall(self, owner: str, params: Recall) -> list[MemoryEntry]:
        layer = layers.named(params.layer, params.tier)
        return await self._index.search(
            owner, "memory", params.query, lambda matcher: recall.rank(matcher, params, layer)
        )

    async def context(self, owner: str, params: BuildContext) -> ContextWindow:
        if params.query:
            found = await self.recall(owner, Recall(params.query, limit=_CONTEXT_CANDIDATES))
        else:
            found = await self._store.read(lambda db: self._active(db, owner))
        room = {layer: getattr(self._settings.budgets, layer) for layer in layers.LAYERS}
        left = params.max_tokens or sum(room.values())
        chosen = []
        for entry in found:
            if entry.tokens <= min(left, room[entry.layer]):
                chosen.append(entry)
                left -= entry.tokens
                room[entry.layer] -= entry.tokens
        return ContextWindow(chosen, sum(entry.tokens for entry in chosen))

    async def relevant(self, owner: str, goal: str) -> list[str]:
        """The ids of the entries to show with a goal: those that are pinned, then the relevant ones, best first."""
        spaces = entries.visible(self._store.reader, owner, "memory") if self._settings.prompt_tokens else []
        if not spaces:
            return []
        pinned = memories.pinned_in(self._store.reader, [space.id for space in spaces], clock.now())
        query = goal[:_QUERY_CHARS]
        found = await self._index.search(
            owner, "memory", query, lambda matcher: relevance.select(matcher, query)
        )
        return [memories.public_id(number) for number in dict.fromkeys([*pinned, *found])]

    def fitting(self, ids: list[str], max_tokens: int) -> tuple[list[MemoryEntry], int]:
        """The pinned among these entries and as many others as fit, and the length to which the others are cut."""
        budget = min(max_tokens, self._settings.prompt_tokens)
        found = memories.fetch(self._store.reader, [memories.number(each) for each in ids], clock.now())
        shown = [entry for entry in found if entry.pinned]
        for entry in (entry for entry in found if not entry.pinned):
            entry.content = tokens.clip(entry.content, budget // 2)
            if tokens.count(format_context(ContextWindow([*shown, entry], 0))) <= budget:
                shown.append(entry)
        return shown, budget // 2

    def for_prompt(
        self, ids: list[str], pinned: list[str], entry_tokens: int, zone: tzinfo, as_of: int | None
    ) -> str:
        """These entries as a turn that began at `as_of` shows them, with their times in `zone`.

        The text stays the same whatever becomes of an entry later, unless it is erased.
        """
        found = memories.fetch(
            self._store.reader, [memories.number(each) for each in ids], clock.now(), as_of
        )
        for entry in found:
            entry.pinned = entry.id in pinned
            entry.content = entry.content if entry.pinned else tokens.clip(entry.content, entry_tokens)
        heading = format_context(ContextWindow(found, 0), zone) or "## Memories"
        return heading + f"\n- {REMOVED}" * (len(ids) - len(found))

    def stats(self, owner: str) -> MemoryStats:
        stats = {
            layer: LayerStats(0, 0, 0, getattr(self._settings.budgets, layer)) for layer in layers.LAYERS
        }
        for totals in memories.totals(self._store.reader, owner):
            stats[totals.layer].entries += totals.entries
            stats[totals.layer].archived += totals.archived
            stats[totals.layer].tokens += totals.tokens
        return MemoryStats(sum(layer.entries for layer in stats.values()), stats, self._index.status(owner))

    def _active(self, db: Reader, owner: str) -> list[MemoryEntry]:
        spaces, now = [space.id for space in entries.visible(db, owner, "memory")], clock.now()
        ids = []
        for layer in layers.LAYERS:
            ids += memories.most_important(db, spaces, layer, getattr(self._settings.budgets, layer), now)
        return sorted(memories.fetch(db, ids, now), key=lambda entry: -entry.importance)


def _emit(tx: Tx, type: str, data: dict[str, Any], owner: str, run: Run | None) -> None:
    run_id, cause = (run.id, run.caused_by) if run else (None, None)
    events.append(tx, type, data, owner=owner, run_id=run_id, caused_by=cause)
