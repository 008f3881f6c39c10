"""Postings as the kernel reads them: 16-bit upper bounds, in lists and dense columns."""

import copy

import numpy as np

from engine.counts import CountRows, Floats, Ints, Mask, offsets_of, ranges, row_slices
from engine.search.impact_kernels import append_postings, narrow_lists
from engine.search.layout import (
    CAPACITY,
    COLUMN,
    GROUP,
    MAX_IMPACT,
    SIZE,
    START,
    Postings,
    aligned_zeros,
)
from engine.search.selection import Listed, Selection
from engine.search.selection_kernels import intersect
from engine.storage.state import State
from engine.weighting import bm25_saturations, bm25_tf

# A term in more than one document of this many is a dense column, at 2 bytes a document.
DENSE_FROM = 24


def with_room(size: int) -> int:
    return size + size // 8 + 1024


class Impacts:
    def __init__(self, frequencies: Ints, slots: int, room: int) -> None:
        is_dense = frequencies * DENSE_FROM > slots
        dense = int(is_dense.sum())
        self.columns = aligned_zeros(dense * room, np.uint16).reshape(dense, room)
        self.column_maxima = np.zeros((dense, room // GROUP), np.uint16)
        capacities = np.where(is_dense, 0, frequencies + frequencies // 16)
        starts = offsets_of(capacities)
        self.lists = np.zeros((len(capacities), 4), np.int64)
        self.lists[:, START], self.lists[:, CAPACITY] = starts[:-1], capacities
        self.lists[:, COLUMN] = np.where(is_dense, is_dense.cumsum() - 1, -1)
        # A list that outgrows its place moves to the end of the arena.
        self._used = int(starts[-1])
        self.list_slots = np.empty(2 * with_room(self._used), np.uint32)
        self.list_impacts = np.empty(len(self.list_slots), np.uint16)
        self.most, self.least = np.zeros((2, room), np.float32)
        self.group_most = np.zeros(room // GROUP, np.float32)
        self.saturations: Floats = np.empty(0)
        #: The slots that these are narrowed to; empty for all.
        self.members: Ints = np.empty(0, np.uint32)
        self.slots = 0

    @property
    def postings(self) -> Postings:
        return Postings._make(getattr(self, name) for name in Postings._fields)

    def append(self, first_slot: int, rows: CountRows, impacts: Floats) -> bool:
        """Add the next documents, with an impact for each entry, if there is room."""
        self._used = append_postings(
            first_slot, rows.offsets, rows.keys,
            np.ceil(impacts).clip(max=MAX_IMPACT).astype(np.uint16),
            self.lists, self.list_slots, self.list_impacts, self._used,
            self.columns, self.column_maxima,
        )  # fmt: skip
        self.slots = first_slot + len(rows)
        return self._used >= 0

    def bound(self, slots: Ints | slice, most: Floats, least: Floats) -> None:
        """Set what turns each document's sum of impacts into its highest and lowest score."""
        self.most[slots], self.least[slots] = most, least
        groups = slice(None) if isinstance(slots, slice) else slots // GROUP
        self.group_most[groups] = self.most.reshape(-1, GROUP)[groups].max(axis=1)

    def narrowed(self, members: Ints, postings: int) -> "Impacts":
        """A copy to search, with only these slots, which have no more than so many postings."""
        narrow = copy.copy(self)
        narrow.members, narrow.slots, narrow.lists = members, len(members), self.lists.copy()
        places = np.full(len(self.most), -1, np.int32)
        places[members] = np.arange(len(members))
        narrow.list_slots = np.empty(postings, np.uint32)
        narrow.list_impacts = np.empty(postings, np.uint16)
        narrow_lists(
            places, narrow.lists, self.list_slots, self.list_impacts,
            narrow.list_slots, narrow.list_impacts,
        )  # fmt: skip
        groups, spare = -(-len(members) // GROUP), -len(members) % GROUP
        narrow.columns = np.pad(self.columns.take(members, axis=1), ((0, 0), (0, spare)))
        narrow.column_maxima = narrow.columns.reshape(len(self.columns), groups, GROUP).max(axis=2)
        narrow.most = np.pad(self.most[members], (0, spare))
        narrow.least = np.pad(self.least[members], (0, spare))
        narrow.group_most = narrow.most.reshape(groups, GROUP).max(axis=1)
        return narrow

    def compile(self) -> None:
        intersect(np.zeros(1, np.int64), self.lists, self.list_slots, self.columns)

    def holders(self, term: int) -> Ints:
        row = self.lists[term].tolist()
        slots: Ints = (
            self.list_slots[row[START] : row[START] + row[SIZE]]
            if row[COLUMN] < 0
            else self.columns[row[COLUMN]].nonzero()[0]
        )
        return slots

    def holding(self, terms: Ints) -> Mask:
        held = np.zeros(self.slots, np.bool_)
        rows = self.lists[terms]
        held[self.list_slots[ranges(rows[:, START], offsets_of(rows[:, SIZE]))]] = True
        for column in rows[rows[:, COLUMN] >= 0, COLUMN].tolist():
            held |= self.columns[column, : self.slots] != 0
        return held

    def holding_all(self, terms: Ints) -> Selection:
        """Starts from the shortest list, so that common terms cost only a lookup for each of it."""
        rows = self.lists.take(terms, axis=0).tolist()
        sizes = sorted((row[SIZE], at) for at, row in enumerate(rows) if row[COLUMN] < 0)
        if sizes:
            order = [at for _, at in sizes] + [
                at for at, row in enumerate(rows) if row[COLUMN] >= 0
            ]
            slots = intersect(terms.take(order), self.lists, self.list_slots, self.columns)
            return Listed(slots, self.slots)
        held = np.ones(self.slots, np.bool_)
        for row in rows:
            held &= self.columns[row[COLUMN], : self.slots] != 0
        return Selection(held)


class Bm25Impacts(Impacts):
    """Impacts assume the average length at which they were first built.

    When the average moves by some ratio, no tf moves by more, so one pair of factors covers all.
    """

    def __init__(self, frequencies: Ints, slots: int, room: int, state: State) -> None:
        super().__init__(frequencies, slots, room)
        self._reference = _average_length(state)
        self._lengths = np.zeros(room)
        self._version: tuple[int, int] | None = None

    def catch_up(self, counted: CountRows, live: Mask, state: State) -> bool:
        """After False, this object must be dropped."""
        if state.version == self._version:
            return True
        start = self.slots
        offsets = counted.offsets[start : len(live) + 1]
        for first, last in row_slices(offsets - offsets[0]):
            slots = np.arange(start + first, start + last)
            rows = counted.take(slots)
            self._lengths[slots] = lengths = rows.row_sums(rows.counts)
            saturations = np.repeat(bm25_saturations(lengths, self._reference), rows.sizes)
            if not self.append(int(slots[0]), rows, bm25_tf(rows.counts, saturations) * MAX_IMPACT):
                return False
        average = _average_length(state)
        self.saturations = bm25_saturations(self._lengths[: len(live)], average)
        ratio, scales = average / self._reference, live / MAX_IMPACT
        self.bound(slice(len(live)), scales * max(ratio, 1), scales * min(ratio, 1))
        self._version = state.version
        return True


def _average_length(state: State) -> float:
    return state.tokens / state.documents if state.tokens else 1.0
