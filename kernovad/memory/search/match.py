"""How well one entry matches a query: words and meaning, in equal parts."""

from collections.abc import Sequence
from typing import NamedTuple

# An entry that has no vector is taken to be this similar if it has all of the query's words.
_LIKELY_SIMILARITY = 0.6
# A neighbour's meaning counts half as much as its words: neighbours resemble each other anyway.
_NEIGHBOUR_MEANING_SHARE = 0.5


class Match(NamedTuple):
    terms: dict[str, float]
    """The query's terms that it has, each with its share of the query's weight."""
    similarity: float | None

    @property
    def meaning(self) -> float:
        return sum(self.terms.values()) * _LIKELY_SIMILARITY if self.similarity is None else self.similarity

    @property
    def score(self) -> float:
        return (sum(self.terms.values()) + self.meaning) / 2

    def is_similar(self, minimum: float | None) -> bool:
        """What has no vector to compare passes by its words."""
        if minimum is None:
            return True
        return bool(self.terms) if self.similarity is None else self.similarity >= minimum

    def score_in_context(self, neighbours: Sequence[tuple["Match", float]]) -> float:
        """Its score, with partial credit for the terms and the meaning that only the turns around it have."""
        terms, meaning = dict(self.terms), self.meaning
        for neighbour, share in neighbours:
            for term, weight in neighbour.terms.items():
                terms[term] = max(terms.get(term, 0), weight * share)
            meaning += max(neighbour.meaning - self.meaning, 0) * share * _NEIGHBOUR_MEANING_SHARE
        return Match(terms, meaning).score
