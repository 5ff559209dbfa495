"""Remembering and recalling."""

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
from kernovad.engine import Run
from kernovad.memory import layers, memories, recall, tokens
from kernovad.memory.maintenance import Maintenance
from kernovad.memory.search import entries
from kernovad.memory.search.index import Index
from kernovad.store import Reader, Store, Tx

_CONTEXT_CANDIDATES = 200
_PROMPT_ENTRIES = 10
_QUERY_CHARS = 4000
# Below this score, an entry has neither words nor meaning in common with a goal.
_RELEVANT_FROM = 0.07


class Memory:
    def __init__(
        self, store: Store, index: Index, maintenance: Maintenance, settings: MemorySettings
    ) -> None:
        self._store = store
        self._index = index
        self._maintenance = maintenance
        self._settings = settings

    def remember(self, tx: Tx, owner: str, params: Remember, run: Run | None = None) -> MemoryEntry:
        (entry,) = memories.fetch(tx, [memories.add(tx, owner, params)], tx.now)
        # The event leaves out the content, which must be gone once the entry is forgotten.
        data = {"id": entry.id, "layer": entry.layer, "tags": entry.tags, "source": entry.source}
        run_id, cause = (run.id, run.caused_by) if run else (None, None)
        events.append(tx, "memory.stored", data, owner=owner, run_id=run_id, caused_by=cause)
        self._maintenance.consolidate_full(tx, owner)
        return entry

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
        """The ids of the entries that bear on a goal, best first."""
        if not self._settings.prompt_tokens or not entries.visible(self._store.reader, owner, "memory"):
            return []
        found = await self.recall(owner, Recall(goal[:_QUERY_CHARS], limit=_PROMPT_ENTRIES))
        return [
            entry.id for entry in found if entry.similarity is None or (entry.score or 0) >= _RELEVANT_FROM
        ]

    def for_prompt(self, ids: list[str], most_tokens: int) -> str:
        """As many of these entries as fit. Any that has been forgotten since is left out."""
        budget = min(most_tokens, self._settings.prompt_tokens)
        shown: list[MemoryEntry] = []
        text = ""
        for entry in memories.fetch(self._store.reader, [memories.number(each) for each in ids], clock.now()):
            entry.content = tokens.clip(entry.content, budget // 2)
            longer = format_context(ContextWindow([*shown, entry], 0))
            if tokens.count(longer) <= budget:
                shown.append(entry)
                text = longer
        return text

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
