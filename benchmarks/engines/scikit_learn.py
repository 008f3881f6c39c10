"""scikit-learn's TF-IDF, in memory, with a sparse product for each query."""

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.analyses import TRIGRAMS
from benchmarks.engines import Engine, K


class ScikitLearn(Engine):
    name = "scikit-learn"

    def build(self, documents):
        self._ids = np.array([each.id for each in documents], object)
        if self.analysis == TRIGRAMS:
            options = {"analyzer": "char_wb", "ngram_range": (3, 3)}
        else:
            options = {"analyzer": self.analysis.terms}
        self._vectorizer = TfidfVectorizer(sublinear_tf=True, dtype=np.float32, **options)
        self._matrix = self._vectorizer.fit_transform(each.content for each in documents)
        self._by_term = self._matrix.T.tocsr()

    def search(self, query):
        return self._best(self._vectorizer.transform([query]), K)

    def similar_at(self, position):
        return self._best(self._matrix[position], K + 1)

    def _best(self, vector, count):
        scores = vector @ self._by_term
        best = (
            np.argpartition(-scores.data, count)[:count]
            if scores.nnz > count
            else np.arange(scores.nnz)
        )
        return self._ids[scores.indices[best[np.argsort(-scores.data[best])]]]
