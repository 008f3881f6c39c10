"""termdex on SQLite."""

from benchmarks.engines import Engine, K
from engine import Document, Index


class Termdex(Engine):
    name = "termdex"

    @property
    def path(self):
        return self.folder / "termdex.db"

    def build(self, documents):
        self.open()
        with self.index:
            self.index.add(documents)

    def open(self):
        self.index = Index(self.path, **self.analysis.settings)

    def settle(self):
        self.open()
        self.index.warm()

    def search(self, query):
        return self.index.search(query, K)

    def add(self, name, text):
        self.index.add([Document(name, text)])

    def discard(self):
        self.index.close()
        super().discard()
