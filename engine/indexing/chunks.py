"""Numbering the distinct chunks of many texts, so that each is analysed only once."""

from collections import defaultdict
from itertools import chain, count, islice

import numpy as np

from engine.counts import Ints, offsets_of

_FIRST_SLOTS = 1 << 16


class Chunks:
    """Numbers chunks from 0 in order of first appearance, with a dict."""

    def __init__(self, byte_table: bytes) -> None:
        self._byte_table = byte_table
        self._numbers: dict[bytes, int] = defaultdict(count().__next__)

    def number(self, texts: list[bytes]) -> tuple[Ints, Ints, bytes]:
        """The numbers of all chunks, each text's offsets among them, and the new chunks.

        The new chunks come in order of number, each followed by a space.
        """
        known = len(self._numbers)
        split = [text.translate(self._byte_table).split() for text in texts]
        offsets = offsets_of(list(map(len, split)))
        numbers = map(self._numbers.__getitem__, chain.from_iterable(split))
        numbered = np.fromiter(numbers, np.int32, offsets[-1])
        return numbered, offsets, b" ".join([*islice(self._numbers, known, None), b""])


class CompiledChunks(Chunks):
    """The same numbering, five times as fast once numba has loaded."""

    def __init__(self, byte_table: bytes) -> None:
        from engine.indexing.chunk_kernel import number_chunks

        self._kernel = number_chunks
        self._table = np.frombuffer(byte_table, np.uint8)
        self._spelled = np.empty(0, np.uint8)
        self._clear(_FIRST_SLOTS)

    def number(self, texts: list[bytes]) -> tuple[Ints, Ints, bytes]:
        data = np.frombuffer(b" ".join([*texts, b""]), np.uint8)
        ends = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
        used = self._totals[1]
        if used + len(data) > len(self._spelled):
            self._spelled = np.concatenate(
                [self._spelled[:used], np.empty(used + 2 * len(data), np.uint8)]
            )
        numbers, offsets = self._number(data, ends.cumsum())
        return numbers, offsets, self._spelled[used : self._totals[1]].tobytes()

    def _number(self, data: Ints, ends: Ints) -> tuple[Ints, Ints]:
        numbers = np.empty(len(data) // 2 + 1, np.int32)
        offsets = np.zeros(len(ends) + 1, np.int64)
        place = np.zeros(3, np.int64)
        while not self._kernel(
            data, ends, self._table, self._slots, self._starts, self._spelled, self._totals,
            place, numbers, offsets,
        ):  # fmt: skip
            self._grow()
        return numbers[: offsets[-1]], offsets

    def _grow(self) -> None:
        """Numbering the known chunks again, in order, gives them the numbers that they had."""
        known = np.frombuffer(self._spelled[: self._totals[1]].tobytes(), np.uint8)
        self._clear(4 * len(self._slots))
        self._number(known, np.array([len(known)]))

    def _clear(self, slots: int) -> None:
        self._slots = np.zeros((slots, 2), np.uint64)
        self._starts = np.empty(slots // 2, np.int64)
        self._totals = np.zeros(2, np.int64)
