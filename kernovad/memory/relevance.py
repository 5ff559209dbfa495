"""Choosing the memories that enter a prompt. Unlike a recall, this gives nothing when nothing is relevant."""

from typing import TYPE_CHECKING

from kernova_client.protocol.memory import MemoryEntry, Recall
from kernovad import clock
from kernovad.memory import memories, recall
from kernovad.memory.search import entries, words
from kernovad.memory.search.precautions import PRECAUTIONS

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

_CANDIDATES = 25
_MAX_ENTRIES = 10
# Two entries with this share of their words in common say much the same.
_NEAR_COPY_OVERLAP = 0.5

# These are standard scores of closeness in meaning, for which see `calibration`.
_RELEVANT = 2.8
_CLEARLY_RELEVANT = 3.5
_SAME_SUBJECT = 5.0
_RELATED = 0.4
# Added to the score of an entry that has all of the goal's words.
_KEYWORD_BONUS = 3.0
_MAX_RELATED = 2
# How near a goal must be to a precaution's requests, and an entry to its facts. A needless caution costs little.
_PRECAUTION_GOAL_SCORE = 3.0
_PRECAUTION_FACT_SCORE = 3.5
_MAX_CAUTIONS = 5


def select(matcher: "Matcher", goal: str) -> list[int]:
    ranked = recall.rank(matcher, Recall(goal, limit=_CANDIDATES), None)
    ids = [memories.number(entry.id) for entry in ranked]
    matches, closeness = matcher.matches(ids), matcher.closeness(ids)
    scores = {
        entry: score + _KEYWORD_BONUS * sum(matches[entry].terms.values())
        for entry, score in closeness.items()
    }
    relevant = [
        entry
        for number, entry in zip(ids, ranked, strict=True)
        if (scores[number] >= _RELEVANT if number in scores else matches[number].terms)
    ]
    if relevant and scores.get(memories.number(relevant[0].id), 0) >= _CLEARLY_RELEVANT:
        later, related = _associated(matcher, relevant[0], {entry.id for entry in relevant})
        relevant = [relevant[0], *later, *relevant[1:], *related]
    relevant = [*relevant[:1], *_cautions(matcher), *relevant[1:]]
    return [memories.number(entry.id) for entry in _diversified(relevant)[:_MAX_ENTRIES]]


def _cautions(matcher: "Matcher") -> list[MemoryEntry]:
    """The entries, such as an allergy, that a goal of this kind must not be carried out without."""
    db, now = matcher.db, clock.now()
    scores: dict[int, float] = {}
    for precaution in PRECAUTIONS:
        for similar in matcher.by_examples(precaution, _PRECAUTION_GOAL_SCORE):
            hidden = memories.hidden_in(db, [space.id for space in similar.spaces], now)
            for entry, score in similar.closeness(similar.candidates(_CANDIDATES, None, hidden)).items():
                if score >= max(_PRECAUTION_FACT_SCORE, scores.get(entry, 0)):
                    scores[entry] = score
    nearest = sorted(scores, key=scores.__getitem__, reverse=True)
    return _diversified(memories.fetch(db, nearest, now))[:_MAX_CAUTIONS] if nearest else []


def _associated(
    matcher: "Matcher", best: MemoryEntry, chosen: set[str]
) -> tuple[list[MemoryEntry], list[MemoryEntry]]:
    """Entries that the goal does not find, but that go with the best one that it does.

    First come later ones on its subject, which may outdate it. Then come the nearest others, since a small
    embedder sees an indirect link only faintly.
    """
    db, now, number = matcher.db, clock.now(), memories.number(best.id)
    around = matcher.around(number)
    ids = around.candidates(_CANDIDATES, None, memories.hidden_in(db, [entries.space_of(number)], now))
    to_best, to_goal = around.closeness(ids), matcher.closeness(ids)
    both = {entry: (score + to_goal[entry]) / 2 for entry, score in to_best.items()}
    nearest = sorted((entry for entry in both if both[entry] >= _RELATED), key=both.__getitem__, reverse=True)
    found = [entry for entry in memories.fetch(db, nearest, now) if entry.id not in chosen]
    later = [
        entry
        for entry in found
        if to_best[memories.number(entry.id)] >= _SAME_SUBJECT
        and (entry.stated_at, entry.id) > (best.stated_at, best.id)
    ]
    return later[:_MAX_RELATED], _diversified([entry for entry in found if entry not in later])[:_MAX_RELATED]


def _diversified(ranked: list[MemoryEntry]) -> list[MemoryEntry]:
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
