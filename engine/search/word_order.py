"""The order of the words in every document, in memory, for an Index that is asked many phrases."""

import threading
from collections import defaultdict
from itertools import count
from typing import NamedTuple

import numpy as np

from engine.collection import Collection, Rules, Store
from engine.counts import Growing, Ints, Mask
from engine.indexing.numbering import CompiledNumbering, Lines
from engine.indexing.tokens import Expansion, Tokens
from engine.search.layout import UNKNOWN, Phrase
from engine.search.loading import Checkpoint, Loading
from engine.search.phrases import chunk_keys
from engine.search.ranking import NeedsTransaction
from engine.search.selection_kernels import hold_phrase
from engine.storage import wording
from engine.storage.state import State, versions_since
from engine.storage.transaction import Transaction

# Every text is read once verifying phrases has cost this share of what that would.
LOAD_SHARE = 1 / 4
# Costs, in words that a load reads: of beginning one, of a phrase, and of a word that is verified.
_A_LOAD, _A_PHRASE, _A_WORD = 50_000, 1500, 2
# Of the memory limit, what the words may take, at 4 bytes each.
_SHARE = 1 / 4
# Titles and texts are read about this many characters at a time.
_PAGE_CHARACTERS = 4_000_000


class PhraseFinder(NamedTuple):
    phrase: Phrase

    def holding(self, numbers: Ints) -> Mask:
        return hold_phrase(numbers, *self.phrase)


class WordOrder:
    """Serves one epoch."""

    def __init__(self, collection: Collection, checkpoint: Checkpoint) -> None:
        self._analyzer = analyzer = collection.rules.analyzer
        self._chunks, self._chunk_codes = CompiledNumbering(analyzer.byte_table), Expansion()
        self._codes: dict[str, int] = defaultdict(count().__next__)
        self._offsets, self._words = Growing(np.int64), Growing(np.int32)
        self._offsets.extend(np.zeros(1, np.int64))
        self.catch_up(collection.transaction, collection.state, checkpoint)
        self.finder([], []).holding(np.empty(0, np.int64))  # no later call waits for the compiler

    def catch_up(
        self, transaction: Transaction, state: State, checkpoint: Checkpoint = lambda: None
    ) -> None:
        """After an error, this object must be dropped."""
        size = max(
            _PAGE_CHARACTERS * state.documents // (6 * state.tokens + 50 * state.documents + 1), 1
        )
        for page in wording.texts_in_range(transaction, self._next, state.next_document, size):
            checkpoint()
            lines = Lines.joining([(part or "").encode() for row in page for part in row[1:]])
            chunks = self._chunks.number(lines)
            keys, sizes = chunk_keys(self._analyzer, chunks.new)
            codes = np.fromiter(map(self._codes.__getitem__, keys), np.int32, len(keys))
            self._chunk_codes.extend(Tokens(codes, np.array(sizes, np.int64)))
            words = self._chunk_codes.apply(Tokens(chunks.numbers, np.diff(chunks.offsets)))
            self._add_rows(np.array([row[0] for row in page]), words.sizes, page[-1][0] + 1)
            self._words.extend(words.numbers)
        self._add_rows(np.empty(0, np.int64), np.empty(0, np.int64), state.next_document)
        self.state = state

    def finder(self, lead: list[str], endings: list[str]) -> PhraseFinder:
        """For these words in order, and then one of the endings."""
        codes = [self._codes.get(key, UNKNOWN) for key in self._analyzer.terms(lead + endings)]
        start, last = codes[: len(lead)], sorted(codes[len(lead) :]) or [UNKNOWN]
        words = self._offsets.values, self._words.values
        return PhraseFinder(Phrase(*words, np.array(start, np.int32), np.array(last, np.int32)))

    @property
    def _next(self) -> int:
        return len(self._offsets.values) // 2

    def _add_rows(self, numbers: Ints, sizes: Ints, stop: int) -> None:
        """Two for each number below `stop`. Those of removed documents are empty."""
        rows = np.zeros((stop - self._next, 2), np.int64)
        rows[numbers - self._next] = sizes.reshape(-1, 2)
        self._offsets.extend(rows.cumsum() + len(self._words.values))


class KeptWordOrder:
    """Loads word order once that repays, and keeps it current in one epoch."""

    def __init__(self, store: Store, memory_limit: int) -> None:
        self._store, self._most_words = store, int(memory_limit * _SHARE) // 4
        self._lock = threading.Lock()
        self._spent = 0
        self._loading: Loading[WordOrder] | None = None
        self._order: WordOrder | None = None

    def at(self, state: State, rules: Rules, transaction: Transaction | None) -> WordOrder | None:
        """Threads that call this together must all be at the same state."""
        order = self._order
        if order and order.state.version == state.version:
            return order
        if state.tokens > self._most_words:
            return None
        if transaction is None:
            raise NeedsTransaction
        self._spent += _A_PHRASE
        is_due = self._spent >= LOAD_SHARE * (_A_LOAD + state.tokens)
        with self._lock:
            if not self._order and not self._loading and is_due:
                self._loading = Loading(
                    self._store, WordOrder, Collection(transaction, state, rules)
                )
        if loading := self._loading:
            loading.wait()
        with self._lock:
            return self._caught_up(transaction, state)

    def note_verified(self, words: int) -> None:
        self._spent += _A_WORD * words

    def close(self) -> None:
        if self._loading:
            self._loading.cancel()

    def _caught_up(self, transaction: Transaction, state: State) -> WordOrder | None:
        if (loading := self._loading) and loading.is_done:
            self._loading = None
            self._order = loading.result()
        order = self._order
        # One that was loaded from a later snapshot lacks what has been removed since this one.
        if not order or not versions_since(transaction, state, order.state.version):
            return None
        if order.state.version != state.version:
            self._order = None  # so that a failure leaves no half-updated copy behind
            order.catch_up(transaction, state)
            self._order = order
        return order
