"""Memories, documents and the journal, which share one search index."""

from kernovad.memory.documents import Documents
from kernovad.memory.journal import Journal
from kernovad.memory.service import Memory

__all__ = ["Documents", "Journal", "Memory"]
