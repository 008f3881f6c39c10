"""Top-k straight from the tables: reads the query's postings, the norms and a few documents."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from engine.collection import Collection
from engine.counts import CountRows, Floats, Ints, Mask
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search.ranking import (
    LEAST_SCORE,
    TIE_MARGIN,
    Candidates,
    Cut,
    Top,
    Vector,
    final_scores,
    hits_of,
)
from engine.search.selection import Selection, Selections
from engine.storage import documents, postings, segments, terms
from engine.storage.transaction import Transaction
from engine.weighting import bm25_saturations, bm25_tf, norm_bounds

_RESCORED_AT_ONCE = 5000


class NormBounds:
    """The live documents and the limits of their norms. Valid for one version of a collection."""

    def __init__(self, collection: Collection) -> None:
        state = collection.state
        self.version = state.version
        self.segments = [span.id for span in segments.spans(collection.transaction)]
        self.norms = segments.live_norms(collection.transaction, state)
        self.slack = (
            collection.rules.weighting.slack(state.documents, state.reference_documents)
            if state.changes
            else 0.0
        )
        self.saturations: Floats | None = None  # by document number, once BM25 has been asked for
        self.selections: Selections = {}


class PlainRanker:
    def __init__(self, collection: Collection, bounds: NormBounds) -> None:
        self._transaction = collection.transaction
        self._analyzer, self._weighting = collection.rules.analyzer, collection.rules.weighting
        self._bounds = bounds
        self.rules, self.state = collection.rules, collection.state
        self.is_split = self.rules.settings.is_split
        self.numbers, self.selections = bounds.norms.numbers, bounds.selections

    @cached_property
    def live(self) -> Mask:
        return np.ones(len(self.numbers), np.bool_)

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]:
        rankings = []
        for text in texts:
            counted = Counter(self._analyzer.analyze(text))
            known = terms.named(self._transaction, list(counted))
            counts = np.array([counted[name] for name in known.names], np.int64)
            rankings.append(self._rank(known, counts, cut, excluded=None))
        return rankings

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        numbers, _, rows = documents.counts_with_id(self._transaction, self.state, document_id)
        if not len(numbers):
            raise DocumentNotFoundError(document_id)
        known = terms.with_ids(self._transaction, rows.keys)
        return self._rank(known, rows.counts, cut, excluded=int(numbers[0]))

    def known(self, names: Sequence[str]) -> terms.Terms:
        return terms.named(self._transaction, names)

    def holding(self, term_ids: Ints) -> Mask:
        return self._sums(term_ids, np.ones(len(term_ids)), lambda rows: rows.counts * 1.0) > 0

    def holding_all(self, term_ids: Ints) -> Selection:
        held = np.ones(len(self.numbers), np.bool_)
        for at in range(len(term_ids)):
            held &= self.holding(term_ids[at : at + 1])
        return Selection(held)

    def word_order(self, transaction: Transaction | None) -> None:
        return None

    def note_verified(self, words: int) -> None:
        pass

    def top(self, vector: Vector, allowed: Selection | None, min_score: float) -> Top:
        is_cosine = vector.scoring == "cosine"
        sums = self._sums(
            vector.terms.ids, vector.weights, self._cosine_tf if is_cosine else self._bm25_tf
        )
        slots = ((sums > 0) & allowed.mask if allowed else sums > 0).nonzero()[0]
        sums, norms = sums[slots], self._bounds.norms
        least, most = (
            norm_bounds(norms.squares[slots], norms.tf_squares[slots], self._bounds.slack)
            if is_cosine
            else (1.0, 1.0)
        )

        def to_depth(depth: int) -> Candidates:
            """The documents whose best possible score reaches the depth-th worst possible one."""
            threshold = min_score
            if len(slots) > depth:
                worst = sums / most
                worst.partition(-depth)
                threshold = max(threshold, worst[-depth])
            kept = (sums >= (threshold - TIE_MARGIN) * least).nonzero()[0]
            numbers = self.numbers[slots[kept]]
            if is_cosine:
                ids, live_norms = self._live_norms(numbers)
                return Candidates(slots[kept], ids, sums[kept] / live_norms)
            return Candidates(slots[kept], documents.ids_of(self._transaction, numbers), sums[kept])

        return to_depth

    def _rank(self, query: terms.Terms, counts: Ints, cut: Cut, excluded: int | None) -> list[Hit]:
        idf = self._weighting.idf(self.state.documents, query.frequencies)
        weights = self._weighting.query_weights(self._weighting.tf(counts), idf)
        if not weights.any() or not cut.depth:
            return []
        allowed = None if excluded is None else Selection(self.numbers != excluded)
        vector = Vector("cosine", query, idf, weights)
        _, ids, scores = self.top(vector, allowed, cut.min_score)(cut.depth)
        hits = sorted(hits_of(ids, final_scores(scores, vector.most).tolist()))
        hits.sort(key=lambda hit: -hit.score)
        least = max(cut.min_score, LEAST_SCORE)
        return [hit for hit in hits[cut.offset : cut.depth] if hit.score >= least]

    def _sums(self, term_ids: Ints, weights: Floats, tf: Callable[[CountRows], Floats]) -> Floats:
        """By slot, the sum of each term's weight times its tf. The term ids ascend."""
        sums = np.zeros(self.state.next_document)
        blocks = postings.of_terms(self._transaction, self.state, self._bounds.segments, term_ids)
        for owners, rows in blocks:
            products = tf(rows)
            products *= np.repeat(weights[term_ids.searchsorted(owners)], rows.sizes)
            np.add.at(sums, rows.keys, products)
        return sums.take(self.numbers)

    def _cosine_tf(self, rows: CountRows) -> Floats:
        return self._weighting.tf(rows.counts)

    def _bm25_tf(self, rows: CountRows) -> Floats:
        if self._bounds.saturations is None:
            numbers, found = segments.lengths(self._transaction, self.state)
            lengths = np.zeros(self.state.next_document)
            lengths[numbers] = found
            average = self.state.tokens / self.state.documents
            self._bounds.saturations = bm25_saturations(lengths, average)
        return bm25_tf(rows.counts, self._bounds.saturations.take(rows.keys))

    def _live_norms(self, numbers: Ints) -> tuple[list[str], Floats]:
        ids: list[str] = []
        squares = np.empty(len(numbers))
        for start in range(0, len(numbers), _RESCORED_AT_ONCE):
            some = slice(start, start + _RESCORED_AT_ONCE)
            if self.state.changes:
                _, found, rows = documents.counts_of(self._transaction, self.state, numbers[some])
                term_ids, owners = np.unique(rows.keys, return_inverse=True)
                frequencies = terms.with_ids(self._transaction, term_ids).frequencies
                idf = self._weighting.idf(self.state.documents, frequencies)
                squares[some] = self._weighting.squared_norms(rows, idf[owners])[0]
            else:  # nothing has moved since the stored norms were computed
                found = documents.ids_of(self._transaction, numbers[some])
                norms = self._bounds.norms
                squares[some] = norms.squares[norms.numbers.searchsorted(numbers[some])]
            ids += found
        return ids, np.sqrt(squares)
