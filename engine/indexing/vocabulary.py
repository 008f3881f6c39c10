"""From many texts to word numbers and term counts, with each distinct string handled once."""

from collections import defaultdict
from collections.abc import Callable
from itertools import compress, count, islice
from typing import NamedTuple

import numpy as np

from engine.analysis import Analyzer
from engine.counts import CountRows, Ints, offsets_of, ranges
from engine.indexing.chunks import Chunks, CompiledChunks
from engine.storage.terms import Terms


class Tokens(NamedTuple):
    """The word numbers of some texts, end to end, and how many each text has."""

    words: Ints
    sizes: Ints

    def take(self, positions: list[int]) -> "Tokens":
        kept = np.zeros(len(self.sizes), np.bool_)
        kept[positions] = True
        return Tokens(self.words[np.repeat(kept, self.sizes)], self.sizes[kept])


class Vocabulary:
    """The chunks, words and terms of one segment. It is dropped with it, which bounds memory."""

    def __init__(self, analyzer: Analyzer, first_new_term: int, *, compiled: bool) -> None:
        self._analyzer = analyzer
        self._chunks = (CompiledChunks if compiled else Chunks)(analyzer.byte_table)
        # Chunk c is the words _chunk_words[_chunk_offsets[c]:_chunk_offsets[c + 1]].
        self._chunk_offsets: Ints = np.zeros(1, np.int32)
        self._chunk_words: Ints = np.empty(0, np.int32)
        self._word_numbers: dict[str, int] = defaultdict(count().__next__)
        self._word_terms: Ints = np.empty(0, np.int32)
        self._occurrences: Ints = np.empty(0, np.int64)
        # The terms of the words beyond _word_terms, which have no id yet.
        self._unresolved: list[str] = []
        self._term_ids: dict[str, int] = defaultdict(count(first_new_term).__next__)
        self._stored_terms = 0
        self.first_new_term = first_new_term

    def __len__(self) -> int:
        return len(self._chunk_offsets) + len(self._word_numbers)

    @property
    def next_term(self) -> int:
        return self.first_new_term + len(self._term_ids) - self._stored_terms

    def tokenize(self, contents: list[bytes]) -> Tokens:
        """Needs no database, so it can run while the previous batch is being written."""
        chunks, offsets, new_chunks = self._chunks.number(contents)
        if new_chunks:
            self._learn(new_chunks[:-1].decode().split(" "))
        starts = self._chunk_offsets.take(chunks)
        sizes = self._chunk_offsets[1:].take(chunks) - starts
        ends = offsets_of(sizes)
        words = self._chunk_words.take(ranges(starts, ends))
        return Tokens(words, np.diff(ends[offsets]))

    def resolve(self, look_up: Callable[[list[str]], Terms]) -> None:
        """Give each new word its term's id: the stored one, else the next free one."""
        if not self._unresolved:
            return
        if self.first_new_term:
            stored = look_up([term for term in set(self._unresolved) if term not in self._term_ids])
            self._term_ids.update(zip(stored.names, stored.ids.tolist(), strict=True))
            self._stored_terms += len(stored.ids)
        ids = np.fromiter(map(self._term_ids.__getitem__, self._unresolved), np.int32)
        self._word_terms = np.concatenate([self._word_terms, ids])
        self._unresolved = []

    def count_terms(self, tokens: Tokens) -> CountRows:
        """Call resolve() first."""
        return CountRows.tally(self._word_terms.take(tokens.words), tokens.sizes)

    def count_spellings(self, tokens: Tokens, sign: int) -> None:
        occurrences = sign * np.bincount(tokens.words, minlength=len(self._word_numbers))
        occurrences[: len(self._occurrences)] += self._occurrences
        self._occurrences = occurrences

    def spellings(self) -> tuple[list[str], Ints]:
        """The words whose number of occurrences changed, and by how much."""
        changed = self._occurrences != 0
        return list(compress(self._word_numbers, changed.tolist())), self._occurrences[changed]

    def new_terms(self, ids: Ints) -> list[str]:
        names = [term for term, term_id in self._term_ids.items() if term_id >= self.first_new_term]
        if len(ids) == len(names):
            return names
        return [names[position] for position in (ids - self.first_new_term).tolist()]

    def _learn(self, chunks: list[str]) -> None:
        known = len(self._word_numbers)
        words: list[str] = []
        ends = []
        for found in map(self._analyzer.chunk_words, chunks):
            words += found
            ends.append(len(words))
        numbers = np.fromiter(map(self._word_numbers.__getitem__, words), np.int32, len(words))
        offsets = np.array(ends, np.int32) + self._chunk_offsets[-1]
        self._chunk_offsets = np.concatenate([self._chunk_offsets, offsets])
        self._chunk_words = np.concatenate([self._chunk_words, numbers])
        new_words = list(islice(reversed(self._word_numbers), len(self._word_numbers) - known))
        self._unresolved += self._analyzer.terms(new_words[::-1])
