"""A collection held in memory for the tuned path, and kept current at the cost of each write.

It mirrors one epoch. An epoch adds few documents, so every array is allocated once with room to
spare, and spare room that is never touched takes no memory.
"""

import threading

import numpy as np

from engine.collection import Collection
from engine.counts import CountRows, Floats, Ints, locate, row_slices
from engine.search.impact_kernels import squared_norms
from engine.search.impacts import Bm25Impacts, Impacts, with_room
from engine.search.layout import GROUP, MAX_IMPACT, Documents
from engine.search.loading import Checkpoint
from engine.search.selection import Selection, Selections
from engine.storage import codec, documents, segments, terms
from engine.storage.state import versions_since
from engine.weighting import norm_bounds

# Under a narrow filter the k-th score is low and little can be pruned, so one that is used often
# gets postings of its own. Making them takes about as long as this many searches lose.
NARROW_AFTER_USES = 48
_NARROW_FROM = 4  # a filter that passes one document of this many, or fewer
_MOST_NARROWED = 4


class Resident:
    """Threads may search it together. The Searcher keeps `update` apart from all else."""

    def __init__(self, collection: Collection, checkpoint: Checkpoint) -> None:
        state = collection.state
        self.rules = collection.rules
        self.state = state
        self._building = threading.Lock()  # for what is built on first use
        self.selections: Selections = {}
        self._narrowed: dict[tuple[Impacts, Selection], Impacts] = {}
        room = -(-with_room(state.documents) // GROUP) * GROUP
        entries, vocabulary = with_room(state.postings), with_room(state.next_term)

        self.slots = 0
        self.ids = np.empty(room, object)
        self.numbers = np.empty(room, np.int64)
        self.live = np.zeros(room, np.bool_)
        self._slot_of: dict[str, int] | None = None
        self.counted = CountRows(
            np.zeros(room + 1, np.int64), np.empty(entries, np.int32), np.empty(entries, np.int32)
        )
        self.term_ids: dict[str, int] = {}
        self.frequencies: Ints = np.zeros(vocabulary, np.int64)
        self.tf: Floats = np.zeros(1)
        self._checkpoint = checkpoint
        self._next_document = self._next_term = self._next_segment = 0
        if not self._read_new(collection) or self.slots != state.documents:
            raise codec.damaged("its totals do not match its documents")
        self.frequencies = self._postings_by_term()

        weighting = self.rules.weighting
        self._reference_documents = state.documents
        self._references = self.frequencies.copy()
        self.base = weighting.base(state.documents)
        self.discounts = weighting.discount(self.frequencies)
        self._reference_idf = self.base - self.discounts
        self._slack = 0.0
        self._scales, self._squares, self._tf_squares = np.zeros((3, room))
        self.impacts = Impacts(self.frequencies, self.slots, room)
        self._bm25: Bm25Impacts | None = None
        self._index_from(0)
        self._bound(slice(self.slots))
        self.norms = np.sqrt(self._squares)
        self._checkpoint = lambda: None

    def update(self, collection: Collection) -> bool:
        """Catch up with later writes. After False or an error, this object must be dropped."""
        state, weighting = collection.state, self.rules.weighting
        if not versions_since(collection.transaction, state, self.state.version):
            return False
        first, removed = self.slots, self._removed_slots(collection)
        self.live[removed] = False
        if not self._read_new(collection):
            return False
        touched = self._rows(first, self.slots).keys
        np.add.at(self.frequencies, touched, 1)
        if len(removed):
            gone = self.counted.take(removed).keys
            np.subtract.at(self.frequencies, gone, 1)
            touched = np.concatenate([touched, gone])
        self.base = weighting.base(state.documents)
        self.discounts[touched] = weighting.discount(self.frequencies[touched])
        moved = self._reset_references(touched)
        if not self._index_from(first):
            return False
        slack = weighting.slack(state.documents, self._reference_documents)
        if slack > self._slack:
            self._slack = slack
            self._bound(slice(self.slots))
        else:
            self._bound(np.concatenate([removed, moved, np.arange(first, self.slots)]))
        self.norms = np.zeros(len(self.norms))
        self.state, self.selections, self._narrowed = state, {}, {}
        return True

    def documents(self, count: int) -> Documents:
        """With a table of tf weights that reaches this count."""
        counted = self.counted
        return Documents(
            counted.offsets, counted.keys, counted.counts, self.numbers, self.norms,
            self.frequencies, self.discounts, self.base, self._tf_table(count),
        )  # fmt: skip

    def bm25(self) -> Bm25Impacts:
        """Built on first use, and brought up to date only when it is used."""
        with self._building:
            held, self._bm25, live = self._bm25, None, self.live[: self.slots]
            while held is None or not held.catch_up(self.counted, live, self.state):
                held = Bm25Impacts(self._postings_by_term(), self.slots, len(self.ids), self.state)
            self._bm25 = held
            return held

    def narrowed(self, impacts: Impacts, allowed: Selection) -> Impacts | None:
        """The postings of just the allowed slots, once that pays."""
        if narrow := self._narrowed.get((impacts, allowed)):
            return narrow
        allowed.uses += 1
        if allowed.uses < NARROW_AFTER_USES or not 0 < allowed.size * _NARROW_FROM <= self.slots:
            return None
        allowed.uses, members, offsets = 0, allowed.slots, self.counted.offsets
        narrow = impacts.narrowed(members, int((offsets[members + 1] - offsets[members]).sum()))
        with self._building:
            if len(self._narrowed) >= _MOST_NARROWED:
                del self._narrowed[next(iter(self._narrowed))]
            self._narrowed[impacts, allowed] = narrow
        return narrow

    def slot_of(self, document_id: str) -> int | None:
        if self._slot_of is None:
            self._slot_of = dict(
                zip(self.ids[: self.slots].tolist(), range(self.slots), strict=True)
            )
        slot = self._slot_of.get(document_id)
        return slot if slot is not None and self.live[slot] else None

    def _tf_table(self, count: int) -> Floats:
        if count < len(self.tf):
            return self.tf
        return self.rules.weighting.tf(np.arange(2 * count + 64).clip(1))

    def _postings_by_term(self) -> Ints:
        """Those of removed documents too."""
        sizes = np.zeros_like(self.frequencies)
        for first, last in row_slices(self.counted.offsets[: self.slots + 1]):
            np.add.at(sizes, self._rows(first, last).keys, 1)
        return sizes

    def _rows(self, first: int, last: int) -> CountRows:
        offsets = self.counted.offsets[first : last + 1]
        entries = slice(offsets[0], offsets[-1])
        return CountRows(
            offsets - offsets[0], self.counted.keys[entries], self.counted.counts[entries]
        )

    def _read_new(self, collection: Collection) -> bool:
        """Copy the terms and documents that are new since the last read, if there is room."""
        transaction, state = collection.transaction, collection.state
        if state.next_term > len(self.frequencies):
            return False
        # A term that went and came back has a new id, which replaces the old one here.
        self.term_ids.update(terms.ids_by_name(transaction, self._next_term, state.next_term))
        for numbers, ids, rows in documents.counts_in_range(
            transaction, state, self._next_document, state.next_document
        ):
            first, last = self.slots, self.slots + len(ids)
            start = int(self.counted.offsets[first])
            stop = start + len(rows.keys)
            if last > len(self.ids) or stop > len(self.counted.keys):
                return False
            self.ids[first:last], self.numbers[first:last] = ids, numbers
            self.live[first:last] = True
            self.counted.offsets[first : last + 1] = rows.offsets + start
            self.counted.keys[start:stop], self.counted.counts[start:stop] = rows.keys, rows.counts
            self.tf = self._tf_table(int(rows.counts.max(initial=0)))
            if self._slot_of is not None:
                self._slot_of.update(zip(ids, range(first, last), strict=True))
            self.slots = last
            self._checkpoint()
        self._next_document, self._next_term = state.next_document, state.next_term
        self._next_segment = state.next_segment
        return True

    def _removed_slots(self, collection: Collection) -> Ints:
        """The live slots that a later segment removes, or that a merge has left out."""
        held = self.numbers[: self.slots]
        found: list[Ints] = [np.empty(0, np.int64)]
        for start, stop, members, removed in segments.members_since(
            collection.transaction, collection.state, self._next_segment
        ):
            if len(removed):
                found.append(locate(held, removed)[0])
            if start < self._next_document:
                spanned = np.arange(*held.searchsorted((start, stop)))
                found.append(spanned[~locate(members, held[spanned])[1]])
        slots: Ints = np.unique(np.concatenate(found)) if len(found) > 1 else found[0]
        return slots.compress(self.live[slots])

    def _index_from(self, first_slot: int) -> bool:
        """Give the documents from this slot on their norms and postings, if there is room."""
        offsets = self.counted.offsets[first_slot : self.slots + 1]
        for first, last in row_slices(offsets - offsets[0]):
            slots = slice(first_slot + first, first_slot + last)
            rows = self._rows(slots.start, slots.stop)
            self._checkpoint()
            self._measure(np.arange(slots.start, slots.stop))
            # No less than the norm without idf, so that no impact overflows.
            scales = np.sqrt(np.maximum(self._squares[slots], self._tf_squares[slots])) / MAX_IMPACT
            self._scales[slots] = scales
            impacts = self.tf.take(rows.counts) / np.repeat(scales, rows.sizes)
            if not self.impacts.append(slots.start, rows, impacts):
                return False
        return True

    def _reset_references(self, touched: Ints) -> Ints:
        """Keep each reference near its live value. Returns the slots whose norms that changes."""
        weighting = self.rules.weighting
        frequencies, references = self.frequencies[touched], self._references[touched]
        reset = np.unique(touched[weighting.drifted(frequencies, references) | (references == 0)])
        self._references[reset] = self.frequencies[reset]
        self._reference_idf[reset] = weighting.idf(
            self._reference_documents, self.frequencies[reset]
        )
        holders = map(self.impacts.holders, reset.tolist())
        slots = np.unique(np.concatenate([np.empty(0, np.int64), *holders]))
        self._measure(slots)
        return slots

    def _measure(self, slots: Ints) -> None:
        counted = self.counted
        self._squares[slots], self._tf_squares[slots] = squared_norms(
            slots, counted.offsets, counted.keys, counted.counts, self.tf, self._reference_idf
        )

    def _bound(self, slots: Ints | slice) -> None:
        least, most = norm_bounds(self._squares[slots], self._tf_squares[slots], self._slack)
        scales = self._scales[slots] * self.live[slots]
        self.impacts.bound(slots, scales / least, scales / most)
