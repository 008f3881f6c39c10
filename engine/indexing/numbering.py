"""Numbering the distinct strings in many lines of text, so that each is worked on only once."""

import sys
from collections import defaultdict
from itertools import chain, count, islice, pairwise
from typing import NamedTuple

import numpy as np

from engine.counts import Ints, offsets_of

_FIRST_SLOTS = 1 << 16
_LINES_AS_SPACES = bytes.maketrans(b"\n", b" ")


class Lines(NamedTuple):
    """Line i is data[offsets[i]:offsets[i + 1]], and ends in a newline. It may hold others."""

    data: bytes
    offsets: Ints

    @classmethod
    def joining(cls, texts: list[bytes]) -> "Lines":
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        return cls(b"\n".join([*texts, b""]), offsets_of(sizes))

    @classmethod
    def splitting(cls, data: bytes) -> "Lines":
        return cls(data, (np.frombuffer(b"\n" + data, np.uint8) == ord("\n")).nonzero()[0])


class Numbered(NamedTuple):
    numbers: Ints
    #: Where each line's strings start among the numbers, and where the last line's end.
    offsets: Ints
    #: The strings not seen before, in order of number, each followed by a space.
    new: bytes


class Numbering:
    """Numbers strings from 0 as they first appear. What `byte_table` makes a space parts them."""

    def __init__(self, byte_table: bytes = _LINES_AS_SPACES) -> None:
        self._byte_table = byte_table
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)

    def number(self, lines: Lines) -> Numbered:
        known = len(self._numbers)
        data = lines.data.translate(self._byte_table)
        numbers: list[int] = []
        offsets = [0]
        for start, stop in pairwise(lines.offsets.tolist()):
            numbers += map(self._numbers.__getitem__, data[start:stop].split())
            offsets.append(len(numbers))
        new = b" ".join(chain(islice(self._numbers, known, None), [b""]))
        return Numbered(np.fromiter(numbers, np.int32, len(numbers)), np.array(offsets), new)


class CompiledNumbering:
    """The same, five times as fast and without the GIL, once numba has loaded."""

    def __init__(self, byte_table: bytes = _LINES_AS_SPACES) -> None:
        from engine.indexing.numbering_kernel import number_strings

        self._kernel = number_strings
        self._table = np.frombuffer(byte_table, np.uint8)
        self._spelled = np.empty(0, np.uint8)
        self._clear(_FIRST_SLOTS)

    @staticmethod
    def is_loaded() -> bool:
        return "engine.indexing.numbering_kernel" in sys.modules

    def number(self, lines: Lines) -> Numbered:
        used = self._totals[1]
        if used + len(lines.data) > len(self._spelled):
            spelled = np.empty(2 * (used + len(lines.data)), np.uint8)
            spelled[:used] = self._spelled[:used]
            self._spelled = spelled
        numbers, offsets = self._number(lines)
        return Numbered(numbers, offsets, self._spelled[used : self._totals[1]].tobytes())

    def _number(self, lines: Lines) -> tuple[Ints, Ints]:
        data = np.frombuffer(lines.data, np.uint8)
        numbers = np.empty(len(data) // 2 + 1, np.int32)
        offsets = np.zeros(len(lines.offsets), np.int64)
        place = np.zeros(3, np.int64)
        while not self._kernel(
            data, lines.offsets[1:], self._table, self._slots, self._starts, self._spelled,
            self._totals, place, numbers, offsets,
        ):  # fmt: skip
            self._grow()
        return numbers[: offsets[-1]], offsets

    def _grow(self) -> None:
        """Numbering the known strings again, in order, gives them the numbers that they had."""
        known = self._spelled[: self._totals[1]].tobytes()
        self._clear(2 * len(self._slots))
        self._number(Lines(known, np.array([0, len(known)])))

    def _clear(self, slots: int) -> None:
        self._slots = np.zeros((slots, 2), np.uint64)
        self._starts = np.empty(slots // 2, np.int64)
        self._totals = np.zeros(2, np.int64)
