"""What goes with a user's turn: the time, the relevant memories, and the state of processes."""

from collections.abc import Callable, Sequence

from kernovad import clock
from kernovad.engine import Run
from kernovad.memory import Memory, tokens
from kernovad.models import Models
from kernovad.store import Reader
from kernovad.threads.entries import TurnContext
from kernovad.timezones import Timezones

ContextProvider = Callable[[Reader, Run, str | None], str]
"""Gives what a model should know at the start of a turn, for a run and its thread."""

# Memories and processes may each take this share of the model's context.
_SHARE = 1 / 8


class TurnContexts:
    def __init__(
        self,
        db: Reader,
        models: Models,
        memory: Memory,
        timezones: Timezones,
        providers: Sequence[ContextProvider],
    ) -> None:
        self._db = db
        self._models = models
        self._memory = memory
        self._timezones = timezones
        self._providers = providers

    async def gather(self, run: Run, goal: str, thread_id: str | None, model: str) -> TurnContext:
        """The part that the request itself does not hold. `TurnContext.with_request` adds the rest."""
        relevant = await self._memory.relevant(run.memory_owner, goal)
        processes = "\n\n".join(
            filter(None, (provide(self._db, run, thread_id) for provide in self._providers))
        )
        context = TurnContext(time=clock.now(), timezone=self._timezones.name_of(run.owner, run.guest))
        if relevant or processes:
            room = int(self._models.context_size(model) * _SHARE)
            context.processes = tokens.clip(processes, room)
            chosen, context.memory_tokens = self._memory.fitting(relevant, room)
            context.memories = [entry.id for entry in chosen]
            context.pinned = [entry.id for entry in chosen if entry.pinned]
        return context
