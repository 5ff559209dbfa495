"""Ranking memories: by their own match, by the conversation around them, and a little by importance."""

import re
from collections import defaultdict
from typing import TYPE_CHECKING

from kernova_client.protocol.memory import MemoryEntry, MemoryLayer, Recall
from kernovad import clock
from kernovad.memory import memories
from kernovad.memory.memories import RankingFeatures
from kernovad.memory.search import entries, words
from kernovad.memory.search.match import Match

if TYPE_CHECKING:
    from kernovad.memory.search.matcher import Matcher

_CANDIDATES = 50
_LENDERS = 40

# In a conversation, a query's words often lie a turn or two from its answer. These are the shares of an
# entry's match that count for the entries after it and before it, nearest first.
_LENT_FORWARD = (0.5, 0.5)
_LENT_BY_QUESTION = (0.8, 0.5)
_LENT_BACK = (0.5, 0.3)

_THREAD_WEIGHT = 0.3
_SPEAKER_BONUS = 0.25
_SPEAKER = re.compile(r"([\w .'-]+): ")
_SMALL_TALK_TOKENS = 60
_SMALL_TALK_POWER = 0.05
_IMPORTANCE_WEIGHT = 0.1

Loans = dict[int, list[tuple[int, float]]]
"""For each entry, the neighbours that lend to it, with their shares."""


def rank(matcher: "Matcher", params: Recall, layer: MemoryLayer | None) -> list[MemoryEntry]:
    db, now, spaces = matcher.db, clock.now(), [space.id for space in matcher.spaces]
    only = memories.matching(db, spaces, layer, params.tags) if layer or params.tags else None
    expired = memories.expired_in(db, spaces, now)

    matches = matcher.matches(matcher.candidates(max(_CANDIDATES, params.limit * 2), only, expired))
    traits = memories.traits(db, matches, now)
    loans = _loans(matcher, matches, traits)
    neighbours = loans.keys() - matches.keys() - expired
    if only is not None:
        neighbours = neighbours.intersection(only)
    matches |= matcher.matches(neighbours)
    traits |= memories.traits(db, neighbours, now)

    scores = _scores(params.query, matches, traits, loans)
    kept = [entry for entry, match in matches.items() if match.is_similar(params.min_similarity)]
    found = memories.fetch(
        db, sorted(kept, key=lambda entry: (scores[entry], entry), reverse=True)[: params.limit], now
    )
    for entry in found:
        number = memories.number(entry.id)
        entry.score, entry.similarity = scores[number], matches[number].similarity
    return found


def _loans(matcher: "Matcher", matches: dict[int, Match], traits: dict[int, RankingFeatures]) -> Loans:
    loans: Loans = defaultdict(list)
    for lender in sorted(matches, key=lambda entry: -matches[entry].score)[:_LENDERS]:
        if thread := traits[lender].thread:
            before, after = memories.neighbours(matcher.db, lender, thread, len(_LENT_BACK))
            forward = _LENT_BY_QUESTION if traits[lender].asks else _LENT_FORWARD
            for entry, share in (*zip(before, _LENT_BACK, strict=False), *zip(after, forward, strict=False)):
                loans[entry].append((lender, share))
    return loans


def _scores(
    query: str, matches: dict[int, Match], traits: dict[int, RankingFeatures], loans: Loans
) -> dict[int, float]:
    def thread_of(entry: int) -> tuple[int, str | int]:
        return entries.space_of(entry), traits[entry].thread or entry

    best_in_thread: dict[tuple[int, str | int], float] = defaultdict(float)
    for entry, match in matches.items():
        best_in_thread[thread_of(entry)] = max(best_in_thread[thread_of(entry)], match.score)

    terms, scores = set(words.terms(query)), {}
    for entry, match in matches.items():
        helped = match.helped_by([(matches[lender], share) for lender, share in loans.get(entry, ())])
        score = (helped + _THREAD_WEIGHT * best_in_thread[thread_of(entry)]) / (1 + _THREAD_WEIGHT)
        scores[entry] = max(score, 0) * _standing(traits[entry], terms)
    return scores


def _standing(traits: RankingFeatures, terms: set[str]) -> float:
    standing = 1 - _IMPORTANCE_WEIGHT * (1 - traits.importance)
    # A name is in too many entries to weigh as a word, yet what someone said is the first place to look.
    if (speaker := _SPEAKER.match(traits.opening)) and not terms.isdisjoint(words.terms(speaker[1])):
        standing *= 1 + _SPEAKER_BONUS
    if traits.thread:
        standing *= min(traits.tokens / _SMALL_TALK_TOKENS, 1) ** _SMALL_TALK_POWER
    return standing
