"""Exhaustive scorers, fitted afresh. They share only the analyzer with the product."""

import math
from collections import Counter

import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

TF = {
    "log": lambda count, length: 1 + math.log(count),
    "raw": lambda count, length: count,
    "relative": lambda count, length: count / length,
    "binary": lambda count, length: 1,
}
IDF = {
    "smooth": lambda n, df: math.log((n + 1) / (df + 1)) + 1,
    "plain": lambda n, df: math.log(n / df),
    "laplace": lambda n, df: math.log(n / (df + 1)),
    "none": lambda n, df: 1,
}


class Oracle:
    """The formulas as the manual writes them, over a dict from id to text."""

    def __init__(self, texts, analyze, tf="log", idf="smooth"):
        self.texts, self._analyze, self._tf, self._idf = dict(texts), analyze, tf, idf
        self.df = Counter(term for text in texts.values() for term in set(analyze(text)))
        self._fit()

    def search(self, query, k=10, excluded=None):
        scores = [(name, round(score, 9)) for name, score in self.scores(query).items()]
        hits = [(name, score) for name, score in scores if score > 0 and name != excluded]
        return sorted(hits, key=lambda hit: (-hit[1], hit[0]))[:k]

    def similar(self, name, k=10):
        return self.search(self.texts[name], k, excluded=name)

    def scores(self, query):
        asked = self._unit_vector(query)
        return {
            name: sum(weight * vector.get(term, 0) for term, weight in asked.items())
            for name, vector in self._vectors.items()
        }

    def _fit(self):
        self._vectors = {name: self._unit_vector(text) for name, text in self.texts.items()}

    def _unit_vector(self, text):
        terms = self._analyze(text)
        weights = {
            term: TF[self._tf](count, len(terms)) * IDF[self._idf](len(self.texts), self.df[term])
            for term, count in Counter(terms).items()
            if term in self.df
        }
        norm = math.hypot(*weights.values())
        return {term: weight / norm for term, weight in weights.items()} if norm else {}


class ScikitOracle(Oracle):
    """For the weightings that scikit-learn has."""

    def _fit(self):
        self._vectorizer = TfidfVectorizer(
            analyzer=self._analyze,
            sublinear_tf=self._tf == "log",
            binary=self._tf == "binary",
            use_idf=self._idf == "smooth",
        )
        if self.df:
            self._matrix = self._vectorizer.fit_transform(self.texts.values())

    def scores(self, query):
        if not self.df:
            return {}
        products = self._matrix @ self._vectorizer.transform([query]).toarray()[0]
        return dict(zip(self.texts, products.tolist(), strict=True))


class Bm25Oracle(Oracle):
    """Lucene's form, with k1 1.2 and b 0.75."""

    def _fit(self):
        self._counts = {name: Counter(self._analyze(text)) for name, text in self.texts.items()}

    def scores(self, query):
        n, asked = len(self.texts), self._analyze(query)
        average = sum(counts.total() for counts in self._counts.values()) / max(n, 1)
        return {
            name: sum(
                math.log(1 + (n - self.df[term] + 0.5) / (self.df[term] + 0.5))
                * counts[term]
                / (counts[term] + 1.2 * (0.25 + 0.75 * counts.total() / average))
                for term in asked
                if term in counts
            )
            for name, counts in self._counts.items()
        }


def oracle_for(texts, analyze, tf="log", idf="smooth"):
    in_scikit = tf != "relative" and idf in ("smooth", "none")
    return (ScikitOracle if in_scikit else Oracle)(texts, analyze, tf, idf)


def assert_same_hits(hits, expected):
    assert [hit.id for hit in hits] == [name for name, _ in expected]
    assert [hit.score for hit in hits] == pytest.approx([score for _, score in expected], abs=2e-9)
