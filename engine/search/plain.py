"""Top-k straight from the tables: reads the query's postings, the norms and a few documents."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from engine.collection import Collection
from engine.counts import Floats, Ints
from engine.errors import DocumentNotFoundError
from engine.results import Hit
from engine.search.ranking import TIE_MARGIN, Cut, best_hits
from engine.storage import documents, postings, segments, terms
from engine.weighting import norm_bounds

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


class PlainRanker:
    def __init__(self, collection: Collection, bounds: NormBounds) -> None:
        self._transaction, self._state = collection.transaction, collection.state
        self._analyzer, self._weighting = collection.rules.analyzer, collection.rules.weighting
        self._bounds = bounds

    def search(self, texts: Sequence[str], cut: Cut) -> list[list[Hit]]:
        rankings = []
        for text in texts:
            counted = Counter(self._analyzer.analyze(text))
            known = terms.named(self._transaction, list(counted))
            counts = np.array([counted[name] for name in known.names], np.int64)
            rankings.append(self._rank(known, counts, cut, excluded=None))
        return rankings

    def similar(self, document_id: str, cut: Cut) -> list[Hit]:
        numbers, _, rows = documents.counts_with_id(self._transaction, self._state, document_id)
        if not len(numbers):
            raise DocumentNotFoundError(document_id)
        known = terms.with_ids(self._transaction, rows.keys)
        return self._rank(known, rows.counts, cut, excluded=int(numbers[0]))

    def _rank(self, query: terms.Terms, counts: Ints, cut: Cut, excluded: int | None) -> list[Hit]:
        idf = self._weighting.idf(self._state.documents, query.frequencies)
        weights = self._weighting.tf(counts) * idf
        if not weights.any() or not cut.depth:
            return []
        dots = self._dot_products(query.ids, weights * idf / np.sqrt(np.square(weights).sum()))
        if excluded is not None:
            dots[excluded] = 0
        numbers = self._candidates(dots, cut)
        ids, norms = self._live_norms(numbers)
        return best_hits([0, len(ids)], ids, dots[numbers] / norms, cut)[0]

    def _dot_products(self, term_ids: Ints, weights: Floats) -> Floats:
        """By document number. Each weight already holds the document's idf for its term."""
        dots = np.zeros(self._state.next_document)
        blocks = postings.of_terms(self._transaction, self._state, self._bounds.segments, term_ids)
        for owners, rows in blocks:
            products = self._weighting.tf(rows.counts)
            products *= np.repeat(weights[term_ids.searchsorted(owners)], rows.sizes)
            np.add.at(dots, rows.keys, products)
        return dots

    def _candidates(self, dots: Floats, cut: Cut) -> Ints:
        """The documents whose best possible score reaches the depth-th worst possible one."""
        norms = self._bounds.norms
        dots = dots.take(norms.numbers)
        matched = (dots > 0).nonzero()[0]
        dots = dots[matched]
        least, most = norm_bounds(
            norms.squares[matched], norms.tf_squares[matched], self._bounds.slack
        )
        threshold = cut.min_score
        if len(matched) > cut.depth:
            worst = np.divide(dots, most, out=most)
            worst.partition(-cut.depth)
            threshold = max(threshold, worst[-cut.depth])
        return norms.numbers[matched[dots >= (threshold - TIE_MARGIN) * least]]

    def _live_norms(self, numbers: Ints) -> tuple[list[str], Floats]:
        ids: list[str] = []
        squares = np.empty(len(numbers))
        for start in range(0, len(numbers), _RESCORED_AT_ONCE):
            some = slice(start, start + _RESCORED_AT_ONCE)
            if self._state.changes:
                _, found, rows = documents.counts_of(self._transaction, self._state, numbers[some])
                term_ids, owners = np.unique(rows.keys, return_inverse=True)
                frequencies = terms.with_ids(self._transaction, term_ids).frequencies
                idf = self._weighting.idf(self._state.documents, frequencies)
                squares[some] = self._weighting.squared_norms(rows, idf[owners])[0]
            else:  # nothing has moved since the stored norms were computed
                found = documents.ids_of(self._transaction, numbers[some])
                norms = self._bounds.norms
                squares[some] = norms.squares[norms.numbers.searchsorted(numbers[some])]
            ids += found
        return ids, np.sqrt(squares)
