"""Three exact ways to find the pairs of rows that score well, and the choice among them.

A join is a pure, picklable function from a block of query rows to their pairs.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_matrix, csr_matrix

from engine.counts import Floats, Ints, Mask, offsets_of, row_slices, run_bounds
from engine.search.ranking import SCORE_DECIMALS, TIE_MARGIN
from engine.similarity.vectors import Matrix

# A block stops early once it has this many pairs, which bounds memory at any threshold.
PAIRS_A_BLOCK = 1 << 19
# scipy does this many multiplications in about the time that it takes to load numba.
SMALL_JOB = 100_000_000
SMALL_PREFIX_JOB = 40_000_000
# A term in more than one of this many targets is quicker to add as a dense column.
DENSE_SHARE = 16
# What a cell of a dense product costs scipy, in multiplications.
_CELL_COST = 6
# Covers the rounding of a running sum of squares over many rows.
_SQUARE_SLACK = 1e-8
# Covers the rounding of a float32 bound.
_BOUND_SLACK = 1e-5
_OUTLINE_BUCKETS = 32

_Triple = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]


@dataclass(frozen=True, slots=True)
class Wanted:
    """For each query, the k best targets with threshold <= score < ceiling. Zero is no score."""

    k: int
    threshold: float = 0.0
    ceiling: float = math.inf
    #: The queries are the targets, and each meets only the rows after its own.
    later_only: bool = False
    #: The targets to pass over. Not with `later_only`.
    excluded: Mask | None = None

    @property
    def floor(self) -> float:
        return max(float(self.threshold), 1 / 10**SCORE_DECIMALS)


class Pairs(NamedTuple):
    queries: Ints
    targets: Ints
    scores: Floats

    def take(self, which: Ints | Mask | slice) -> "Pairs":
        return Pairs(self.queries[which], self.targets[which], self.scores[which])

    def ranked(self) -> "Pairs":
        """By query, then by falling score, then by target."""
        return self.take(np.lexsort((self.targets, -self.scores, self.queries)))

    def places(self) -> Ints:
        """Each pair's position among its query's, from 0."""
        bounds = run_bounds(self.queries)
        return np.arange(len(self.queries)) - np.repeat(bounds[:-1], np.diff(bounds))

    def first(self, k: int) -> "Pairs":
        """The first k of each query's, which must be ranked."""
        return self.take(self.places() < k)


class Join(Protocol):
    def __call__(self, rows: Ints, wanted: Wanted) -> tuple[int, Pairs]:
        """How many of these ascending rows it did, at least one, and their pairs, ranked."""


def choose_join(queries: Matrix, targets: Matrix, wanted: Wanted) -> Join:
    """The one that should be quickest, by counting the multiplications that each would do."""
    height, width = targets.shape
    frequencies = np.bincount(targets.indices, minlength=width).astype(np.float64)
    asked = frequencies if queries is targets else np.bincount(queries.indices, minlength=width)
    cells = queries.shape[0] * height
    if (asked * frequencies).sum() + _CELL_COST * cells <= SMALL_JOB:
        return Product(queries, targets)
    if wanted.later_only:
        prefixes = Prefixes(targets, frequencies, wanted.floor)
        sweeping = (asked * np.minimum(frequencies, height / DENSE_SHARE)).sum()
        if prefixes.is_small or prefixes.cost() < sweeping + cells / DENSE_SHARE:
            return prefixes
    return Sweep(queries, targets)


