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
_MATCHES_WITH_NEIGHBOURS = 40

# In a conversation, a query's words often lie a turn or two from its answer. These are the shares of an
# entry's match that count for the entries after it and before it, nearest first.
_SHARES_AFTER = (0.5, 0.5)
_SHARES_AFTER_QUESTION = (0.8, 0.5)
_SHARES_BEFORE = (0.5, 0.3)

_THREAD_WEIGHT = 0.3
_SPEAKER_BONUS = 0.25
_SPEAKER = re.compile(r"([\w .'-]+): ")
_SMALL_TALK_TOKENS = 60
_SMALL_TALK_POWER = 0.05
_IMPORTANCE_WEIGHT = 0.1

Neighbours = dict[int, list[tuple[int, float]]]
"""For each entry, the nearby turns that match the query, with the share of their match that counts for it."""


def rank(matcher: "Matcher", params: Recall, layer: MemoryLayer | None) -> list[MemoryEntry]:
    db, now, spaces = matcher.db, clock.now(), [space.id for space in matcher.spaces]
    only = memories.matching(db, spaces, layer, params.tags) if layer or params.tags else None
    hidden = memories.hidden_in(db, spaces, now)

    matches = matcher.matches(matcher.candidates(max(_CANDIDATES, params.limit * 2), only, hidden))
    features = memories.features(db, matches, now)
    context = _matching_neighbours(matcher, matches, features)
    neighbours = context.keys() - matches.keys() - hidden
    if only is not None:
        neighbours = neighbours.intersection(only)
    matches |= matcher.matches(neighbours)
    features |= memories.features(db, neighbours, now)

    scores = _scores(params.query, matches, features, context)
    kept = [entry for entry, match in matches.items() if match.is_similar(params.min_similarity)]
    found = memories.fetch(
        db, sorted(kept, key=lambda entry: (scores[entry], entry), reverse=True)[: params.limit], now
    )
    for entry in found:
        number = memories.number(entry.id)
        entry.score, entry.similarity = scores[number], matches[number].similarity
    return found


def _matching_neighbours(
    matcher: "Matcher", matches: dict[int, Match], features: dict[int, RankingFeatures]
) -> Neighbours:
    context: Neighbours = defaultdict(list)
    for neighbour in sorted(matches, key=lambda entry: -matches[entry].score)[:_MATCHES_WITH_NEIGHBOURS]:
        if thread := features[neighbour].thread:
            before, after = memories.neighbours(matcher.db, neighbour, thread, len(_SHARES_BEFORE))
            forward = _SHARES_AFTER_QUESTION if features[neighbour].is_question else _SHARES_AFTER
            for entry, share in (
                *zip(before, _SHARES_BEFORE, strict=False),
                *zip(after, forward, strict=False),
            ):
                context[entry].append((neighbour, share))
    return context


def _scores(
    query: str, matches: dict[int, Match], features: dict[int, RankingFeatures], context: Neighbours
) -> dict[int, float]:
    def thread_of(entry: int) -> tuple[int, str | int]:
        return entries.space_of(entry), features[entry].thread or entry

    best_in_thread: dict[tuple[int, str | int], float] = defaultdict(float)
    for entry, match in matches.items():
        best_in_thread[thread_of(entry)] = max(best_in_thread[thread_of(entry)], match.score)

    terms, scores = set(words.terms(query)), {}
    for entry, match in matches.items():
        in_context = match.score_in_context(
            [(matches[neighbour], share) for neighbour, share in context.get(entry, ())]
        )
        score = (in_context + _THREAD_WEIGHT * best_in_thread[thread_of(entry)]) / (1 + _THREAD_WEIGHT)
        scores[entry] = max(score, 0) * _prior(features[entry], terms)
    return scores


def _prior(features: RankingFeatures, terms: set[str]) -> float:
    prior = 1 - _IMPORTANCE_WEIGHT * (1 - features.importance)
    # A name is in too many entries to weigh as a word, yet what someone said is the first place to look.
    if (speaker := _SPEAKER.match(features.opening)) and not terms.isdisjoint(words.terms(speaker[1])):
        prior *= 1 + _SPEAKER_BONUS
    if features.thread:
        prior *= min(features.tokens / _SMALL_TALK_TOKENS, 1) ** _SMALL_TALK_POWER
    return prior
