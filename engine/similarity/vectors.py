"""The whole collection as unit vectors, under the idf of the snapshot that was read."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np
from scipy.sparse import csr_matrix

from engine.collection import Collection, Rules
from engine.counts import CountRows, Floats, Ints, offsets_of
from engine.parts import parent_id, part_id
from engine.similarity.texts import LookUp, counted, in_database
from engine.storage import captions, documents

Matrix: TypeAlias = "csr_matrix[np.float64]"
_Counts: TypeAlias = "csr_matrix[np.int32]"

# Decoding is quickest in pieces whose temporary arrays stay in the processor's cache.
_ENTRIES_A_READ = 50_000


@dataclass(frozen=True, slots=True)
class Vectors:
    """Rows are in order of id, so a tie goes to the lower row. Columns are term ids.

    Weights are magnitudes. A negative idf is negative in every row, so no cosine can tell.
    """

    ids: list[str]
    matrix: Matrix
    lengths: Ints
    #: By column, with its sign; 0 for a term that no document has.
    idf: Floats
    rules: Rules

    def of_texts(self, texts: Iterable[str], look_up: LookUp) -> Matrix:
        """Outside texts, weighted as queries are: terms that no document has are ignored."""
        counts = _counts_of(texts, self.rules, look_up, len(self.idf))
        return _unit_rows(counts, self.idf, self.rules)


def read_vectors(collection: Collection, *, parts: bool = False) -> Vectors:
    """A split collection gives whole documents, as if it were not split, unless `parts` is set."""
    state, rules = collection.state, collection.rules
    ids, counts = _stored_counts(collection)
    if rules.settings.is_split and not parts:
        ids, counts = _joined(collection, ids, counts)
    order = sorted(range(len(ids)), key=ids.__getitem__)
    counts = counts[np.array(order, np.int64)]
    frequencies = np.bincount(counts.indices, minlength=state.next_term)
    idf = np.where(frequencies > 0, rules.weighting.idf(len(ids), frequencies), 0.0)
    lengths = _as_rows(counts).row_sums(counts.data).astype(np.int64)
    matrix = _unit_rows(counts, idf, rules)
    return Vectors(list(map(ids.__getitem__, order)), matrix, lengths, idf, rules)


def no_vectors(rules: Rules) -> Vectors:
    return Vectors([], csr_matrix((0, 0)), np.empty(0, np.int64), np.empty(0), rules)


def _stored_counts(collection: Collection) -> tuple[list[str], _Counts]:
    state = collection.state
    step = state.next_document * _ENTRIES_A_READ // (state.postings + 1) + 1
    pages = [
        page
        for start in range(0, state.next_document, step)
        for page in documents.counts_in_range(collection.transaction, state, start, start + step)
    ]
    ids = list(chain.from_iterable(page.ids for page in pages))
    return ids, _stacked([page.rows for page in pages], state.next_term)


def _joined(
    collection: Collection, part_ids: Sequence[str], counts: _Counts
) -> tuple[list[str], _Counts]:
    """Each parent's counts: the sum of its parts', with the title that all carry counted once."""
    sizes = Counter(map(parent_id, part_ids))
    ids, offsets = list(sizes), offsets_of(list(sizes.values()))
    ones = np.ones(len(part_ids), np.int32)
    membership = csr_matrix((ones, ones.cumsum() - 1, offsets), shape=(len(ids), len(part_ids)))
    first_parts = [part_id(parent, 1) for parent in ids]
    titles = captions.titles(collection.transaction, first_parts)
    in_order = (titles.get(part, "") for part in first_parts)
    repeated = _counts_of(in_order, collection.rules, in_database(collection), counts.shape[1])
    repeated.data *= np.repeat(np.diff(offsets) - 1, np.diff(repeated.indptr))
    joined: _Counts = membership @ counts - repeated
    joined.sort_indices()
    return ids, joined


def _counts_of(texts: Iterable[str], rules: Rules, look_up: LookUp, width: int) -> _Counts:
    batches = counted(texts, rules.analyzer, look_up, width)
    widest = max((int(rows.keys.max(initial=0)) for rows in batches), default=0)
    return _stacked(batches, max(widest + 1, width))[:, :width]


def _stacked(batches: Sequence[CountRows], width: int) -> _Counts:
    nothing = np.empty(0, np.int32)
    counts = np.concatenate([nothing, *(rows.counts for rows in batches)])
    keys = np.concatenate([nothing, *(rows.keys for rows in batches)])
    offsets = offsets_of(np.concatenate([nothing, *(rows.sizes for rows in batches)]))
    return csr_matrix((counts, keys, offsets), shape=(len(offsets) - 1, width))


def _unit_rows(counts: _Counts, idf: Floats, rules: Rules) -> Matrix:
    """Takes over the arrays of `counts`."""
    rows = _as_rows(counts)
    weights = rules.weighting.tf(rows.counts).astype(np.float64, copy=False)
    weights *= np.abs(idf).take(rows.keys)
    norms = np.sqrt(rows.row_sums(np.square(weights)))
    weights /= np.repeat(np.where(norms > 0, norms, 1), rows.sizes)
    matrix = csr_matrix((weights, counts.indices, counts.indptr), shape=counts.shape)
    matrix.eliminate_zeros()
    return matrix


def _as_rows(counts: _Counts) -> CountRows:
    return CountRows(counts.indptr, counts.indices, counts.data)
