"""termdex in PostgreSQL, and PostgreSQL's own full-text search on the same server."""

import psycopg

from benchmarks.engines import Engine, K
from benchmarks.engines.termdex import Termdex
from engine import Index

_SCHEMA = "benchmark"


class TermdexInPostgres(Termdex):
    def __init__(self, folder, analysis, url):
        super().__init__(folder, analysis)
        self._url = url

    def open(self):
        self.index = Index(self._url, schema=_SCHEMA, **self.analysis.settings)

    def discard(self):
        super().discard()
        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute(f"DROP SCHEMA {_SCHEMA} CASCADE; CHECKPOINT")


class TextSearch(Engine):
    """Loaded by COPY and indexed afterwards. Its English drops stop words, to its advantage."""

    name = "tsvector and GIN"

    def __init__(self, folder, analysis, url):
        super().__init__(folder, analysis)
        self._connection = psycopg.connect(url, autocommit=True)

    def build(self, documents):
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL maintenance_work_mem = '512MB'; CREATE TABLE docs (id text, body text, "
                "words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED)"
            )
            with cursor.copy("COPY docs (id, body) FROM STDIN") as copy:
                for each in documents:
                    copy.write_row((each.id, each.content.replace("\0", " ")))
            cursor.execute(
                "ALTER TABLE docs ADD PRIMARY KEY (id); CREATE INDEX ON docs USING gin (words)"
            )

    def settle(self):
        self._connection.execute("VACUUM ANALYZE")

    def search(self, query):
        return self._connection.execute(
            "SELECT id FROM docs, to_tsquery('english', %s) AS query WHERE words @@ query "
            "ORDER BY ts_rank(words, query) DESC LIMIT %s",
            (" | ".join(query.split()), K),
        ).fetchall()

    def discard(self):
        self._connection.execute("DROP TABLE docs; CHECKPOINT")
        self._connection.close()
        super().discard()
