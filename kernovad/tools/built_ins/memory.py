"""`remember`, `recall`, `search_documents` and `journal`. Each acts as the run's owner."""

from typing import Any

from msgspec.structs import asdict

from kernova_client._wire import checked
from kernova_client.protocol import journal as journal_rpc
from kernova_client.protocol import memory as memory_rpc
from kernova_client.protocol import rag as rag_rpc
from kernova_client.protocol.tools import ToolFailed
from kernovad.memory import Documents, Journal, Memory
from kernovad.tools import exposure
from kernovad.tools.built_ins.source import Arguments, BuiltIn
from kernovad.tools.source import Call, Commit


class Remember(Arguments):
    """Store a fact. `replaces` is the id of one that it outdates. Pin what must never be missed, like an allergy."""

    content: str
    layer: memory_rpc.MemoryLayer = "longterm"
    tags: list[str] = []
    replaces: str = ""
    pinned: bool = False


class Recall(Arguments):
    """Search stored facts."""

    query: str
    limit: int = 5


class SearchDocuments(Arguments):
    """Search the user's documents."""

    query: str
    limit: int = 5


class WriteJournal(Arguments):
    """Write a note in your journal."""

    content: str
    type: journal_rpc.JournalType = "thought"


def memory_tools(memory: Memory, documents: Documents, journal: Journal) -> list[BuiltIn[Any]]:
    async def remember(call: Call, fact: Remember) -> Commit:
        entry = checked(
            asdict(fact)
            | {"source": "agent", "replaces": fact.replaces or None, "pinned": fact.pinned or None},
            memory_rpc.Remember,
        )
        if call.run.shared_only and (fact.replaces or fact.pinned):
            raise ToolFailed("This run sees only shared facts, so it cannot replace or pin one.")
        return Commit(lambda tx: {"id": memory.remember(tx, call.run.owner, entry, run=call.run).id})

    async def recall(call: Call, wanted: Recall) -> list[dict[str, str]]:
        query = checked(asdict(wanted), memory_rpc.Recall)
        entries = await memory.recall(call.run.memory_owner, query)
        call.step.on_record(lambda tx: exposure.show_memories(tx, call.run, [entry.id for entry in entries]))
        return [
            {"id": entry.id, "content": entry.content, "date": f"{entry.stated_at:%Y-%m-%d %H:%M:%S} UTC"}
            for entry in entries
        ]

    async def search(call: Call, wanted: SearchDocuments) -> list[dict[str, Any]]:
        query = checked(asdict(wanted), rag_rpc.QueryDocuments)
        fields = ("source", "heading", "page", "content")
        passages = await documents.query(call.run.memory_owner, query)
        return [{name: value for name in fields if (value := getattr(each, name))} for each in passages]

    async def write(call: Call, note: WriteJournal) -> Commit:
        entry = checked(asdict(note), journal_rpc.AddJournalEntry)
        return Commit(lambda tx: {"id": journal.add(tx, call.run.owner, entry, run=call.run).id})

    return [
        BuiltIn("remember", Remember, remember),
        BuiltIn("recall", Recall, recall),
        BuiltIn("search_documents", SearchDocuments, search),
        BuiltIn("journal", WriteJournal, write),
    ]
