"""From many texts to term counts, by numbering chunks, then their words, then their terms."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from itertools import compress
from typing import NamedTuple

import numpy as np

from engine.analysis import Analyzer
from engine.counts import CountRows, Ints, offsets_of, ranges
from engine.indexing.numbering import CompiledNumbering, Lines, Numbered, Numbering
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
    """The strings of one segment. It is dropped with the segment, which bounds its memory."""

    def __init__(self, analyzer: Analyzer, first_new_term: int, *, compiled: bool) -> None:
        self._analyzer = analyzer
        numbering = CompiledNumbering if compiled else Numbering
        self._chunk_numbering = numbering(analyzer.byte_table)
        self._word_numbering, self._term_numbering = numbering(), numbering()
        self._ahead: Future[Numbered] | None = None
        # Chunk c is the words _chunk_words[_chunk_offsets[c]:_chunk_offsets[c + 1]].
        self._chunk_offsets: Ints = np.zeros(1, np.int64)
        self._chunk_words: Ints = np.empty(0, np.int32)
        self._words: list[str] = []
        self._occurrences: Ints = np.empty(0, np.int64)
        # By word number and by term number, as far as resolve() has come.
        self._word_term_ids: Ints = np.empty(0, np.int32)
        self._term_ids: Ints = np.empty(0, np.int32)
        self._unresolved: list[Numbered] = []
        self._new_terms: list[str] = []
        self.first_new_term = first_new_term

    def __len__(self) -> int:
        return len(self._chunk_offsets) + len(self._words)

    @property
    def next_term(self) -> int:
        return self.first_new_term + len(self._new_terms)

    def look_ahead(self, contents: list[bytes], pool: Executor) -> None:
        """Begin, on another thread, the part of the next tokenize() that needs no GIL."""
        if isinstance(self._chunk_numbering, CompiledNumbering):
            self._ahead = pool.submit(self._chunk_numbering.number, Lines.joining(contents))

    def tokenize(self, contents: list[bytes]) -> Tokens:
        """Needs no database, so it can run while the previous batch is being written."""
        ahead, self._ahead = self._ahead, None
        chunks = ahead.result() if ahead else self._chunk_numbering.number(Lines.joining(contents))
        if chunks.new:
            self._learn(chunks.new)
        starts = self._chunk_offsets.take(chunks.numbers)
        offsets = offsets_of(self._chunk_offsets[1:].take(chunks.numbers) - starts)
        words = self._chunk_words.take(ranges(starts, offsets))
        return Tokens(words, np.diff(offsets[chunks.offsets]))

    def resolve(self, look_up: Callable[[list[str]], Terms]) -> None:
        """Give each new term an id: the stored one, else the next free one."""
        for terms in self._unresolved:
            names = _strings(terms.new)
            ids = np.full(len(names), -1, np.int32)
            if self.first_new_term and names:
                stored = look_up(names)
                stored_ids = dict(zip(stored.names, stored.ids.tolist(), strict=True))
                ids[:] = [stored_ids.get(name, -1) for name in names]
            is_new = ids < 0
            ids[is_new] = np.arange(self.next_term, self.next_term + np.count_nonzero(is_new))
            self._new_terms += compress(names, is_new.tolist())
            self._term_ids = np.concatenate([self._term_ids, ids])
            self._word_term_ids = np.concatenate(
                [self._word_term_ids, self._term_ids[terms.numbers]]
            )
        self._unresolved = []

    def count_terms(self, tokens: Tokens) -> CountRows:
        """By term id. Call resolve() first."""
        return CountRows.tally(self._word_term_ids.take(tokens.words), tokens.sizes)

    def count_spellings(self, tokens: Tokens, sign: int) -> None:
        np.add.at(self._occurrences, tokens.words, sign)

    def spellings(self) -> tuple[list[str], Ints]:
        """The words whose number of occurrences changed, and by how much."""
        changed = self._occurrences != 0
        return list(compress(self._words, changed.tolist())), self._occurrences[changed]

    def new_terms(self, ids: Ints) -> list[str]:
        return list(map(self._new_terms.__getitem__, (ids - self.first_new_term).tolist()))

    def _learn(self, chunks: bytes) -> None:
        words = self._word_numbering.number(Lines.splitting(self._analyzer.word_lines(chunks)))
        offsets = words.offsets[1:] + self._chunk_offsets[-1]
        self._chunk_offsets = np.concatenate([self._chunk_offsets, offsets])
        self._chunk_words = np.concatenate([self._chunk_words, words.numbers])
        new_words = _strings(words.new)
        self._words += new_words
        self._occurrences = np.concatenate([self._occurrences, np.zeros(len(new_words), np.int64)])
        terms = " ".join(self._analyzer.terms(new_words)).encode()
        self._unresolved.append(self._term_numbering.number(Lines.joining([terms])))


def _strings(spaced: bytes) -> list[str]:
    return spaced.decode().split(" ")[:-1]
