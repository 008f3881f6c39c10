"""Turning documents' term counts into terms' postings."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.counts import CountRows, Ints, row_slices, run_bounds
from engine.storage.documents import CountedDocuments


class Inversion:
    """The postings of some documents, which are given in ascending order of number."""

    def __init__(self, parts: Sequence[CountedDocuments]) -> None:
        self.size = sum(len(part.rows.keys) for part in parts)
        self._first = int(parts[0].numbers[0]) if parts and len(parts[0].numbers) else 0
        # Sorting `term << 32 | entry` orders entries by term, then by document.
        self._cells = np.empty(self.size, np.int64)
        # Side by side, so that one random access fetches both.
        self._entries = np.empty((self.size, 2), np.uint32)
        start = 0
        for numbers, _, rows in parts:
            stop = start + len(rows.keys)
            self._cells[start:stop] = rows.keys.astype(np.int64) << 32 | np.arange(start, stop)
            self._entries[start:stop, 0] = np.repeat(numbers - self._first, rows.sizes)
            self._entries[start:stop, 1] = rows.counts
            start = stop
        self._cells.sort()
        halves = self._cells.view(np.int32).reshape(-1, 2)
        terms, self._order = (halves[:, 1], halves[:, 0]) if np.little_endian else halves.T
        self._offsets = run_bounds(terms)
        self.terms: Ints = terms[self._offsets[:-1]].astype(np.int64)
        self.frequencies: Ints = self._offsets[1:] - self._offsets[:-1]

    def blocks(self) -> Iterator[tuple[Ints, CountRows]]:
        """Term ids, ascending, and for each the numbers of its documents with its counts."""
        for first, last in row_slices(self._offsets):
            offsets = self._offsets[first : last + 1]
            entries = self._entries.take(self._order[offsets[0] : offsets[-1]], axis=0)
            numbers = entries[:, 0].astype(np.int64) + self._first
            yield self.terms[first:last], CountRows(offsets - offsets[0], numbers, entries[:, 1])
