"""However bulk rows get into a table, plain SQL reads back what was given."""

import json
import random
import sqlite3
from contextlib import closing

import pytest
from sqlalchemy import StaticPool, create_engine

from engine import Document, Index
from engine.storage import sqlite_inserts

TEXTS = ["", "tea", "\ufeffcrème\r\nbrûlée", "绿茶 🍵", "42", " 'quoted' \\ \"twice\" "]
INDEXES = "SELECT name, sql FROM sqlite_master WHERE type = 'index' ORDER BY name"


def varied(ids):
    choose = random.Random(0).choice
    return [
        Document(name, choose(TEXTS), choose(TEXTS), choose([{}, {"note": choose(TEXTS)}]))
        for name in ids
    ]


def stored(path):
    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute("SELECT id, text, title, metadata FROM documents ORDER BY number")
        return [(*row[:3], row[3] and json.loads(row[3])) for row in rows]


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16le"])
@pytest.mark.parametrize("step", [1, 389], ids=["ascending ids", "scattered ids"])
def test_rows_are_stored_as_given(tmp_path, encoding, step):
    path = tmp_path / "own.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(
            f"PRAGMA encoding = '{encoding}'; CREATE TABLE t (n); DROP TABLE t"
        )
    given = varied(f"{n * step % 900:03}\né" for n in range(900))
    with Index(path) as index:
        index.add(given[:600])
        index.remove([given.pop(599).id])  # its number is not used again
        index.add(given[599:])
        assert index.check() == []
    assert stored(path) == [(d.id, d.text, d.title or None, d.metadata or None) for d in given]


def test_documents_without_a_word_can_fill_a_batch(place):
    index = place.open()
    index.add(Document(f"{n:03}", "") for n in range(300))
    assert (len(index), index.check()) == (300, [])


@pytest.mark.parametrize("while_reading", [False, True])
def test_a_first_load_leaves_every_index_in_place(monkeypatch, while_reading):
    def indexes_after_a_load():
        with closing(sqlite3.connect(":memory:", check_same_thread=False)) as connection:
            engine = create_engine("sqlite://", creator=lambda: connection, poolclass=StaticPool)
            connection.executescript("CREATE TEMP TABLE mine AS VALUES (1), (2), (3)")
            with Index(engine) as index:
                unfinished = connection.execute("SELECT * FROM mine")
                if not while_reading:
                    unfinished.close()
                index.add(Document(f"{n:03}", f"word{n}") for n in range(300))
                assert index.check() == []
            return connection.execute(INDEXES).fetchall()

    untouched = indexes_after_a_load()
    monkeypatch.setattr(sqlite_inserts, "INDEXED_AFTERWARDS_FROM_ROWS", 300)
    assert indexes_after_a_load() == untouched != []
