import itertools
import json
import os
import subprocess
import sys
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent
# Kernels check their indices under test, and are cached apart from the unchecked ones.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["NUMBA_CACHE_DIR"] = str(ROOT / ".pytest_cache/numba")
os.environ.pop("TERMDEX_DB", None)

from engine import Index, counts  # noqa: E402
from engine.indexing import batch, segments  # noqa: E402
from engine.search import loading  # noqa: E402
from engine.storage import sqlite_inserts  # noqa: E402
from engine.storage.opening import open_database  # noqa: E402
from tests.postgres_server import PostgresServer, find_programs  # noqa: E402

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_schema_numbers = itertools.count()


@pytest.fixture(scope="session")
def postgres_server():
    programs = find_programs()
    if programs is None:
        reason = "PostgreSQL's programs (initdb, pg_ctl) are not installed, so it is not tested"
        (pytest.fail if os.environ.get("TERMDEX_REQUIRE_ALL") else pytest.skip)(reason)
    with PostgresServer(programs, durable=False) as server:
        yield server


@dataclass
class Place:
    """Where a test's collection is, or will be."""

    target: str
    schema: str | None
    _opened: ExitStack

    def open(self, **options):
        return self._opened.enter_context(Index(self.target, schema=self.schema, **options))

    def sql(self, statement, **parameters):
        """Runs plain SQL, as any other program could, and returns its rows if it has any."""
        from sqlalchemy import text

        with (
            closing(open_database(self.target, self.schema)) as database,
            database._transaction(write=not statement.startswith("SELECT")) as transaction,
        ):
            result = transaction.connection.execute(text(statement), parameters)
            return [tuple(row) for row in result] if result.returns_rows else None

    @property
    def arguments(self):
        return ["--db", self.target, *(["--schema", self.schema] if self.schema else [])]


@pytest.fixture(params=["sqlite", "postgres"])
def place(request, tmp_path):
    return request.getfixturevalue(f"{request.param}_place")


@pytest.fixture
def sqlite_place(tmp_path):
    with ExitStack() as opened:
        yield Place(str(tmp_path / "collection.db"), None, opened)


@pytest.fixture
def postgres_place(postgres_server):
    with ExitStack() as opened:
        yield Place(postgres_server.url, f"test_{next(_schema_numbers)}", opened)


@pytest.fixture(params=["plain", "tuned"])
def open_index(request, place, monkeypatch):
    """Opens an Index that keeps to one top-k strategy."""
    monkeypatch.setattr(loading, "PATIENCE_SECONDS", 600)

    def opened(**settings):
        if request.param == "plain":
            return place.open(memory_limit=0, **settings)
        index = place.open(**settings)
        index.warm()
        return index

    return opened


@pytest.fixture
def tiny_blocks(monkeypatch):
    """Makes a few dozen documents cross every boundary that millions would."""
    monkeypatch.setattr(batch, "BATCH_CHARACTERS", 300)
    monkeypatch.setattr(segments, "MAX_SEGMENT_SIZE", 150)
    monkeypatch.setattr(segments, "MERGE_COUNT", 3)
    monkeypatch.setattr(counts, "SLICE_ENTRIES", 40)
    monkeypatch.setattr(sqlite_inserts, "BULK_FROM_ROWS", 3)
    monkeypatch.setattr(sqlite_inserts, "INDEXED_AFTERWARDS_FROM_ROWS", 5)


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def termdex(place, capfd):
    """Runs a command on the test's collection, in this process."""
    from engine.commands.app import run

    def ran(command, *arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as ended:
            run([command, *place.arguments, *map(str, arguments)])
        return Ran(ended.value.code or 0, *capfd.readouterr())

    return ran


@pytest.fixture
def termdex_process(tmp_path):
    """Runs the program as a user does, in an empty folder."""

    def ran(*arguments, **options):
        command = [sys.executable, ROOT / "cli.py", *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr
        return Ran(done.returncode, done.stdout, done.stderr)

    return ran
