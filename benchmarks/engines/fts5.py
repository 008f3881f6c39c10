"""SQLite's FTS5, over a table of the texts."""

import sqlite3

from benchmarks.analyses import CJK, STEMS, TRIGRAMS
from benchmarks.engines import Engine, K

# The tokenizer, and what it is given. None of its own finds a CJK word of one or two letters.
_TOKENIZING = {
    STEMS.description: ("porter unicode61", "text"),
    TRIGRAMS.description: ("trigram", "' ' || text || ' '"),
    CJK.description: ("ascii", "terms(text)"),
}
# This takes a third less time than ORDER BY rank.
_SEARCH = f"""SELECT id FROM texts WHERE rowid IN
    (SELECT rowid FROM docs WHERE docs MATCH ? ORDER BY bm25(docs) LIMIT {K})"""


def expression(terms, joint="OR"):
    return f" {joint} ".join(f'"{term}"' for term in terms)


class Fts5(Engine):
    name = "FTS5"
    # Merging is put off until `settle`.
    _OPTIONS = (("automerge", 0), ("crisismerge", 1000))

    @property
    def path(self):
        return self.folder / "fts5.db"

    def build(self, documents):
        tokenizer, given = _TOKENIZING[self.analysis.description]
        self.open()
        self._connection.create_function("terms", 1, lambda t: " ".join(self.analysis.terms(t)))
        with self._connection as connection:
            connection.execute("CREATE TABLE texts (id, text)")
            connection.execute(
                f"CREATE VIRTUAL TABLE docs USING fts5(text, content=texts, tokenize='{tokenizer}')"
            )
            connection.executemany("INSERT INTO docs (docs, rank) VALUES (?, ?)", self._OPTIONS)
            rows = ((each.id, each.content) for each in documents)
            connection.executemany("INSERT INTO texts VALUES (?, ?)", rows)
            connection.execute(f"INSERT INTO docs (rowid, text) SELECT rowid, {given} FROM texts")

    def open(self):
        self._connection = sqlite3.connect(self.path)
        self._connection.execute("PRAGMA mmap_size = 2000000000")

    def settle(self):
        with self._connection as connection:
            connection.execute("INSERT INTO docs (docs) VALUES ('optimize')")

    def search(self, query):
        terms = query.split() if self.analysis == STEMS else self.analysis.terms(query)
        return self.match(expression(terms))

    def match(self, expression):
        return self._connection.execute(_SEARCH, [expression]).fetchall()

    def discard(self):
        self._connection.close()
        super().discard()


class Fts5Merging(Fts5):
    """As it comes, it merges while it builds."""

    name = "FTS5 (default merging)"
    _OPTIONS = ()
