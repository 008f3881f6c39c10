"""The TF-IDF and BM25 formulas, and how far a norm computed from old frequencies can be off.

Every idf has the form base(N) - discount(df). Norms are kept under reference frequencies that lag
the live ones by a bounded amount; see "Exact scores after any write" in docs/architecture.md.
"""

import math
from dataclasses import dataclass

import numpy as np

from engine.counts import CountRows, Floats, Ints, Mask
from engine.settings import Idf, Tf

# How far a term's discount may move from its reference before its documents' norms are patched.
# Smaller means more patches for a write; larger means more documents to rescore for a query.
TOLERANCE = 0.05

# Covers float32 storage and arithmetic in everything that only nominates candidates.
_ROUNDING = 1e-4

# Robertson's values, which are also Lucene's and FTS5's.
BM25_K1 = 1.2
BM25_B = 0.75


@dataclass(frozen=True, slots=True)
class Weighting:
    tf_kind: Tf
    idf_kind: Idf

    def tf(self, counts: Ints) -> Floats:
        """`relative` is `raw` here: dividing a whole vector by its length changes no cosine."""
        if self.tf_kind == "binary":
            return np.ones(len(counts))
        weights = counts.astype(np.float64)
        if self.tf_kind == "log":
            np.log(weights, out=weights)
            weights += 1
        return weights

    def idf(self, documents: int, frequencies: Ints) -> Floats:
        return self.base(documents) - self.discount(frequencies)

    def query_weights(self, amounts: Floats, idf: Floats) -> Floats:
        """What to multiply a document's tf by, so that the sum over its norm is the cosine."""
        vector = amounts * idf
        weights: Floats = vector * idf / (np.sqrt(np.square(vector).sum()) or 1)
        return weights

    def base(self, documents: int) -> float:
        if self.idf_kind == "none":
            return 1.0
        # The same logarithm as in discount(), so that an idf which should be zero is exactly zero.
        if self.idf_kind == "smooth":
            return float(_log(np.array([documents + 1]))[0]) + 1
        return float(_log(np.array([documents]))[0])

    def discount(self, frequencies: Ints) -> Floats:
        if self.idf_kind == "none":
            return np.zeros(len(frequencies))
        return _log(frequencies if self.idf_kind == "plain" else frequencies + 1)

    def squared_norms(self, rows: CountRows, idf: Floats) -> tuple[Floats, Floats]:
        """Each row's squared norm with and without idf, given the idf of each entry."""
        squares = np.square(self.tf(rows.counts))
        return rows.row_sums(squares * np.square(idf)), rows.row_sums(squares)

    def drifted(self, frequencies: Ints, references: Ints) -> Mask:
        """The terms whose reference frequency must be reset."""
        drift = np.abs(self.discount(frequencies) - self.discount(references))
        return (drift > TOLERANCE) & (frequencies > 0)

    def slack(self, documents: int, reference_documents: int) -> float:
        """The most that any idf can differ from its reference after writes, in steps of 0.01."""
        if self.idf_kind == "none":
            return 0.0
        moved = abs(self.base(documents) - self.base(reference_documents))
        return TOLERANCE + math.ceil(moved * 100) / 100


def bm25_idf(documents: int, frequencies: Ints) -> Floats:
    """Above zero even for a term that every document has."""
    idf: Floats = np.log1p((documents - frequencies + 0.5) / (frequencies + 0.5))
    return idf


def bm25_saturations(lengths: Ints | Floats, average_length: float) -> Floats:
    """For each document, the count at which a term earns half of its weight."""
    saturations: Floats = lengths * (BM25_K1 * BM25_B / (average_length or 1))
    return saturations + BM25_K1 * (1 - BM25_B)


def bm25_tf(counts: Ints, saturations: Floats) -> Floats:
    """Between 0 and 1."""
    return counts / (counts + saturations)


def norm_bounds(squares: Floats, tf_squares: Floats, slack: float) -> tuple[Floats, Floats]:
    """The least and the most that live norms can be, by the triangle inequality. Both exceed 0."""
    # In place, because a one-shot search bounds most of a collection.
    norms = np.maximum(squares, 0)  # a patched square can come out slightly negative
    np.sqrt(norms, out=norms)
    error = np.sqrt(tf_squares)
    error *= slack + _ROUNDING
    least, most = norms * (1 - _ROUNDING), np.multiply(norms, 1 + _ROUNDING, out=norms)
    least -= error
    most += error
    # A norm that may be zero bounds no score: the tiny floor has its document always rescored.
    return np.maximum(least, 1e-20, out=least), np.maximum(most, 1e-20, out=most)


def _log(values: Ints) -> Floats:
    logs: Floats = np.log(np.maximum(values, 1), dtype=np.float64)
    return logs
