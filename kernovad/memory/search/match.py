"""How well one entry matches a query: words and meaning, in equal parts."""

from collections.abc import Sequence
from typing import NamedTuple

# An entry that has no vector is taken to be this similar if it has all of the query's words.
_LIKELY_SIMILARITY = 0.6
# Meaning is lent at half the rate of words: neighbours resemble each other anyway.
_MEANING_LENT = 0.5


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

    def is_similar(self, least: float | None) -> bool:
        """What has no vector to compare passes by its words."""
        if least is None:
            return True
        return bool(self.terms) if self.similarity is None else self.similarity >= least

    def helped_by(self, lenders: Sequence[tuple["Match", float]]) -> float:
        """Its score if it may borrow, at a share of their worth, what its neighbours have and it lacks."""
        terms, meaning = dict(self.terms), self.meaning
        for lender, share in lenders:
            for term, weight in lender.terms.items():
                terms[term] = max(terms.get(term, 0), weight * share)
            meaning += max(lender.meaning - self.meaning, 0) * share * _MEANING_LENT
        return Match(terms, meaning).score
