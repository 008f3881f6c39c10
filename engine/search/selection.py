"""The slots that may be hits, held in the form that made them and converted only on demand."""

from collections.abc import Hashable
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from engine.counts import Ints, Mask

if TYPE_CHECKING:
    from engine.search.word_order import PhraseFinder


class Selection:
    """From a mask. Some of the slots may be of removed documents."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        self.uses = 0

    @cached_property
    def size(self) -> int:
        return int(np.count_nonzero(self.mask))

    @cached_property
    def slots(self) -> Ints:
        return self.mask.nonzero()[0].astype(np.uint32)

    @cached_property
    def bits(self) -> Ints:
        packed = np.packbits(self.mask, bitorder="little")
        return np.concatenate([packed, np.zeros(-len(packed) % 4, np.uint8)]).view("<u4")

    def among(self, mask: Mask) -> "Selection":
        return Selection(self.mask & mask)


class Listed(Selection):
    """From ascending slots, so that a few cost nothing like the collection's size."""

    def __init__(self, slots: Ints, total: int) -> None:
        self.slots, self.size, self._total = slots, len(slots), total
        self.uses = 0

    @cached_property
    def mask(self) -> Mask:  # type: ignore[override]
        mask = np.zeros(self._total, np.bool_)
        mask[self.slots] = True
        return mask

    def among(self, mask: Mask) -> Selection:
        return Listed(self.slots[mask.take(self.slots)], self._total)


class Phrased(Selection):
    """The suspects that hold a phrase. The tuned path reads only those that would rank."""

    def __init__(self, suspects: Selection, finder: "PhraseFinder", numbers: Ints) -> None:
        self.suspects, self.finder, self._numbers = suspects, finder, numbers
        self.uses = 0

    @cached_property
    def mask(self) -> Mask:  # type: ignore[override]
        slots = self.suspects.slots
        return Listed(slots[self.finder.holding(self._numbers[slots])], len(self._numbers)).mask


Selections = dict[Hashable, Selection]
