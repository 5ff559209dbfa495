"""The programs and steps of memory maintenance, reflection and the watcher actions."""

from collections.abc import Awaitable, Callable
from typing import TypeVar

from msgspec import Struct

from kernova_client.protocol.base import Value
from kernova_client.protocol.journal import JournalEntry
from kernova_client.protocol.memory import Maintained, MemoryLayer
from kernovad.engine import Context, Step
from kernovad.kinds import Program
from kernovad.kinds.files import FileChange

A = TypeVar("A")
R = TypeVar("R")


class MaintenanceScope(Value, omit_defaults=True):
    owner: str | None = None
    """None for every owner."""


class LayerPass(Value):
    space: int
    layer: MemoryLayer
    most_calls: int


class Reflection(Value):
    session_id: str | None
    limit: int
    model: str


class FullLayers(Struct):
    runs: list[str]


DECAY = Program("memory.decay", MaintenanceScope, Maintained, event="memory.decay")
CLEANUP = Program("memory.cleanup", MaintenanceScope, Maintained, event="memory.cleanup")
CONSOLIDATE = Program("memory.consolidate", MaintenanceScope, FullLayers, event="memory.consolidation")
PASS = Program("memory.pass", LayerPass, Maintained, event="memory.pass")
REFLECT = Program("journal.reflect", Reflection, JournalEntry, event="journal.reflection")
REMEMBER_FILE = Program("memory.file", FileChange, Maintained, event="memory.file")
INGEST_FILE = Program("rag.file", FileChange, Maintained, event="memory.document")

ARCHIVE_FADED = Step("memory.archiveFaded", MaintenanceScope, int)
DELETE_EXPIRED = Step("memory.deleteExpired", MaintenanceScope, int)
START_PASSES = Step("memory.startPasses", MaintenanceScope, FullLayers)
CONDENSE = Step("memory.condense", LayerPass, int)
WRITE_REFLECTION = Step("journal.thinkBack", Reflection, JournalEntry)
NOTE_FILE = Step("memory.noteFile", FileChange, Maintained)
SYNC_FILE = Step("rag.syncFile", FileChange, Maintained)


def once(step: Step[A, R]) -> Callable[[Context, A], Awaitable[R]]:
    return lambda ctx, args: ctx.step("once", step, args)


def repeating(
    step: Step[A, int], max_batches: Callable[[A], int]
) -> Callable[[Context, A], Awaitable[Maintained]]:
    """A program that repeats one step until it finds nothing to do, and adds up what it did."""

    async def program(ctx: Context, args: A) -> Maintained:
        count = 0
        for batch in range(max_batches(args)):
            done = await ctx.step(f"stride:{batch}", step, args)
            if not done:
                break
            count += done
        return Maintained(count)

    return program
