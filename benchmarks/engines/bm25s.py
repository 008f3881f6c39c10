"""bm25s, in memory."""

import bm25s
import numpy as np
import Stemmer

from benchmarks.analyses import STEMS
from benchmarks.engines import Engine, K

_STEMMER = Stemmer.Stemmer("english")


class Bm25s(Engine):
    name = "bm25s"

    def build(self, documents):
        self._ids = np.array([each.id for each in documents], object)
        texts = [each.content for each in documents]
        if self.analysis == STEMS:
            tokens = bm25s.tokenize(texts, stopwords=None, stemmer=_STEMMER, show_progress=False)
        else:
            tokens = list(map(self.analysis.terms, texts))
        # Otherwise each model compiles its own matrix builder.
        self._model = bm25s.BM25(backend="numba", csc_backend="scipy", auto_compile=False)
        self._model.index(tokens, show_progress=False)

    def settle(self):
        self._model.save(self.folder, show_progress=False)
        np.save(self.folder / "ids.npy", self._ids.astype(str))
        self.search("a")  # numba compiles

    def open(self):
        """Without numba, which it would take seconds to compile in each process."""
        options = {"backend": "numpy", "auto_compile": False}
        self._model = bm25s.BM25.load(self.folder, mmap=True, override_params=options)
        self._ids = np.load(self.folder / "ids.npy", mmap_mode="r")

    def search(self, query):
        return self.search_many([query], threads=0)

    def search_many(self, queries, threads):
        tokens = list(map(self.analysis.terms, queries))  # far quicker than bm25s.tokenize
        found = self._model.retrieve(tokens, k=K, n_threads=threads, show_progress=False)
        return self._ids[found.documents]
