"""termdex and its peers behind one interface. Constructing one indexes the run's corpus.

All fold case, stem English and keep stop words, and all return the ids of the top ten.
"""

import re
import shutil
import sqlite3

import bm25s
import numpy as np
import Stemmer
import tantivy
from sklearn.feature_extraction.text import TfidfVectorizer

from engine import Document, Index

K = 10


class Engine:
    folder = None

    def megabytes(self):
        return sum(file.stat().st_size for file in self.folder.iterdir()) / 1e6

    def discard(self):
        if self.folder:
            shutil.rmtree(self.folder)


class Termdex(Engine):
    name = "termdex"

    def __init__(self, run, documents=None):
        self.folder = run.folder()
        self.path = self.folder / "termdex.db"
        with Index(self.path) as self.index:
            self.index.add(documents or run.corpus.documents)

    def search(self, query):
        return self.index.search(query, K)

    def add(self, name, text):
        self.index.add([Document(name, text)])

    def discard(self):
        self.index.close()
        super().discard()


class Tantivy(Engine):
    name = "tantivy"
    indexed = "freq"  # positions would only slow it down

    def __init__(self, run):
        self.folder = run.folder()
        schema = tantivy.SchemaBuilder()
        schema.add_text_field("id", stored=True, tokenizer_name="raw", index_option="basic")
        schema.add_text_field(
            "text", stored=True, tokenizer_name="en_stem", index_option=self.indexed
        )
        self.index = tantivy.Index(schema.build(), path=str(self.folder))
        writer = self.index.writer(heap_size=512_000_000)
        for name, text in zip(run.corpus.ids, run.corpus.texts, strict=True):
            writer.add_document(tantivy.Document(id=name, text=text))
        writer.commit()
        writer.wait_merging_threads()
        self._reload()
        self._writer = None

    def search(self, query):
        return self._ids(self.index.parse_query(query, ["text"]), K)

    def address(self, name):
        query = tantivy.Query.term_query(self.index.schema, "id", name, index_option="basic")
        return self._searcher.search(query, 1, count=False).hits[0][1]

    def similar(self, name):
        query = tantivy.Query.more_like_this_query(
            self.address(name), min_doc_frequency=1, min_term_frequency=1
        )
        return self._ids(query, K + 1)

    def add(self, name, text):
        self._writer = self._writer or self.index.writer(num_threads=1)
        self._writer.add_document(tantivy.Document(id=name, text=text))
        self._writer.commit()
        self._reload()

    def discard(self):
        if self._writer:
            self._writer.wait_merging_threads()
        super().discard()

    def _reload(self):
        self.index.reload()
        self._searcher = self.index.searcher()

    def _ids(self, query, count):
        hits = self._searcher.search(query, count, count=False).hits
        return [self._searcher.doc(address)["id"][0] for _, address in hits]


class Fts5(Engine):
    name = "FTS5"

    def __init__(self, run):
        self.folder = run.folder()
        self.path = self.folder / "fts5.db"
        self.connection = sqlite3.connect(self.path)
        with self.connection:
            self.connection.execute(
                "CREATE VIRTUAL TABLE docs "
                "USING fts5(id UNINDEXED, text, tokenize='porter unicode61')"
            )
            rows = zip(run.corpus.ids, run.corpus.texts, strict=True)
            self.connection.executemany("INSERT INTO docs VALUES (?, ?)", rows)

    def search(self, query):
        return self.match(" OR ".join(f'"{word}"' for word in query.split()))

    def match(self, expression):
        best = "SELECT id FROM docs WHERE docs MATCH ? ORDER BY rank LIMIT ?"
        return self.connection.execute(best, (expression, K)).fetchall()

    def discard(self):
        self.connection.close()
        super().discard()


class Bm25s(Engine):
    name = "bm25s"

    def __init__(self, run):
        self._ids = np.array(run.corpus.ids, object)
        self._stemmer = Stemmer.Stemmer("english")
        tokens = bm25s.tokenize(
            run.corpus.texts, stopwords=None, stemmer=self._stemmer, show_progress=False
        )
        self._model = bm25s.BM25(backend="numba")
        self._model.index(tokens, show_progress=False)

    def search(self, query):
        return self.search_many([query], threads=1)

    def search_many(self, queries, threads):
        # Queries are plain words already, and this is far quicker than bm25s.tokenize.
        tokens = [self._stemmer.stemWords(query.split()) for query in queries]
        found = self._model.retrieve(tokens, k=K, n_threads=threads, show_progress=False)
        return self._ids[found.documents]


class _Stems(dict):
    """Stems each distinct word once."""

    stem = Stemmer.Stemmer("english").stemWord

    def __missing__(self, word):
        self[word] = stem = self.stem(word)
        return stem


class ScikitLearn(Engine):
    name = "scikit-learn"

    def __init__(self, run):
        self._ids = np.array(run.corpus.ids, object)
        stems, words = _Stems(), re.compile(r"\w+").findall
        self.vectorizer = TfidfVectorizer(
            analyzer=lambda text: list(map(stems.__getitem__, words(text.lower()))),
            sublinear_tf=True,
            dtype=np.float32,
        )
        self.matrix = self.vectorizer.fit_transform(run.corpus.texts)
        self._by_term = self.matrix.T.tocsr()

    def search(self, query):
        return self._best(self.vectorizer.transform([query]), K)

    def similar_at(self, position):
        return self._best(self.matrix[position], K + 1)

    def _best(self, vector, count):
        scores = vector @ self._by_term
        best = (
            np.argpartition(-scores.data, count)[:count]
            if scores.nnz > count
            else np.arange(scores.nnz)
        )
        return self._ids[scores.indices[best[np.argsort(-scores.data[best])]]]