class Product:
    """The plain sparse product, which needs no compiler."""

    def __init__(self, queries: Matrix, targets: Matrix) -> None:
        self._queries, self._by_term = queries, targets.T.tocsr()

    def __call__(self, rows: Ints, wanted: Wanted) -> tuple[int, Pairs]:
        height = self._by_term.shape[1]
        rows = rows[: PAIRS_A_BLOCK // max(height, 1) + 1]
        scores = _rounded((self._queries[rows] @ self._by_term).toarray())
        scores[scores >= wanted.ceiling] = 0
        if wanted.later_only:
            scores[np.arange(height) <= rows[:, None]] = 0
        if wanted.excluded is not None:
            scores[:, wanted.excluded] = 0
        floors = np.full((len(rows), 1), wanted.floor)
        if wanted.k < height:
            floors = np.maximum(floors, np.partition(scores, -wanted.k)[:, [-wanted.k]])
        queries, targets = (scores >= floors).nonzero()
        pairs = Pairs(rows[queries], targets, scores[queries, targets])
        return len(rows), pairs.ranked().first(wanted.k)


class Prefixes:
    """Prefix filtering, after Bayardo's AllPairs and Anastasiu and Karypis's L2AP.

    With its terms in order of rarity, a row's prefix ends where the norm of the rest falls below
    the threshold. Two rows whose prefixes share no term cannot reach it.
    """

    def __init__(self, vectors: Matrix, frequencies: Floats, floor: float) -> None:
        self._vectors = vectors
        ranks = np.empty(len(frequencies), vectors.indices.dtype)
        ranks[frequencies.argsort()] = np.arange(len(ranks))
        # A term that only one row has joins nothing.
        first_shared = int(np.count_nonzero(frequencies < 2))
        slices = [
            _prefixes(vectors[start:stop], ranks, first_shared, floor)
            for start, stop in row_slices(vectors.indptr)
        ]
        sizes, terms, bounds = map(np.concatenate, zip(*slices, strict=True))
        self._by_row = csr_matrix((bounds, terms, offsets_of(sizes)), shape=vectors.shape)
        self._by_term = self._by_row.tocsc()
        self._meetings = float(np.square(np.diff(self._by_term.indptr), dtype=np.float64).sum())
        self._row_size = vectors.nnz / vectors.shape[0]
        #: Whether scipy would be done before numba had loaded.
        self.is_small = self._meetings * (3 + self._row_size / 4) <= SMALL_PREFIX_JOB
        self._outlines = _outlines(vectors) if self.is_small else None

    def cost(self) -> float:
        """In a sweep's multiplications, as measured. Some meetings go on to read a whole row."""
        return self._meetings * (26 + self._row_size / 10)

    def __call__(self, rows: Ints, wanted: Wanted) -> tuple[int, Pairs]:
        if self._outlines is not None:
            return self._without_compiler(rows, wanted.floor, self._outlines)
        from engine.similarity.kernels import join_prefixes

        matrices = _triple(self._vectors), _triple(self._by_row), _triple(self._by_term)
        done, pairs = _run(join_prefixes, self._vectors.shape[0], rows, *matrices, wanted.floor)
        return done, pairs.ranked()

    def _without_compiler(self, rows: Ints, floor: float, outlines: Floats) -> tuple[int, Pairs]:
        """The product's real part sums the bounds at all shared terms, so it is a bound too."""
        bounds = (self._by_row[rows].conj() @ self._by_term.T).tocoo()
        queries = rows[bounds.row]
        likely = (bounds.col > queries) & (bounds.data.real >= floor - _BOUND_SLACK)
        queries, targets = queries[likely], bounds.col[likely]
        closer = np.einsum("ij,ij->i", outlines.take(queries, 0), outlines.take(targets, 0))
        likely = closer >= floor - _BOUND_SLACK
        queries, targets = queries[likely], targets[likely]
        offsets = self._vectors.indptr
        entries = (offsets[queries + 1] - offsets[queries]).cumsum()
        if len(entries) and entries[-1] > 4 * PAIRS_A_BLOCK:
            rows = rows[rows <= queries[entries.searchsorted(4 * PAIRS_A_BLOCK)]]
            queries, targets = queries[queries <= rows[-1]], targets[queries <= rows[-1]]
        products = self._vectors[queries].multiply(self._vectors[targets])
        scores = _rounded(np.asarray(products.sum(axis=1)).ravel())
        return len(rows), Pairs(queries, targets, scores).take(scores >= floor).ranked()


class Sweep:
    """Every query against every target: common terms as dense columns, the others as lists."""

    def __init__(self, queries: Matrix, targets: Matrix) -> None:
        from engine.similarity.kernels import GROUP, LEVELS

        self._queries, self._targets = queries, targets
        height, width = targets.shape
        by_term = targets.tocsc()
        common = (np.diff(by_term.indptr) > height / DENSE_SHARE).nonzero()[0]
        slots = np.full(width, -1, np.int32)
        slots[common] = np.arange(len(common))
        columns = np.zeros((len(common), -(-height // GROUP) * GROUP), np.uint16)
        for column, term in zip(columns, common.tolist(), strict=True):
            entries = slice(by_term.indptr[term], by_term.indptr[term + 1])
            levels = np.ceil(by_term.data[entries] * LEVELS)
            column[by_term.indices[entries]] = np.minimum(levels, LEVELS)
        lists = by_term.indptr, by_term.indices, by_term.data.astype(np.float32)
        self._by_term = lists, slots, columns

    def __call__(self, rows: Ints, wanted: Wanted) -> tuple[int, Pairs]:
        from engine.similarity.kernels import sweep

        k = min(int(wanted.k), self._targets.shape[0])
        matrices = _triple(self._queries), _triple(self._targets), self._by_term
        excluded = np.empty(0, np.bool_) if wanted.excluded is None else wanted.excluded
        cut = k, wanted.floor, float(wanted.ceiling), wanted.later_only, excluded
        return _run(sweep, k, rows, *matrices, *cut)


def _prefixes(rows: Matrix, ranks: Ints, first_shared: int, floor: float) -> _Triple:
    """The size of each row's prefix, and the entries' ranks and bounds; see join_prefixes."""
    rows = csr_matrix((rows.data, ranks.take(rows.indices), rows.indptr), shape=rows.shape)
    rows.sort_indices()
    before = np.zeros(rows.nnz + 1)
    np.square(rows.data).cumsum(out=before[1:])
    rest = np.repeat(before[rows.indptr[1:]] + _SQUARE_SLACK, np.diff(rows.indptr)) - before[:-1]
    kept = ((rest >= (floor - TIE_MARGIN) ** 2) & (rows.indices >= first_shared)).nonzero()[0]
    bounds = np.empty(len(kept), np.complex64)
    bounds.real = weights = rows.data[kept]
    bounds.imag = np.sqrt(rest[kept] - np.square(weights))
    return np.diff(kept.searchsorted(rows.indptr)), rows.indices[kept], bounds


def _outlines(rows: Matrix) -> Floats:
    """Each row's norm within a few buckets of terms. Their dot product bounds a cosine."""
    entries = np.square(rows.data), rows.indices % _OUTLINE_BUCKETS, rows.indptr
    outlines: Floats = csr_matrix(entries, shape=(rows.shape[0], _OUTLINE_BUCKETS)).toarray()
    return np.sqrt(outlines, dtype=np.float32)


def _rounded(scores: Floats) -> Floats:
    return np.minimum(scores.round(SCORE_DECIMALS), 1.0)


def _triple(matrix: "csr_matrix[Any] | csc_matrix[Any]") -> _Triple:
    return matrix.indptr, matrix.indices, matrix.data


def _run(
    kernel: Callable[..., tuple[int, int]], most_a_query: int, rows: Ints, *arguments: object
) -> tuple[int, Pairs]:
    room = min(PAIRS_A_BLOCK + most_a_query, len(rows) * most_a_query)
    queries, targets, scores = np.empty(room, np.int32), np.empty(room, np.int32), np.empty(room)
    done, count = kernel(rows, *arguments, PAIRS_A_BLOCK, (queries, targets, scores))
    return done, Pairs(queries[:count], targets[:count], scores[:count])
