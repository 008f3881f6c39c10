"""Ragged rows of counts: the shape of both documents (terms) and postings (documents)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

# Long arrays are worked on in slices of this many entries, which keeps temporaries small.
SLICE_ENTRIES = 1 << 18
# So that at most 256 rows are sorted together, within the processor's nearest cache.
_LEAST_KEY_BITS = 24

# Freeing one large block makes glibc reuse blocks up to that size, rather than have the system map
# and zero fresh pages for each temporary array. The block is never touched, so it costs nothing.
np.empty(31 << 20, np.uint8)


@dataclass(frozen=True, slots=True)
class CountRows:
    """Row i is keys[offsets[i]:offsets[i + 1]], ascending, each with a count of 1 or more."""

    offsets: Ints
    keys: Ints
    counts: Ints

    @classmethod
    def tally(cls, keys: Ints, sizes: Ints) -> "CountRows":
        """Count the repeats in each row of `keys`, whose rows have these sizes. Keys fit int32."""
        # A cell is a key below the low bits of its row's number, as 32 bits sort twice as fast as
        # 64. Rows are sorted in groups within which those bits ascend.
        bits = max(int(keys.max(initial=0)).bit_length(), _LEAST_KEY_BITS)
        offsets = offsets_of(sizes)
        cells = np.repeat(np.arange(len(sizes), dtype=np.uint32) << bits, sizes)
        cells |= keys.astype(np.int32, copy=False).view(np.uint32)
        for start, stop in pairwise([*offsets[:: 1 << 32 - bits].tolist(), len(cells)]):
            cells[start:stop].sort()
        firsts = run_bounds(cells, breaks=offsets)
        cells = cells.take(firsts[:-1])
        cells &= (1 << bits) - 1
        counts = np.subtract(firsts[1:], firsts[:-1], dtype=np.int32, casting="unsafe")
        return cls(firsts.searchsorted(offsets), cells.view(np.int32), counts)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def sizes(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def take(self, rows: Ints) -> "CountRows":
        starts = self.offsets[rows]
        offsets = offsets_of(self.offsets[rows + 1] - starts)
        entries = ranges(starts, offsets)
        return CountRows(offsets, self.keys[entries], self.counts[entries])

    def row_sums(self, values: NDArray[Any]) -> Floats:
        """For one value an entry, each row's total."""
        sums = np.zeros(len(self))
        filled = self.sizes.nonzero()[0]
        sums[filled] = np.add.reduceat(values, self.offsets[filled], dtype=np.float64)
        return sums


class Growing:
    """An array to append to."""

    def __init__(self, dtype: type) -> None:
        self._room: Ints = np.empty(0, dtype)
        self.values = self._room

    def extend(self, more: Ints) -> None:
        start, stop = len(self.values), len(self.values) + len(more)
        self._room = with_capacity(self._room, start, stop)
        self._room[start:stop] = more
        self.values = self._room[:stop]


def with_capacity(array: Ints, used: int, needed: int) -> Ints:
    """The array, or a longer one that begins alike. Room that is never used takes no memory."""
    if needed <= len(array):
        return array
    longer = np.empty(2 * needed, array.dtype)
    longer[:used] = array[:used]
    return longer


def offsets_of(sizes: Ints | Sequence[int]) -> Ints:
    offsets = np.zeros(len(sizes) + 1, np.int64)
    offsets[1:] = sizes
    return offsets.cumsum(out=offsets)


def ranges(starts: Ints, offsets: Ints) -> Ints:
    """Rows with these offsets, each counting up from its start."""
    joined: Ints = np.repeat(starts - offsets[:-1], offsets[1:] - offsets[:-1])
    joined += np.arange(len(joined))
    return joined


def run_bounds(ordered: Ints, breaks: Ints | None = None) -> Ints:
    """The offsets of the runs of equal values. No run crosses a break."""
    boundary = np.ones(len(ordered) + 1, np.bool_)
    np.not_equal(ordered[1:], ordered[:-1], out=boundary[1:-1])
    if breaks is not None:
        boundary[breaks] = True
    return boundary.nonzero()[0]


def row_slices(offsets: Ints) -> Iterator[tuple[int, int]]:
    """Ranges of rows that hold about SLICE_ENTRIES entries each, and cover all rows."""
    cuts = offsets.searchsorted(np.arange(SLICE_ENTRIES, offsets[-1], SLICE_ENTRIES))
    return pairwise(sorted({0, *cuts.tolist(), len(offsets) - 1}))


def locate(ordered: Ints, wanted: Ints) -> tuple[Ints, Mask]:
    """The positions in `ordered` of the wanted values that it has, and which those are."""
    positions = ordered.searchsorted(wanted)
    found = positions < len(ordered)
    found[found] = ordered[positions[found]] == wanted[found]
    return positions[found], found


def sum_by_key(keys: Ints, values: NDArray[Any]) -> tuple[Ints, Floats]:
    """The distinct keys, ascending, and the total of each one's values."""
    order = keys.argsort(kind="stable")
    keys = keys[order]
    starts = run_bounds(keys)[:-1]
    return keys[starts], np.add.reduceat(values[order], starts, dtype=np.float64)
