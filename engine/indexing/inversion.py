"""Turning documents' term counts into terms' postings."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.counts import CountRows, Ints, row_slices, run_bounds
from engine.storage.documents import CountedDocuments

_MAX_DOCUMENTS = 1 << 24
_SATURATED = 255


class Inversion:
    """The postings of some documents, which are given in ascending order of number.

    Each posting is one integer, `term << 32 | row << 8 | count`, so one sort in place inverts all.
    The few counts that do not fit are kept aside, in the same order.
    """

    def __init__(self, parts: Sequence[CountedDocuments]) -> None:
        self._numbers = np.concatenate([np.empty(0, np.int64), *(part.numbers for part in parts)])
        assert len(self._numbers) <= _MAX_DOCUMENTS
        cells = np.empty(sum(len(part.rows.keys) for part in parts), "<i8")
        halves = cells.view("<u4").reshape(-1, 2)
        self._postings, terms = halves[:, 0], halves[:, 1]
        large_cells: list[Ints] = [np.empty(0, np.int64)]
        large_counts: list[Ints] = [np.empty(0, np.int32)]
        start = row = 0
        for _, _, rows in parts:
            stop = start + len(rows.keys)
            low = np.repeat(np.arange(row, row + len(rows), dtype=np.uint32) << 8, rows.sizes)
            low |= np.minimum(rows.counts, _SATURATED).astype(np.uint32)
            self._postings[start:stop], terms[start:stop] = low, rows.keys
            large = (rows.counts >= _SATURATED).nonzero()[0]
            large_cells.append(cells[start + large])
            large_counts.append(rows.counts[large])
            start, row = stop, row + len(rows)
        cells.sort()
        self._large_counts = np.concatenate(large_counts)[np.concatenate(large_cells).argsort()]
        self._offsets = run_bounds(terms)
        self.terms: Ints = terms[self._offsets[:-1]].astype(np.int64)
        self.frequencies: Ints = self._offsets[1:] - self._offsets[:-1]

    def blocks(self) -> Iterator[tuple[Ints, CountRows]]:
        """Term ids, ascending, and for each the numbers of its documents with its counts."""
        restored = 0
        for first, last in row_slices(self._offsets):
            offsets = self._offsets[first : last + 1]
            postings = self._postings[offsets[0] : offsets[-1]]
            counts = (postings & _SATURATED).astype(np.int32)
            large = (counts == _SATURATED).nonzero()[0]
            counts[large] = self._large_counts[restored : restored + len(large)]
            restored += len(large)
            numbers = self._numbers.take(postings >> 8)
            yield self.terms[first:last], CountRows(offsets - offsets[0], numbers, counts)
