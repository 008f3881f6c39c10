"""The check that no speed was bought with a wrong answer."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer


class Exhaustive:
    """scikit-learn, fitted on termdex's own terms, scoring every document."""

    def __init__(self, corpus, analyze):
        self.ids = corpus.ids
        self._vectorizer = TfidfVectorizer(analyzer=analyze, sublinear_tf=True)
        self._by_term = self._vectorizer.fit_transform(corpus.texts).T.tocsr()

    def verify(self, hits, text, excluded=None, k=10):
        product = self._vectorizer.transform([text]) @ self._by_term
        scores = product.data.round(9)
        least = np.partition(scores, -k - 1)[-k - 1] if len(scores) > k else 0
        best = np.flatnonzero(scores >= least)
        ranked = sorted((-scores[at], self.ids[product.indices[at]]) for at in best)
        expected = [(name, -score) for score, name in ranked if name != excluded][:k]
        if [hit.id for hit in hits] != [name for name, _ in expected] or not np.allclose(
            [hit.score for hit in hits], [score for _, score in expected], rtol=0, atol=1e-8
        ):
            raise AssertionError(f"for {text[:80]!r}, termdex found {hits}, not {expected}")
