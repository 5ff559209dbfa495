"""What agents remember: entries in layers, threads, documents and the journal, over one search."""

from kernovad.memory.documents.service import Documents
from kernovad.memory.journal import Journal
from kernovad.memory.service import Memory

__all__ = ["Documents", "Journal", "Memory"]
