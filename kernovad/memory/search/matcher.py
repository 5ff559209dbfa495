"""How well entries match one query, by its words and by its meaning, on one snapshot."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from kernovad.memory.search import words
from kernovad.memory.search.entries import Space
from kernovad.memory.search.match import Match
from kernovad.memory.search.shortlist import Ids, Shortlists
from kernovad.store import Reader, dump

_EXACT_UP_TO = 3000
_SHORTLIST = 1000
# FTS5's BM25 costs a lookup for each match, so a commoner term counts by its presence alone.
_RARE_UP_TO = 300
_DENSITY_POWER = 0.25

_COSINE = "1 - coalesce(vec_distance_cosine(vector, :query), 1)"
_AMONG = "id IN (SELECT value FROM json_each(:ids))"
_MATCHING = "FROM entry_words WHERE entry_words MATCH ? AND rowid BETWEEN ? AND ?"


class _Term(NamedTuple):
    phrase: str
    ids: Ids
    weights: np.ndarray


class Matcher:
    def __init__(
        self, db: Reader, spaces: Sequence[Space], query: str, vector: bytes | None, shortlists: Shortlists
    ) -> None:
        self.db = db
        self.spaces = spaces
        self._vector = vector
        self._shortlists = shortlists
        self._terms = self._look_up(words.terms(query))
        self._similarities: dict[int, float] = {}

    def candidates(self, count: int, only: Sequence[int] | None, never: Collection[int] = ()) -> set[int]:
        """The best `count` by words, and as many by meaning, among `only` if that is given."""
        among = None if only is None else np.array(only, np.int64)
        count += len(never)
        found = set(self._by_words(count, among))
        for space in self.spaces:
            found.update(self._by_meaning(space, count, among))
        return found.difference(never)

    def matches(self, ids: Collection[int]) -> dict[int, Match]:
        self._compare([entry for entry in ids if entry not in self._similarities])
        wanted = np.fromiter(ids, np.int64, len(ids))
        terms: dict[int, dict[str, float]] = {entry: {} for entry in ids}
        for term in self._terms:
            places = np.minimum(np.searchsorted(term.ids, wanted), len(term.ids) - 1)
            places = places[term.ids[places] == wanted]
            for entry, weight in zip(term.ids[places].tolist(), term.weights[places].tolist(), strict=True):
                terms[entry][term.phrase] = weight
        return {entry: Match(found, self._similarities.get(entry)) for entry, found in terms.items()}

    def best(
        self, limit: int, only: Sequence[int] | None, min_similarity: float | None
    ) -> list[tuple[int, Match]]:
        matches = self.matches(self.candidates(max(limit * 2, 40), only))
        kept = [pair for pair in matches.items() if pair[1].is_similar(min_similarity)]
        return sorted(kept, key=lambda pair: (-pair[1].score, pair[0]))[:limit]

    def _look_up(self, phrases: list[str]) -> list[_Term]:
        """A term's rarity is judged within the spaces searched, so no owner's words weigh on another's."""
        size = sum(space.size for space in self.spaces)
        terms, total = [], 0.0
        for phrase in phrases:
            ranges = [(phrase, space.entry(0), space.entry(space.last_number)) for space in self.spaces]
            lists = (
                self.db.value(f"SELECT group_concat(rowid & 0xffffffff, ' ') {_MATCHING}", each)
                for each in ranges
            )
            found = [
                np.fromstring(numbers, np.int64, sep=" ") + space.entry(0)
                for space, numbers in zip(self.spaces, lists, strict=True)
                if numbers
            ]
            ids = np.concatenate(found) if found else np.empty(0, np.int64)
            rarity = math.log(1 + (size + 1) / (len(ids) + 1))
            total += rarity
            weights = np.full(len(ids), rarity)
            if 1 < len(ids) <= _RARE_UP_TO:
                # Relative to its mean, one term's BM25 leaves only how often it occurs in how long a text.
                sql = f"SELECT bm25(entry_words) {_MATCHING}"
                density = np.array([row[0] for each in ranges for row in self.db.all(sql, each)])
                weights *= (density / density.mean()) ** _DENSITY_POWER
            if found:
                terms.append(_Term(phrase, ids, weights))
        return [term._replace(weights=term.weights / total) for term in terms]

    def _by_words(self, count: int, only: Ids | None) -> list[int]:
        if not self._terms:
            return []
        ids, places = np.unique(np.concatenate([term.ids for term in self._terms]), return_inverse=True)
        sums = np.bincount(places, np.concatenate([term.weights for term in self._terms]))
        if only is not None:
            wanted = np.isin(ids, only)
            ids, sums = ids[wanted], sums[wanted]
        # The sort is stable, so among equals the last stored are kept.
        best: list[int] = ids[np.argsort(sums, kind="stable")[-count:]].tolist()
        return best

    def _by_meaning(self, space: Space, count: int, only: Ids | None) -> list[int]:
        if self._vector is None:
            return []
        first, last = space.entry(0), space.entry(space.embedded_through)
        if only is not None:
            only = only[(only > first) & (only <= last)]
        if (space.size if only is None else len(only)) > _EXACT_UP_TO:
            only = self._shortlists.nearest(self.db, space, self._vector, max(_SHORTLIST, count * 2), only)
        condition = "id > :first AND id <= :last" if only is None else _AMONG
        ids = None if only is None else dump(only.tolist())
        rows = self.db.all(
            f"SELECT id, {_COSINE} AS cosine FROM vectors WHERE {condition} ORDER BY cosine DESC LIMIT :count",
            {"query": self._vector, "first": first, "last": last, "ids": ids, "count": count},
        )
        self._similarities.update(rows)
        return [row[0] for row in rows]

    def _compare(self, ids: list[int]) -> None:
        if self._vector is None:
            return
        # Beyond `embedded_through` may lie the vectors of an earlier embedder.
        last = {space.id: space.entry(space.embedded_through) for space in self.spaces}
        current = [entry for entry in ids if entry <= last[entry >> 32]]
        sql = f"SELECT id, {_COSINE} FROM vectors WHERE {_AMONG}"
        self._similarities.update(self.db.all(sql, {"query": self._vector, "ids": dump(current)}))
