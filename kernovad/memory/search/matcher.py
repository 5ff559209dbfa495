"""How well entries match one query, by its words and by its meaning, on one snapshot."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kernovad.memory.search import bits, words
from kernovad.memory.search.entries import Space, space_of
from kernovad.memory.search.indexer import Query
from kernovad.memory.search.match import Match
from kernovad.memory.search.precautions import Precaution
from kernovad.store import Reader, dump

Ids = NDArray[np.int64]

_RESCORED_PER_RESULT = 2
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
        self, db: Reader, spaces: Sequence[Space], query: str, queries: Mapping[bool, Query | None]
    ) -> None:
        self.db = db
        self.spaces = spaces
        self._queries = queries
        """The query's vector, by the `multilingual` flag of the spaces that it is for."""
        self._terms = self._look_up(words.terms(query))
        self._similarities: dict[int, float] = {}

    def candidates(self, count: int, only: Sequence[int] | None, excluded: Collection[int] = ()) -> set[int]:
        """The best `count` by words, and as many by meaning, among `only` if that is given."""
        among = None if only is None else np.array(only, np.int64)
        wider = count + len(excluded)
        rankings = [
            self._by_words(wider, among)[::-1],
            *(self._by_meaning(each, wider, among) for each in self.spaces),
        ]
        return {
            entry
            for ranking in rankings
            for entry in [each for each in ranking if each not in excluded][:count]
        }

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
        self,
        limit: int,
        only: Sequence[int] | None,
        min_similarity: float | None,
        excluded: Collection[int] = (),
    ) -> list[tuple[int, Match]]:
        matches = self.matches(self.candidates(max(limit * 2, 40), only, excluded))
        kept = [pair for pair in matches.items() if pair[1].is_similar(min_similarity)]
        return sorted(kept, key=lambda pair: (-pair[1].score, pair[0]))[:limit]

    def closeness(self, ids: Collection[int]) -> dict[int, float]:
        """How near in meaning to the query these entries are, as standard scores, for those where it is known."""
        self._compare([entry for entry in ids if entry not in self._similarities])
        scores: dict[int, float] = {}
        for space in self.spaces:
            if (query := self._queries.get(space.multilingual)) and query.calibration:
                known = [
                    entry for entry in ids if space_of(entry) == space.id and entry in self._similarities
                ]
                cosines = [self._similarities[entry] for entry in known]
                scores.update(
                    zip(known, query.calibration.standard_scores(query.vector, cosines), strict=True)
                )
        return scores

    def around(self, entry: int) -> "Matcher":
        """A matcher, by meaning alone and within its space, whose query is an entry that has a vector."""
        (space,) = (each for each in self.spaces if each.id == space_of(entry))
        query, vector = (
            self._queries[space.multilingual],
            self.db.value("SELECT vector FROM vectors WHERE id = ?", (entry,)),
        )
        return Matcher(self.db, [space], "", {space.multilingual: query and query._replace(vector=vector)})

    def by_examples(self, precaution: Precaution, minimum: float) -> Iterator["Matcher"]:
        """If the query is this close to one of the precaution's requests, a matcher for each of its facts."""
        for flag, query in self._queries.items():
            calibration = query.calibration if query else None
            if (
                query
                and calibration
                and calibration.closeness_to_examples(query.vector, precaution.requests) >= minimum
            ):
                spaces = [space for space in self.spaces if space.multilingual == flag]
                for text in precaution.facts:
                    yield Matcher(
                        self.db, spaces, "", {flag: query._replace(vector=calibration.examples[text])}
                    )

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
        query = self._queries.get(space.multilingual)
        if query is None:
            return []
        # Beyond `embedded_through` may lie the vectors of an earlier embedder.
        first, last = space.entry(0), space.entry(space.embedded_through)
        ids: list[int] = []
        if only is not None:
            ids, first = only[(only > first) & (only <= last)].tolist(), last
        elif space.quantized_through and count * _RESCORED_PER_RESULT <= bits.MAX_NEAREST:
            ids = bits.nearest(self.db, space, query.vector, count * _RESCORED_PER_RESULT)
            first = space.entry(space.quantized_through)
        rows = self.db.all(
            f"""SELECT id, {_COSINE} AS cosine FROM vectors WHERE {_AMONG} UNION ALL
            SELECT id, {_COSINE} FROM vectors WHERE id > :first AND id <= :last ORDER BY cosine DESC LIMIT :count""",
            {"query": query.vector, "first": first, "last": last, "ids": dump(ids), "count": count},
        )
        self._similarities.update(rows)
        return [row[0] for row in rows]

    def _compare(self, ids: list[int]) -> None:
        for space in self.spaces:
            if query := self._queries.get(space.multilingual):
                current = [
                    entry for entry in ids if space.entry(0) < entry <= space.entry(space.embedded_through)
                ]
                sql = f"SELECT id, {_COSINE} FROM vectors WHERE {_AMONG}"
                self._similarities.update(self.db.all(sql, {"query": query.vector, "ids": dump(current)}))
