"""Turning documents' term counts into terms' postings."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.counts import CountRows, Ints, offsets_of, row_slices, with_capacity
from engine.storage.documents import CountedDocuments

_MAX_DOCUMENTS = 1 << 24
_SATURATED = 255
# From the second part on there is room for twice so many cells, so a segment is seldom copied.
_ROOM = 1 << 23


class _Part(NamedTuple):
    numbers: Ints
    offsets: Ints
    #: Where its cells start.
    start: int
    #: Its saturated cells, by position in the part, and their true counts.
    large: Ints
    large_counts: Ints


class Inversion:
    """A segment's counts, held once: by document until `blocks` sorts them by term.

    Each posting is one integer, `term << 32 | row << 8 | count`, so one sort in place inverts all.
    The few counts that do not fit are kept aside.
    """

    def __init__(self, parts: Iterable[CountedDocuments] = ()) -> None:
        self._cells: Ints = np.empty(0, "<i8")
        self._parts: list[_Part] = []
        self._is_sorted = False
        self.documents = self.postings = 0
        for part in parts:
            self.add(part.numbers, part.rows)

    @property
    def size(self) -> int:
        return self.documents + self.postings

    def add(self, numbers: Ints, rows: CountRows) -> None:
        """Documents come in ascending order of number."""
        start, stop = self.postings, self.postings + len(rows.keys)
        first, self.documents, self.postings = self.documents, self.documents + len(rows), stop
        assert self.documents <= _MAX_DOCUMENTS and "frequencies" not in vars(self)
        self._cells = with_capacity(self._cells, start, max(stop, _ROOM if start else 0))
        lows = np.repeat(np.arange(first, self.documents, dtype=np.uint32) << 8, rows.sizes)
        lows |= np.minimum(rows.counts, _SATURATED).astype(np.uint32)
        halves = self._cells[start:stop].view("<u4")
        halves[::2], halves[1::2] = lows, rows.keys
        large = (rows.counts >= _SATURATED).nonzero()[0]
        self._parts.append(_Part(numbers, rows.offsets, start, large, rows.counts[large]))

    def parts(self) -> Iterator[CountedDocuments]:
        """What was added."""
        assert not self._is_sorted
        for numbers, offsets, start, large, large_counts in self._parts:
            cells = self._cells[start : start + offsets[-1]]
            counts = cells.view(np.uint8)[::8].astype(np.int32)
            counts[large] = large_counts
            yield CountedDocuments(numbers, (), CountRows(offsets, cells >> 32, counts))

    @cached_property
    def frequencies(self) -> tuple[Ints, Ints]:
        """Once all is added: the term ids, ascending, and in how many documents each is."""
        terms = self._cells[: self.postings].view("<i4")[1::2]
        limit = int(terms.max(initial=0)) + 1
        if len(terms) < limit:  # a small write must not cost the whole vocabulary
            return np.unique(terms.astype(np.int64), return_counts=True)
        table = np.zeros(limit, np.int64)
        for part in self._parts:
            np.add.at(table, self._cells[part.start : part.start + part.offsets[-1]] >> 32, 1)
        return (ids := table.nonzero()[0]), table[ids]

    def blocks(self) -> Iterator[tuple[Ints, CountRows]]:
        """Term ids, ascending, and for each the numbers of its documents with its counts."""
        if not self.postings:
            return
        term_ids, frequencies = self.frequencies
        cells, bounds = self._cells[: self.postings], offsets_of(frequencies)
        large_cells = cells[np.concatenate([part.start + part.large for part in self._parts])]
        large_counts = np.concatenate([part.large_counts for part in self._parts])
        large_counts = large_counts[large_cells.argsort()]
        numbers = np.concatenate([part.numbers for part in self._parts])
        self._is_sorted = True
        cells.sort()
        for first, last in row_slices(bounds):
            offsets = bounds[first : last + 1]
            lows = cells[offsets[0] : offsets[-1]].astype(np.uint32)
            counts = (lows & _SATURATED).view(np.int32)
            large = (counts == _SATURATED).nonzero()[0]
            counts[large], large_counts = large_counts[: len(large)], large_counts[len(large) :]
            keys = numbers.take(lows >> 8)
            yield term_ids[first:last], CountRows(offsets - offsets[0], keys, counts)
