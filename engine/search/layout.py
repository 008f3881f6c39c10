"""The arrays that the compiled top-k reads, and the box that carries them into it.

Documents are slots, numbered densely. A posting holds an impact, ceil(tf / scale * 65535), with
a scale fixed for its document, so that a sum of weighted impacts bounds a dot product from above.
A common term is a dense column of impacts, with the maximum of each group of slots; any other is
a list.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numba.experimental import structref

from engine.compiling import kernel

GROUP = 32
# The sums of one window of slots stay in the first-level cache.
WINDOW = 8192
LANES = 64
MAX_IMPACT = 65535
# Up to this many terms are found in documents by binary search, in so many documents at once.
SEARCHED_TERMS, SEARCHED_ROWS = 24, 16
_LINE_BYTES = 64

# The columns of `lists`, which has a row for each term.
START, SIZE, CAPACITY, COLUMN = range(4)
# Among the term ids of queries.
UNKNOWN, END_OF_QUERY = -1, -2


class Documents(NamedTuple):
    """What exact scores are made from."""

    offsets: Any
    terms: Any
    counts: Any
    numbers: Any
    norms: Any  # live ones, or 0 until the kernel has needed them
    frequencies: Any
    discounts: Any
    base: float
    tf: Any  # by count


class Postings(NamedTuple):
    """What scores are bounded with."""

    slots: int
    lists: Any
    list_slots: Any
    list_impacts: Any
    columns: Any
    column_maxima: Any
    #: These turn a slot's sum of impacts into the most and the least that its score can be.
    #: They are 0 for a removed document.
    most: Any
    least: Any
    group_most: Any
    #: Unless empty, scores are BM25 and not cosines.
    saturations: Any
    #: Unless empty, all but `saturations` is of just these slots, numbered afresh.
    members: Any


class Phrase(NamedTuple):
    """The words of `lead` in order, then one of the sorted `endings`.

    Document number n has the rows 2n, its title, and 2n + 1, its text, in `words`.
    """

    offsets: Any = np.empty(0, np.int64)
    words: Any = np.empty(0, np.int32)
    lead: Any = np.empty(0, np.int32)
    endings: Any = np.empty(0, np.int32)


class Scope(NamedTuple):
    """What a plan adds to its query. An empty array adds nothing."""

    weights: Any = np.empty(0)  # one for each term; all are distinct and known
    allowed: Any = np.empty(0, np.uint32)  # a bit for each slot
    listed: Any = np.empty(0, np.uint32)  # the allowed slots, ascending, where they are few


class Query(NamedTuple):
    """Room for the query at hand: its distinct terms, then those that are lists or columns."""

    places: Any  # by term: 1 more than its place here, else 0
    terms: Any
    counts: Any
    weights: Any
    cursors: Any
    stops: Any
    list_weights: Any
    columns: Any
    column_weights: Any

    @classmethod
    def with_room(cls, terms: int) -> "Query":
        return cls(
            places=np.zeros(terms, np.int32),
            terms=np.empty(terms, np.int32),
            counts=np.empty(terms, np.int64),
            weights=np.empty(terms),
            cursors=np.empty(terms, np.int64),
            stops=np.empty(terms, np.int64),
            list_weights=np.empty(terms, np.float32),
            columns=np.empty(terms, np.int64),
            column_weights=np.empty(terms, np.float32),
        )


class Tally(NamedTuple):
    """Room for the documents' side."""

    sums: Any  # by slot of a window; all 0 between windows
    marks: Any  # by group of a window: 1 or more if it has to be looked at; all 0 between windows
    needed: Any  # the sum from which the columns not yet added could reach the threshold
    hopeful: Any  # the groups that have such a sum
    lanes: Any
    entries: Any  # by document and term, for binary searches
    spans: Any
    heap: Any  # of the best lower bounds
    nominees: Any
    bounds: Any
    scores: Any

    @classmethod
    def with_room(cls, slots: int) -> "Tally":
        return cls(
            sums=aligned_zeros(WINDOW, np.float32),
            marks=np.zeros(WINDOW // GROUP, np.float32),
            needed=np.empty(WINDOW // GROUP, np.float32),
            hopeful=np.empty(WINDOW // GROUP, np.int64),
            lanes=aligned_zeros(LANES, np.float32),
            entries=np.empty((SEARCHED_ROWS, SEARCHED_TERMS), np.int64),
            spans=np.empty(SEARCHED_ROWS, np.int64),
            heap=np.empty(slots + 1, np.float32),
            nominees=np.empty(slots, np.int64),
            bounds=np.empty(slots, np.float32),
            scores=np.empty(slots),
        )


def aligned_zeros(size: int, kind: type) -> Any:
    """Starts on a cache line, so that a group of impacts is exactly one."""
    spare: Any = np.zeros(size + _LINE_BYTES, kind)
    return spare[-spare.ctypes.data % _LINE_BYTES // spare.itemsize :][:size]


@structref.register
class _BoxType(types.StructRef):
    pass


class Box(structref.StructRefProxy):
    """Arrays in numba's own form. Converting them for each call would outlast a small search."""


structref.define_proxy(Box, _BoxType, ["content"])  # type: ignore[no-untyped-call]


def boxed(*parts: tuple[Any, ...]) -> Box:
    """From Documents, Postings, Scope, Phrase, Query and Tally."""
    return _boxed(*map(tuple, parts))  # numba is slow to tell the type of a named tuple


@kernel
def _boxed(documents: Any, postings: Any, scope: Any, phrase: Any, query: Any, tally: Any) -> Box:
    held = Documents(*documents), Postings(*postings), Scope(*scope), Phrase(*phrase)
    return Box((*held, Query(*query), Tally(*tally)))  # type: ignore[no-untyped-call]
