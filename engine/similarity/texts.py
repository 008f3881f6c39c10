"""Counting the terms of texts that are not stored, in bulk as a write does."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import pairwise

import numpy as np

from engine.analysis import Analyzer
from engine.collection import Collection
from engine.counts import CountRows, offsets_of
from engine.indexing.batch import BATCH_CHARACTERS
from engine.indexing.numbering import CompiledNumbering, Lines
from engine.indexing.vocabulary import Vocabulary
from engine.storage import terms

#: Those of the given terms that a collection has, with their ids.
LookUp = Callable[[list[str]], terms.Terms]


def in_database(collection: Collection) -> LookUp:
    return partial(terms.named, collection.transaction)


def all_terms(collection: Collection) -> dict[str, int]:
    return terms.ids_by_name(collection.transaction, 0, collection.state.next_term)


def in_memory(term_ids: dict[str, int]) -> LookUp:
    """For use after the transaction. It gives no frequencies."""

    def look_up(names: list[str]) -> terms.Terms:
        known = list(filter(term_ids.__contains__, names))
        ids = np.fromiter(map(term_ids.__getitem__, known), np.int64, len(known))
        return terms.Terms(ids, known, ids[:0], ids[:0])

    return look_up


def counted(
    texts: Iterable[str], analyzer: Analyzer, look_up: LookUp, next_term: int
) -> list[CountRows]:
    """A row for each text, in batches. Unknown terms get ids from `next_term` on."""
    contents = [text.encode(errors="replace") for text in texts]
    offsets = offsets_of(list(map(len, contents)))
    cuts = offsets.searchsorted(np.arange(0, offsets[-1], BATCH_CHARACTERS)).tolist()
    bounds = pairwise(sorted({0, *cuts, len(contents)}))
    batches = [Lines.joining(contents[start:stop]) for start, stop in bounds]
    # Three times over, because the comparison that follows often loads numba anyway.
    compiled = CompiledNumbering.repays(3 * sum(each.work for each in batches))
    vocabulary = Vocabulary(analyzer, next_term, compiled=compiled)
    words = map(vocabulary.tokenize, batches)
    return [CountRows.tally(*vocabulary.term_ids(each, look_up)) for each in words]
