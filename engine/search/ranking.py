"""What every top-k strategy shares: its contract, and the one rule for rounding, ties and cuts."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise, repeat
from numbers import Integral, Real
from operator import itemgetter
from typing import Protocol

import numpy as np

from engine.counts import Floats
from engine.errors import InputError
from engine.results import Hit

# Scores that are equal on paper differ in their last bits; rounding makes them tie.
SCORE_DECIMALS = 9
# A strategy hands over every document within this distance of the last one that it must find.
TIE_MARGIN = 2 * 10.0**-SCORE_DECIMALS

_score = itemgetter(1)


@dataclass(frozen=True, slots=True)
class Cut:
    """Which part of a ranking is wanted."""

    k: int = 10
    offset: int = 0
    min_score: float = 0.0

    def __post_init__(self) -> None:
        for name, value in (("k", self.k), ("offset", self.offset)):
            if not isinstance(value, int | Integral) or value < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
        if not isinstance(self.min_score, float | Real) or self.min_score != self.min_score:
            raise InputError(f"min_score must be a number, not {self.min_score!r}")

    @property
    def depth(self) -> int:
        return int(self.offset + self.k) if self.k else 0


class Ranker(Protocol):
    """A top-k strategy over one snapshot. All strategies return the same hits."""

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]: ...

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        """Raises DocumentNotFoundError."""


def best_hits(offsets: list[int], ids: Sequence[str], scores: Floats, cut: Cut) -> list[list[Hit]]:
    """Each query's hits, from its candidates and their exact scores."""
    rounded = np.minimum(scores.round(SCORE_DECIMALS), 1.0)
    # Three times as quick as Hit(...), which on a small collection costs more than the search.
    hits = list(map(tuple.__new__, repeat(Hit), zip(ids, rounded.tolist(), strict=True)))
    floor = max(cut.min_score, 10.0**-SCORE_DECIMALS)
    first, depth = cut.offset, cut.depth
    # Where a strategy has put scores in strictly falling order, there is nothing left to sort.
    unsorted = (rounded[1:] >= rounded[:-1]).tolist()
    rankings = []
    for start, stop in pairwise(offsets):
        ranking = hits[start:stop]
        if True in unsorted[start : max(start, stop - 1)]:
            ranking.sort()
            ranking.sort(key=_score, reverse=True)
        if ranking and ranking[-1][1] < floor:
            ranking = [hit for hit in ranking if hit[1] >= floor]
        rankings.append(ranking[first:depth])
    return rankings
