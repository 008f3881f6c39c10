"""What every top-k strategy shares: its contract, and the one rule for rounding, ties and cuts."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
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
    rankings = list(map(hits.__getitem__, map(slice, offsets, offsets[1:])))
    # Most rankings come in strictly falling order and need nothing more; find the others.
    floor = max(cut.min_score, 10.0**-SCORE_DECIMALS)
    doubtful = np.zeros(len(hits) + 1, np.bool_)
    np.greater_equal(rounded[1:], rounded[:-1], out=doubtful[1:-1])
    doubtful[offsets] = False
    doubtful[:-1] |= rounded < floor
    for query in {bisect_right(offsets, at) - 1 for at in doubtful.nonzero()[0].tolist()}:
        by_id = sorted(hit for hit in rankings[query] if hit[1] >= floor)
        rankings[query] = sorted(by_id, key=_score, reverse=True)
    return list(map(itemgetter(slice(cut.offset, cut.depth)), rankings))
