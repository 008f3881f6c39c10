"""A vector as one signed byte a dimension. Only its direction matters, so no scale is kept.

Sums of products of bytes are exact in float32 up to 1,040 dimensions. So equal texts tie exactly,
whatever order the processor adds in.
"""

import numpy as np
from numpy.typing import NDArray

from engine.counts import Floats

Codes = NDArray[np.int8]

# Converted to floats this many rows at a time, which stay in the processor's cache.
_ROWS_AT_ONCE = 256


def quantized(vector: Floats) -> Codes:
    scale = 127 / float(np.abs(vector).max() or 1)
    return np.array(np.rint(vector * scale), np.int8)


def lengths(rows: Codes) -> Floats:
    """1 for a row of zeros, whose cosine with anything is then 0."""
    found: Floats = np.sqrt(np.maximum(np.einsum("ij,ij->i", rows, rows, dtype=np.int32), 1))
    return found


def centre(rows: Codes) -> Codes:
    return quantized((rows / lengths(rows)[:, None]).sum(axis=0))


def cosines(rows: Codes, row_lengths: Floats, query: Codes) -> Floats:
    products, factors = np.empty(len(rows), np.float32), query.astype(np.float32)
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        some = slice(start, start + _ROWS_AT_ONCE)
        np.dot(rows[some].astype(np.float32), factors, out=products[some])
    return products / (row_lengths * lengths(query[None]))
