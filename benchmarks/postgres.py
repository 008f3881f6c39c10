"""termdex in PostgreSQL, beside PostgreSQL's own full-text search on the same server."""

import itertools

import psycopg

from benchmarks.engines import Engine, K, Termdex
from benchmarks.run import timed_calls
from engine import Index

_SCHEMA = "benchmark"


class TermdexInPostgres(Termdex):
    def __init__(self, run):
        self._url = run.postgres_url
        with Index(self._url, schema=_SCHEMA) as self.index:
            self.index.add(run.corpus.documents)

    def discard(self):
        self.index.close()
        with psycopg.connect(self._url, autocommit=True) as connection:
            connection.execute(f"DROP SCHEMA {_SCHEMA} CASCADE; CHECKPOINT")


class TextSearch(Engine):
    """Loaded by COPY and indexed afterwards. Its English drops stop words, to its advantage."""

    name = "tsvector and GIN"

    def __init__(self, run):
        self._connection = psycopg.connect(run.postgres_url, autocommit=True)
        with self._connection.transaction(), self._connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL maintenance_work_mem = '512MB'; CREATE TABLE docs (id text, body text, "
                "words tsvector GENERATED ALWAYS AS (to_tsvector('english', body)) STORED)"
            )
            with cursor.copy("COPY docs (id, body) FROM STDIN") as copy:
                for name, text in zip(run.corpus.ids, run.corpus.texts, strict=True):
                    copy.write_row((name, text.replace("\0", " ")))
            cursor.execute(
                "ALTER TABLE docs ADD PRIMARY KEY (id); CREATE INDEX ON docs USING gin (words)"
            )

    def search(self, query):
        return self._connection.execute(
            "SELECT id FROM docs, to_tsquery('english', %s) AS query WHERE words @@ query "
            "ORDER BY ts_rank(words, query) DESC LIMIT %s",
            (" | ".join(query.split()), K),
        ).fetchall()

    def settle(self):
        self._connection.execute("VACUUM ANALYZE")

    def discard(self):
        self._connection.execute("DROP TABLE docs; CHECKPOINT")
        self._connection.close()


def against_its_own_search(run):
    if not run.postgres_url:
        return print("| PostgreSQL is not installed | | | |")
    times = run.build_times(TermdexInPostgres, TextSearch)
    run.row(
        "PostgreSQL: bulk index", times[TermdexInPostgres], {TextSearch.name: times[TextSearch]}
    )
    ours, theirs = run.engine(TermdexInPostgres), run.engine(TextSearch)
    theirs.settle()
    for kind, queries in run.corpus.queries.items():
        peer = {"ts_rank": run.latency(theirs.search, queries)}
        run.row(f"PostgreSQL: `search`, {kind}", run.latency(ours.search, queries), peer)
        for query in queries:
            run.exhaustive.verify(ours.search(query), query)
    numbers = itertools.count()

    def add_and_search(query):
        ours.add(f"new{next(numbers)}", query)
        ours.search(query)

    run.row("PostgreSQL: add one, commit, search", timed_calls(add_and_search, queries), {})
    run.discard(TermdexInPostgres, TextSearch)
