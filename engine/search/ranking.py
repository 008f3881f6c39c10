"""What every top-k strategy shares: its contract, and the one rule for rounding, ties and cuts."""

from collections.abc import Callable, Iterable, Sequence
from itertools import repeat
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np

from engine.collection import Rules
from engine.counts import Floats, Ints, Mask
from engine.errors import InputError
from engine.results import Hit
from engine.search.options import Scoring
from engine.search.selection import Selection, Selections
from engine.storage.state import State
from engine.storage.terms import Terms
from engine.storage.transaction import Transaction

if TYPE_CHECKING:
    from engine.search.word_order import WordOrder

# Scores that are equal on paper differ in their last bits; rounding makes them tie.
SCORE_DECIMALS = 9
# A strategy hands over every document within this distance of the last one that it must find.
TIE_MARGIN = 2 * 10.0**-SCORE_DECIMALS
LEAST_SCORE = 10.0**-SCORE_DECIMALS
MOST_COSINE = 1.0

_SCALE = 10.0**SCORE_DECIMALS
# The built-in types come first, because the abstract ones are slow to test.
_WHOLE, _REAL = (int, Integral), (float, Real)


class NeedsTransaction(Exception):
    """Memory alone cannot answer. The Searcher runs the work again, in a snapshot."""


class Cut:
    """Which part of a ranking is wanted."""

    __slots__ = ("depth", "k", "min_score", "offset")

    def __init__(self, k: int = 10, offset: int = 0, min_score: float = 0.0) -> None:
        for name, value in (("k", k), ("offset", offset)):
            if not isinstance(value, _WHOLE) or value < 0:
                raise InputError(f"{name} must be a whole number, 0 or more, not {value!r}")
        if not isinstance(min_score, _REAL) or min_score != min_score:
            raise InputError(f"min_score must be a number, not {min_score!r}")
        self.k, self.offset, self.min_score = int(k), int(offset), float(min_score)
        self.depth = self.offset + self.k if k else 0


class Vector(NamedTuple):
    """A weighed query. A score is the sum of each weight times the document's share of its term."""

    scoring: Scoring
    terms: Terms
    idf: Floats
    weights: Floats

    @property
    def most(self) -> float:
        return MOST_COSINE if self.scoring == "cosine" else np.inf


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

    def holding_all(self, term_ids: Ints) -> Selection:
        """The slots that have every one of these terms, if there are any."""

    def word_order(self, transaction: Transaction | None) -> "WordOrder | None":
        """Call it once for each query with phrases. None means that texts have to be verified."""

    def note_verified(self, words: int) -> None:
        """So many words of stored text had to be read for want of word order."""

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top: ...


def final_scores(scores: Any, most: float) -> Any:
    """For an array, or in the kernel for one score."""
    return np.minimum(np.rint(scores * _SCALE) / _SCALE, most)


def hits_of(ids: Iterable[str], scores: Iterable[float]) -> list[Hit]:
    # Three times as quick as Hit(...), which on a small collection costs more than the search.
    return list(map(tuple.__new__, repeat(Hit), zip(ids, scores, strict=True)))
