"""What every top-k strategy shares: its contract, and the one rule for rounding, ties and cuts."""

from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from numbers import Integral, Real
from operator import itemgetter
from typing import NamedTuple, Protocol

import numpy as np

from engine.collection import Rules
from engine.counts import Floats, Ints, Mask
from engine.errors import InputError
from engine.results import Hit
from engine.search.options import Scoring
from engine.storage.state import State
from engine.storage.terms import Terms

# Scores that are equal on paper differ in their last bits; rounding makes them tie.
SCORE_DECIMALS = 9
# A strategy hands over every document within this distance of the last one that it must find.
TIE_MARGIN = 2 * 10.0**-SCORE_DECIMALS

LEAST_SCORE = 10.0**-SCORE_DECIMALS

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


class Selection:
    """The slots that may be hits."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self.uses = 0

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def bits(self) -> Ints:
        packed = np.packbits(self.mask, bitorder="little")
        return np.concatenate([packed, np.zeros(-len(packed) % 4, np.uint8)]).view("<u4")


Selections = dict[Hashable, Selection]


class Vector(NamedTuple):
    """A weighed query. A score is the sum of each weight times the document's share of its term."""

    scoring: Scoring
    terms: Terms
    idf: Floats
    weights: Floats


class Candidates(NamedTuple):
    slots: Ints
    ids: Sequence[str]
    scores: Floats


#: Given a depth, at least the documents whose exact score is within TIE_MARGIN of that many best.
Top = Callable[[int], Candidates]


class TextRanker(Protocol):
    """Plain text by cosine, with no operator or option: the short way. Parts count as documents."""

    @property
    def is_split(self) -> bool: ...

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]: ...

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        """Raises DocumentNotFoundError."""


class Ranker(TextRanker, Protocol):
    """A top-k strategy over one snapshot. All strategies return the same hits.

    Each numbers the documents densely, as slots, in the order of their stored numbers.
    """

    #: Whether the collection is in memory, and the Searcher's lock is held.
    is_resident: bool

    @property
    def rules(self) -> Rules: ...

    @property
    def state(self) -> State: ...

    @property
    def numbers(self) -> Ints:
        """By slot. Some may be of removed documents."""

    @property
    def live(self) -> Mask: ...

    @property
    def selections(self) -> Selections:
        """For callers to keep their selections in, as long as those hold."""

    def known(self, names: Sequence[str]) -> Terms:
        """Those of these distinct terms that some document has, in order of id."""

    def holding(self, term_ids: Ints) -> Mask:
        """The slots that have any of these terms."""

    def holding_all(self, term_ids: Ints) -> Mask:
        """By slot, those that have every one of the terms."""

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top: ...


def final_scores(scores: Floats, scoring: Scoring = "cosine") -> Floats:
    rounded = scores.round(SCORE_DECIMALS)
    return np.minimum(rounded, 1.0) if scoring == "cosine" else rounded


def best_hits(offsets: list[int], ids: Sequence[str], scores: Floats, cut: Cut) -> list[list[Hit]]:
    """Each query's hits, from its candidates and their exact scores."""
    rounded = final_scores(scores)
    # Three times as quick as Hit(...), which on a small collection costs more than the search.
    hits = list(map(tuple.__new__, repeat(Hit), zip(ids, rounded.tolist(), strict=True)))
    rankings = list(map(hits.__getitem__, map(slice, offsets, offsets[1:])))
    floor = max(cut.min_score, LEAST_SCORE)
    # Sorting one ranking takes less time than finding out whether it needs it.
    for query in _unsettled(offsets, rounded, floor) if len(rankings) != 1 else [0]:
        by_id = sorted([hit for hit in rankings[query] if hit[1] >= floor])
        rankings[query] = sorted(by_id, key=_score, reverse=True)
    return list(map(itemgetter(slice(cut.offset, cut.depth)), rankings))


def _unsettled(offsets: list[int], scores: Floats, floor: float) -> set[int]:
    """The few rankings that are not in strictly falling order, or that reach below the floor."""
    doubtful = np.zeros(len(scores) + 1, np.bool_)
    np.greater_equal(scores[1:], scores[:-1], out=doubtful[1:-1])
    doubtful[offsets] = False
    doubtful[:-1] |= scores < floor
    return {bisect_right(offsets, at) - 1 for at in doubtful.nonzero()[0].tolist()}
