"""What the survey works on: a collection, input files, and the same texts in a plain table."""

import sqlite3
from dataclasses import replace
from functools import cache

import psycopg

from benchmarks.corpora import write_records
from benchmarks.engines import K
from benchmarks.timing import call_times, seconds_of, summary
from engine import Index
from engine.semantic import DEFAULT_MODEL

ONE_ROW, TEN_ROWS, READING = "reading a row", "reading ten rows", "reading all"
COMMIT, WRITING, ENCODING = "committing a row", "writing all", "the encoder alone"
SURVEYED = "surveyed"

_DOCUMENTS = 30_000
_RECORDS = 1000
# Encoding is slow, so all that needs embeddings works on a collection of so many.
_EMBEDDED = 50
_MOST_CALLS = 200
_SECONDS_A_CALL = 0.2
_SECONDS_TO_REPEAT = 0.4
_TABLE = "CREATE TABLE {} (id text PRIMARY KEY, text text)"


class Subject:
    """Calls take their number, and so get a new query or document each time."""

    def __init__(self, run):
        self._run, self.folder = run, run.folder()
        self.documents = [
            replace(each, metadata={"label": max("aeio", key=each.text.count), "year": at % 100})
            for at, each in enumerate(run.corpus.documents[:_DOCUMENTS])
        ]
        self._few = self.documents[:_EMBEDDED]
        self.sample = self.documents[:: max(len(self.documents) // _RECORDS, 1)][:_RECORDS]
        self.queries = run.corpus.all_queries
        self.plain_cost = cache(self._plain_cost)
        self._plain = self._connect()

    def fill(self):
        self._write_table("plain")
        self._write_files()
        with self.open() as index, self.open("few") as few:
            index.add(self.documents)
            few.add(self._few)

    def close(self):
        self._plain.close()

    def open(self, name=SURVEYED):
        target, schema = self.place(name)
        return Index(target, schema=schema)

    def arguments(self, name=SURVEYED):
        target, schema = self.place(name)
        return ["--db", target, *(["--schema", schema] if schema else [])]

    def query(self, number):
        return self.queries[number % len(self.queries)]

    def document(self, number):
        return self.sample[number % len(self.sample)]

    def timed(self, call):
        """The first call and, unless that was slow, the mean of some more."""
        (first,) = call_times(call, [0])
        later = range(1, _MOST_CALLS if first < _SECONDS_TO_REPEAT else 1)
        times = call_times(call, later, _SECONDS_A_CALL)
        return summary(times)._replace(first=first) if times else first

    def row(self, work, figure, plain, cost=None):
        peer = {plain: cost or self.plain_cost(plain)}
        self._run.row(work, figure, peer, database=self.database)

    def _plain_cost(self, name):
        def read(number, count):
            ids = [self.document(number + at).id for at in range(count)]
            marks = ", ".join([self.mark] * count)
            self._plain.execute(f"SELECT * FROM plain WHERE id IN ({marks})", ids).fetchall()

        def commit(number):
            row = f"new{number}", self.document(number).text.replace("\0", " ")
            self._plain.execute(f"INSERT INTO plain VALUES ({self.mark}, {self.mark})", row)

        if name == ENCODING:
            from engine.semantic.encoder import Encoder

            texts = [each.content for each in self._few]
            return seconds_of(lambda: Encoder(DEFAULT_MODEL).encode_all(texts, None))
        calls = {
            ONE_ROW: lambda number: read(number, 1),
            TEN_ROWS: lambda number: read(number, K),
            READING: lambda _: self._plain.execute("SELECT * FROM plain").fetchall(),
            COMMIT: commit,
            WRITING: lambda number: self._write_table(f"plain{number}"),
        }
        return summary(call_times(calls[name], range(_MOST_CALLS), _SECONDS_A_CALL)).value

    def _rows(self):
        return ((each.id, each.content.replace("\0", " ")) for each in self.documents)

    def _write_files(self):
        ids = [each.id for each in self.sample]
        files = {
            "corpus": (
                {"id": each.id, "text": each.content, **each.metadata} for each in self.documents
            ),
            "records": ({"id": each.id, "text": each.text} for each in self.sample),
            "queries": ({"_id": at, "text": self.query(at)} for at in range(_RECORDS)),
            "pairs": ({"a": a, "b": ids[at - 1], "label": at % 2} for at, a in enumerate(ids)),
        }
        for name, records in files.items():
            write_records(self.folder / f"{name}.jsonl", records)
        judged = (f"{at} 0 {name} 1\n" for at, name in enumerate(ids[:100]))
        (self.folder / "qrels.txt").write_text("".join(judged), encoding="utf-8")


class InSqlite(Subject):
    database, driver, mark = "SQLite", "sqlite3", "?"

    def place(self, name):
        return str(self.folder / f"{name}.db"), None

    def _connect(self):
        connection = sqlite3.connect(self.folder / "plain.db", isolation_level=None)
        connection.execute("PRAGMA journal_mode = WAL")
        return connection

    def _write_table(self, name):
        self._plain.execute("BEGIN")
        self._plain.execute(_TABLE.format(name))
        self._plain.executemany(f"INSERT INTO {name} VALUES (?, ?)", self._rows())
        self._plain.execute("COMMIT")


class InPostgres(Subject):
    database, driver, mark = "PostgreSQL", "psycopg", "%s"

    def place(self, name):
        self._schemas.add(schema := f"survey_{name}")
        return self._run.postgres_url, schema

    def close(self):
        self._plain.execute(f"DROP SCHEMA IF EXISTS {', '.join(self._schemas)} CASCADE")
        super().close()

    def _connect(self):
        self._schemas = {"survey_plain"}
        connection = psycopg.connect(self._run.postgres_url, autocommit=True)
        connection.execute("CREATE SCHEMA survey_plain; SET search_path = survey_plain")
        return connection

    def _write_table(self, name):
        with self._plain.transaction(), self._plain.cursor() as cursor:
            cursor.execute(_TABLE.format(name))
            with cursor.copy(f"COPY {name} FROM STDIN") as copy:
                for row in self._rows():
                    copy.write_row(row)
