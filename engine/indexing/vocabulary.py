"""From many texts to term counts, by numbering chunks, then their words, then their terms."""

from collections.abc import Callable
from concurrent.futures import Executor, Future
from typing import NamedTuple, Self

import numpy as np

from engine.analysis import Analyzer
from engine.collection import rules_for
from engine.counts import Growing, Ints
from engine.errors import TermdexError
from engine.indexing.numbering import CompiledNumbering, Lines, Numbered, Numbering
from engine.indexing.tokens import Expansion, Tokens
from engine.storage.terms import Terms

# Stands for a space inside a term while terms are numbered, since spaces part them.
_INNER_SPACE = "\x01"
# About what a word or a term takes, as a Python string and in its hash table.
_STRING_BYTES = 100
_MAX_BYTES = 200_000_000


class Analysed(NamedTuple):
    """A batch analysed on its own, with chunks, words and terms numbered for it alone."""

    tokens: Tokens
    chunks: bytes
    chunk_words: Expansion
    words: bytes
    word_terms: Expansion
    terms: list[str]


def analyse(settings: str, version: str, contents: Lines) -> Analysed:
    """A pure function, for a cluster's workers."""
    analyzer = rules_for(settings).analyzer
    if analyzer.version != version:
        raise TermdexError(f"a worker has {analyzer.version}; install {version} on every machine")
    vocabulary = Vocabulary(analyzer, 0, compiled=True)
    chunks = vocabulary._chunk_numbering.number(contents)
    return Analysed(
        vocabulary._tokens(chunks), chunks.new, vocabulary._chunk_words,
        bytes(vocabulary._words), vocabulary._word_terms, vocabulary._terms,
    )  # fmt: skip


