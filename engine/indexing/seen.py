"""Which ids a write may have met already, in fixed memory."""

import numpy as np

from engine.counts import Mask

_WORD_BITS = 21
_BITS_AN_ID = 7


class SeenIds:
    """A Bloom filter with each id's bits in one word, so that an id costs one memory access."""

    def __init__(self) -> None:
        self._words = np.zeros(1 << _WORD_BITS, np.int64)

    def add(self, ids: list[str]) -> Mask:
        """True for each id that was added before, and for a few others."""
        hashes = np.fromiter(map(hash, ids), np.int64, len(ids))
        places, bits = hashes & (1 << _WORD_BITS) - 1, np.zeros_like(hashes)
        for shift in range(_WORD_BITS, _WORD_BITS + 6 * _BITS_AN_ID, 6):
            bits |= 1 << (hashes >> shift & 63)
        seen: Mask = self._words[places] & bits == bits
        while len(places):  # of ids that share a word, one assignment keeps only the last
            self._words[places] |= bits
            lost = self._words[places] & bits != bits
            places, bits = places[lost], bits[lost]
        return seen
