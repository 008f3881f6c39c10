"""Numbering the distinct strings in many lines of text, so that each is worked on only once."""

import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, islice, pairwise
from typing import NamedTuple

import numpy as np

from engine.counts import Ints, offsets_of, with_capacity

_FIRST_SLOTS = 1 << 16
_REPAYS_TABLES, _REPAYS_LOADING = 100_000, 12_000_000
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
    def encoding(cls, texts: Iterable[str]) -> "Lines":
        return cls.joining(list(map(str.encode, texts)))

    @classmethod
    def splitting(cls, data: bytes) -> "Lines":
        return cls(data, (np.frombuffer(b"\n" + data, np.uint8) == ord("\n")).nonzero()[0])

    @property
    def work(self) -> int:
        """In bytes of English. A character of three bytes is often two words, so worth twelve."""
        return len(self.data) + 9 * int(
            np.count_nonzero(np.frombuffer(self.data, np.uint8) >= 0xE0)
        )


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
        newest = [b"", *islice(reversed(self._numbers), len(self._numbers) - known)]
        new = b" ".join(reversed(newest))
        return Numbered(np.fromiter(numbers, np.int32, len(numbers)), np.array(offsets), new)


class CompiledNumbering:
    """The same, ten times as fast and without the GIL, once numba has loaded."""

    def __init__(self, byte_table: bytes = _LINES_AS_SPACES) -> None:
        from engine.indexing import numbering_kernel

        self._kernels = numbering_kernel
        self._table = np.frombuffer(byte_table, np.uint8)
        self._slots = np.zeros((_FIRST_SLOTS, 2), np.uint64)
        self._starts = np.zeros(_FIRST_SLOTS // 2, np.int64)
        self._spelled: Ints = np.empty(0, np.uint8)
        self._known = 0

    @staticmethod
    def repays(work: int) -> bool:
        """Whether it would save more on so many bytes of English than it costs to start."""
        is_loaded = "engine.indexing.numbering_kernel" in sys.modules
        return work >= (_REPAYS_TABLES if is_loaded else _REPAYS_LOADING)

    def number(self, lines: Lines) -> Numbered:
        data = np.frombuffer(lines.data, np.uint8)
        # A key is read as two words, which may reach past the last string.
        text, edges = np.empty(len(data) + 16, np.uint8), np.empty(len(data) + 1, np.uint32)
        edges = edges[: self._kernels.find_strings(data, self._table, text, edges)]
        eights = np.ndarray(len(text) - 7, "<u8", text, strides=(1,))
        used = self._starts[self._known]
        self._spelled = with_capacity(self._spelled, used, used + len(data))
        numbers, done = np.empty(len(edges) // 2, np.int32), 0
        while True:
            done, self._known = self._kernels.number_strings(
                text, eights, edges, done, numbers,
                self._slots, self._starts, self._spelled, self._known,
            )  # fmt: skip
            if done == len(numbers):
                break
            self._grow()
        offsets = edges.searchsorted(lines.offsets.astype(np.uint32)) // 2
        return Numbered(numbers, offsets, self._spelled[used : self._starts[self._known]].tobytes())

    def _grow(self) -> None:
        old, self._slots = self._slots, np.zeros((2 * len(self._slots), 2), np.uint64)
        self._kernels.move_slots(old, self._slots)
        self._starts = np.concatenate([self._starts, self._starts])
