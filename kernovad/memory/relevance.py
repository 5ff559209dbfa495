"""Choosing the memories that enter a prompt. Unlike a recall, this gives nothing when nothing is relevant."""

from typing import TYPE_CHECKING

from kernova_client.protocol.memory import MemoryEntry, Recall
from kernovad.memory import memories, recall
from kernovad.memory.search import words

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

_CANDIDATES = 40
_MAX_ENTRIES = 10
# Below this score, an entry has neither words nor meaning in common with a goal.
_MIN_SCORE = 0.07
# Two entries with this share of their words in common say much the same.
_NEAR_COPY_OVERLAP = 0.5


def select(matcher: "Matcher", goal: str) -> list[int]:
    ranked = recall.rank(matcher, Recall(goal, limit=_CANDIDATES), None)
    relevant = [entry for entry in ranked if entry.similarity is None or (entry.score or 0) >= _MIN_SCORE]
    return [memories.number(entry.id) for entry in _varied(relevant)[:_MAX_ENTRIES]]


def _varied(ranked: list[MemoryEntry]) -> list[MemoryEntry]:
    """Keep the latest of exact copies, and move near copies to the end, so that they crowd nothing out."""
    by_age = sorted(ranked, key=lambda entry: (entry.stated_at, entry.id))
    latest = {memories.wording(entry.content): entry for entry in by_age}
    distinct: list[MemoryEntry] = []
    near_copies: list[MemoryEntry] = []
    seen: list[set[str]] = []
    for wording in dict.fromkeys(memories.wording(entry.content) for entry in ranked):
        terms = set(words.terms(wording[:1000]))
        is_near_copy = any(len(terms & other) > _NEAR_COPY_OVERLAP * len(terms | other) for other in seen)
        (near_copies if is_near_copy else distinct).append(latest[wording])
        seen.append(terms)
    return distinct + sorted(near_copies, key=lambda entry: entry.stated_at, reverse=True)