class Vocabulary:
    """The strings of a write. It is dropped once it is large, which bounds its memory."""

    def __init__(self, analyzer: Analyzer, first_new_term: int, *, compiled: bool) -> None:
        self._analyzer = analyzer
        numbering = CompiledNumbering if compiled else Numbering
        self._chunk_numbering = numbering(analyzer.byte_table)
        self._word_numbering, self._term_numbering = numbering(), numbering()
        self._ahead: Future[Numbered] | None = None
        self._chunk_words, self._word_terms = Expansion(), Expansion()
        self._chunk_terms = Expansion()  # both steps in one
        self._occurrences = Growing(np.int64)  # by chunk
        self._words = bytearray()  # each followed by a space
        self._terms: list[str] = []
        # By term number. The last terms may have no id yet.
        self._term_ids = Growing(np.int32)
        self._new_terms: list[str] = []
        self.first_new_term = first_new_term
        # Begun on no stored terms, it has them all, and each term's id is its number.
        self._has_all_terms = not first_new_term

    @property
    def is_full(self) -> bool:
        strings = _STRING_BYTES * (len(self._word_terms) + len(self._terms))
        # A chunk's bytes and its slot take about three times what its words or its terms do.
        return strings + 5 * self._chunk_words.nbytes >= _MAX_BYTES

    @property
    def next_term(self) -> int:
        return self.first_new_term + len(self._new_terms)

    def renewed(self) -> Self:
        """For the next segment, now that the new terms and the spellings are stored."""
        self.first_new_term, self._new_terms = self.next_term, []
        self._occurrences.values[:] = 0
        return self

    def look_ahead(self, contents: Lines, pool: Executor) -> None:
        """Begin, on another thread, the part of the next tokenize() that needs no GIL."""
        if isinstance(self._chunk_numbering, CompiledNumbering):
            self._ahead = pool.submit(self._chunk_numbering.number, contents)

    def tokenize(self, contents: Lines) -> Tokens:
        """Needs no database, so it can run while the previous batch is being written."""
        ahead, self._ahead = self._ahead, None
        return self._tokens(ahead.result() if ahead else self._chunk_numbering.number(contents))

    def adopt(self, analysed: Analysed) -> Tokens:
        """What tokenize() would give for the same texts."""
        words = self._word_numbering.number(Lines.joining([analysed.words]))
        terms = analysed.word_terms.of((words.numbers >= len(self._word_terms)).nonzero()[0])
        names = [analysed.terms[number] for number in terms.numbers.tolist()]
        self._add_words(words.new, names, terms.sizes.tolist())
        chunks = self._chunk_numbering.number(Lines.joining([analysed.chunks])).numbers
        own = analysed.chunk_words.of((chunks >= len(self._chunk_words)).nonzero()[0])
        self._add_chunks(Tokens(words.numbers.take(own.numbers), own.sizes))
        return Tokens(chunks.take(analysed.tokens.numbers), analysed.tokens.sizes)

    def term_ids(self, chunks: Tokens, look_up: Callable[[list[str]], Terms]) -> Tokens:
        """A term's id is the stored one, which `look_up` finds, or else the next free one."""
        terms = self._chunk_terms.apply(chunks)
        if self._analyzer.ngrams > 1:
            terms = self._with_ngrams(terms)
        self._give_ids(look_up)
        if self._has_all_terms:
            return terms
        return Tokens(self._term_ids.values.take(terms.numbers), terms.sizes)

    def count_spellings(self, chunks: Tokens, sign: int) -> None:
        np.add.at(self._occurrences.values, chunks.numbers, sign)

    def spellings(self) -> tuple[bytes, Ints]:
        """The words whose number of occurrences changed, parted by spaces, and by how much."""
        changes = self._chunk_words.spread(self._occurrences.values)
        spelled = np.frombuffer(self._words, np.uint8)
        if not changes.all():
            lengths = np.diff((spelled == ord(" ")).nonzero()[0], prepend=-1)
            spelled, changes = spelled[np.repeat(changes != 0, lengths)], changes[changes != 0]
        return spelled[:-1].tobytes(), changes

    def new_terms(self, ids: Ints) -> list[str]:
        """For distinct, ascending ids."""
        if len(ids) == len(self._new_terms):
            return self._new_terms
        return list(map(self._new_terms.__getitem__, (ids - self.first_new_term).tolist()))

    def _tokens(self, chunks: Numbered) -> Tokens:
        if chunks.new:
            lines = Lines.splitting(self._analyzer.word_lines(chunks.new))
            words = self._word_numbering.number(lines)
            self._add_words(words.new, *self._analyzer.terms_of_each(_strings(words.new)))
            self._add_chunks(Tokens(words.numbers, np.diff(words.offsets)))
        return Tokens(chunks.numbers, np.diff(chunks.offsets))

    def _add_words(self, words: bytes, terms: list[str], sizes: list[int]) -> None:
        self._words += words
        self._word_terms.extend(Tokens(self._number_terms(terms), np.array(sizes, np.int64)))

    def _add_chunks(self, words: Tokens) -> None:
        self._chunk_words.extend(words)
        self._chunk_terms.extend(self._word_terms.apply(words))
        self._occurrences.extend(np.zeros(len(words.sizes), np.int64))

    def _number_terms(self, terms: list[str]) -> Ints:
        line = "\n".join(terms).replace(" ", _INNER_SPACE).encode()
        numbered = self._term_numbering.number(Lines.joining([line]))
        lines = numbered.new.decode().replace(" ", "\n").replace(_INNER_SPACE, " ")
        self._terms += lines.split("\n")[:-1]
        return numbered.numbers

    def _with_ngrams(self, terms: Tokens) -> Tokens:
        owners = np.repeat(np.arange(len(terms.sizes)), terms.sizes)
        starts, grams = np.arange(len(owners)), terms.numbers
        all_owners, all_grams = [owners], [grams]
        for reach in range(1, self._analyzer.ngrams):
            fits = starts + reach < np.cumsum(terms.sizes)[owners[starts]]
            starts = starts[fits]
            pairs = grams[fits].astype(np.int64) << 32 | terms.numbers[starts + reach]
            distinct, which = np.unique(pairs, return_inverse=True)
            names = self._terms
            spelled = [
                f"{names[pair >> 32]} {names[pair & 0xFFFFFFFF]}" for pair in distinct.tolist()
            ]
            grams = self._number_terms(spelled)[which]
            all_owners.append(owners[starts])
            all_grams.append(grams)
        owners = np.concatenate(all_owners)
        in_order = np.concatenate(all_grams)[owners.argsort(kind="stable")]
        return Tokens(in_order, np.bincount(owners, minlength=len(terms.sizes)))

    def _give_ids(self, look_up: Callable[[list[str]], Terms]) -> None:
        names = self._terms[len(self._term_ids.values) :]
        ids = np.full(len(names), -1, np.int32)
        if names and not self._has_all_terms:
            stored = look_up(names)
            stored_ids = dict(zip(stored.names, stored.ids.tolist(), strict=True))
            ids[:] = [stored_ids.get(name, -1) for name in names]
            names = [name for name in names if name not in stored_ids]
        ids[ids < 0] = np.arange(self.next_term, self.next_term + len(names))
        self._new_terms += names
        self._term_ids.extend(ids)


def _strings(spaced: bytes) -> list[str]:
    return spaced.decode().split(" ")[:-1]
