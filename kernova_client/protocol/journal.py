"""The journal: what agents and people noted, among what runs and tools did."""

from datetime import datetime
from typing import Annotated, Any, Literal

from msgspec import Meta

from kernova_client.protocol.base import (
    Count,
    Keyed,
    Listing,
    Method,
    Name,
    Owned,
    Page,
    Starting,
    Text,
    Value,
)
from kernova_client.protocol.memory import Content, ResultLimit
from kernova_client.protocol.models import ModelRef

JournalType = Literal["thought", "action", "observation", "reflection", "decision", "error", "milestone"]
SessionEnding = Literal["completed", "failed", "abandoned"]


class AddJournalEntry(Keyed):
    content: Content
    type: JournalType = "thought"
    confidence: Annotated[float, Meta(ge=0, le=1)] | None = None
    metadata: dict[str, Any] = {}
    session_id: Name | None = None
    """Default: the owner's newest open session."""


class JournalEntry(Value, kw_only=True):
    id: int
    """The `seq` of its event."""
    type: JournalType
    content: str
    owner: str
    created_at: datetime
    run_id: str | None
    session_id: str | None = None
    event: str | None = None
    """The type of the event that it shows, if nobody wrote it."""
    confidence: float | None = None
    metadata: dict[str, Any] = {}
    score: float | None = None


class ListJournal(Listing, kw_only=True):
    type: JournalType | None = None
    session_id: Name | None = None
    run_id: Name | None = None
    after: Count | None = None
    """List the entries after this id, oldest first."""


class SearchJournal(Owned):
    query: Text
    limit: ResultLimit = 10
    type: JournalType | None = None


class Reflect(Starting, kw_only=True):
    session_id: Name | None = None
    limit: ResultLimit = 50
    """How many of the latest entries the model reads."""
    model: ModelRef | None = None


class StartSession(Keyed):
    goal: str = ""


class EndSession(Keyed):
    status: SessionEnding = "completed"
    session_id: Name | None = None


class JournalSession(Value):
    id: str
    goal: str
    status: Literal["active"] | SessionEnding
    started_at: datetime
    ended_at: datetime | None


ADD = Method("journal.add", AddJournalEntry, JournalEntry, "user", "Write an entry.")
LIST = Method("journal.list", ListJournal, Page[JournalEntry], "user", "List entries, newest first.")
SEARCH = Method("journal.search", SearchJournal, list[JournalEntry], "user", "Find entries, best first.")
REFLECT = Method(
    "journal.reflect", Reflect, JournalEntry, "user", "Have the model reflect on recent entries."
)
START_SESSION = Method("journal.startSession", StartSession, JournalSession, "user", "Open a session.")
END_SESSION = Method("journal.endSession", EndSession, JournalSession, "user", "Close a session.")
