"""The order of the words in every document, in memory, for an Index that is asked many phrases."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

from engine.collection import Rules
from engine.counts import Ints, Mask, offsets_of
from engine.indexing.numbering import CompiledNumbering, Lines
from engine.indexing.vocabulary import Expansion, Tokens
from engine.search.phrase_kernel import hold_phrase
from engine.search.phrases import chunk_keys, keys_of
from engine.storage import wording
from engine.storage.state import State
from engine.storage.transaction import Transaction

# Titles and texts are read about this many characters at a time.
_PAGE_CHARACTERS = 4_000_000


class WordOrder:
    """Serves one epoch. Not thread-safe: only the tuned path, under its lock, uses it."""

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._chunks, self._chunk_codes = CompiledNumbering(rules.analyzer.byte_table), Expansion()
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self.next_document = 0
        # The document at i in _numbers has the rows 2i, its title, and 2i + 1, its text.
        self._numbers, self._offsets, self._words = (
            _Growing(np.int64),
            _Growing(np.int64),
            _Growing(np.int32),
        )
        self._offsets.extend(np.zeros(1, np.int64))

    def catch_up(self, transaction: Transaction, state: State) -> None:
        """After an error, this object must be dropped."""
        size = max(
            _PAGE_CHARACTERS * state.documents // (6 * state.tokens + 50 * state.documents + 1), 1
        )
        for page in wording.texts_in_range(
            transaction, self.next_document, state.next_document, size
        ):
            lines = Lines.joining([(part or "").encode() for row in page for part in row[1:]])
            chunks = self._chunks.number(lines)
            keys, sizes = chunk_keys(self._rules, chunks.new)
            codes = np.fromiter(map(self._codes.__getitem__, keys), np.int32, len(keys))
            self._chunk_codes.extend(codes, offsets_of(sizes))
            words = self._chunk_codes.apply(Tokens(chunks.numbers, np.diff(chunks.offsets)))
            self._numbers.extend(np.array([row[0] for row in page]))
            self._offsets.extend(words.sizes.cumsum() + len(self._words.values))
            self._words.extend(words.numbers)
        self.next_document = state.next_document

    def holding(self, numbers: Ints, lead: list[str], endings: Iterable[str]) -> Mask:
        """Which of these live documents have the words in order, and then one of the endings."""
        start, last = (
            np.array([self._codes.get(key, -1) for key in keys_of(self._rules, words)], np.int32)
            for words in (lead, list(endings))
        )
        rows = 2 * self._numbers.values.searchsorted(numbers)
        return hold_phrase(rows, self._offsets.values, self._words.values, start, np.sort(last))


class _Growing:
    def __init__(self, dtype: type) -> None:
        self._room: Ints = np.empty(0, dtype)
        self.values = self._room

    def extend(self, more: Ints) -> None:
        start, stop = len(self.values), len(self.values) + len(more)
        if stop > len(self._room):
            self._room = np.empty(2 * stop, self._room.dtype)
            self._room[:start] = self.values
        self._room[start:stop] = more
        self.values = self._room[:stop]
