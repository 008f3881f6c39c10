"""Texts as rows of numbers, and replacing each number with those that it stands for."""

from typing import NamedTuple

import numpy as np

from engine.counts import Growing, Ints, offsets_of, ranges


class Tokens(NamedTuple):
    """The numbers of some texts' chunks, words or terms, end to end, and how many each text has."""

    numbers: Ints
    sizes: Ints

    def take(self, positions: list[int]) -> "Tokens":
        kept = np.zeros(len(self.sizes), np.bool_)
        kept[positions] = True
        return Tokens(self.numbers[np.repeat(kept, self.sizes)], self.sizes[kept])


class Expansion:
    """What each number stands for: a chunk's words or terms, or a word's terms."""

    def __init__(self) -> None:
        self._offsets, self._values = Growing(np.int64), Growing(np.int32)
        self._offsets.extend(np.zeros(1, np.int64))
        # The value of each number that has exactly one, as most have; else -1.
        self._only = Growing(np.int32)

    @property
    def nbytes(self) -> int:
        return sum(each.values.nbytes for each in (self._only, self._offsets, self._values))

    def extend(self, meanings: Tokens) -> None:
        """A row for each of the next numbers."""
        offsets, is_single = offsets_of(meanings.sizes), meanings.sizes == 1
        only = np.full(len(meanings.sizes), -1, np.int32)
        only[is_single] = meanings.numbers[offsets[:-1][is_single]]
        self._only.extend(only)
        self._offsets.extend(offsets[1:] + len(self._values.values))
        self._values.extend(meanings.numbers)

    def __len__(self) -> int:
        return len(self._only.values)

    def of(self, numbers: Ints) -> Tokens:
        return self.apply(Tokens(numbers, np.ones(len(numbers), np.int64)))

    def spread(self, amounts: Ints) -> Ints:
        """Given how often each number occurs, how often each value does."""
        each = np.repeat(amounts, np.diff(self._offsets.values))
        return np.bincount(self._values.values, each).astype(np.int64)

    def apply(self, tokens: Tokens) -> Tokens:
        only = self._only.values.take(tokens.numbers)
        is_other = only < 0
        others = is_other.nonzero()[0]
        if not len(others):
            return Tokens(only, tokens.sizes)
        numbers = tokens.numbers.take(others)
        starts = self._offsets.values.take(numbers)
        offsets = offsets_of(self._offsets.values[1:].take(numbers) - starts)
        # How far the tokens after so many others move.
        shifts = offsets - np.arange(len(offsets))
        places = ranges(others + shifts[:-1], offsets)
        values = np.empty(len(only) + shifts[-1], np.int32)
        is_free = np.ones(len(values), np.bool_)
        is_free[places] = False
        values[is_free] = only[~is_other]
        values[places] = self._values.values.take(ranges(starts, offsets))
        bounds = offsets_of(tokens.sizes)
        return Tokens(values, np.diff(bounds + shifts[others.searchsorted(bounds)]))
