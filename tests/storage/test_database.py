import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import Engine, create_engine, event, text

from engine import CollectionError, Document, Index, InputError, StorageError
from tests.samples import documents, ids

ROOT = Path(__file__).parents[2]


def test_a_new_file_is_private_and_optimize_leaves_no_removed_text(sqlite_place):
    index = sqlite_place.open()
    index.add(Document(str(number), f"ordinary words {number}") for number in range(100))
    index.add(documents(secret="zanzibar " * 5000))
    index.remove(["secret"])
    index.optimize()
    for file in Path(sqlite_place.target).parent.iterdir():
        assert file.stat().st_mode & 0o077 == 0
        assert b"zanzibar" not in file.read_bytes()


def test_a_large_first_write_holds_up_no_reader_and_leaves_the_file_in_wal_mode(place):
    def stream(name):
        yield from (Document(f"{name}{n}", f"{name} {' ' * 2_000_000}") for n in range(30))
        if name == "first":
            assert place.open().search("first") == []
            waiting.append(pool.submit(place.open().add, stream("second")))
        else:
            assert len(place.open().search("first second", k=100)) == 30

    waiting = []
    with ThreadPoolExecutor() as pool:
        place.open().add(stream("first"))
        assert waiting[0].result().added == 30
    if not place.schema:
        assert place.sql("SELECT * FROM pragma_journal_mode") == [("wal",)]


def test_a_first_write_that_is_killed_leaves_no_collection(sqlite_place):
    script = """if True:
        import os, sys, engine
        def stream():
            yield from (engine.Document(str(n), "tea" + " " * 2_000_000) for n in range(30))
            os._exit(0)
        engine.Index(sys.argv[1]).add(stream())"""
    subprocess.run([sys.executable, "-c", script, sqlite_place.target], check=True, cwd=ROOT)
    assert Path(sqlite_place.target).stat().st_size > 0
    with pytest.raises(CollectionError, match="no collection"):
        sqlite_place.open(create=False)
    index = sqlite_place.open()
    index.add(documents(a="tea"))
    assert (ids(index.search("tea")), index.check()) == (["a"], [])


def test_a_backup_can_be_written_while_it_is_read(sqlite_place, tmp_path):
    sqlite_place.open().add(documents(a="tea"))
    with closing(sqlite3.connect(sqlite_place.target)) as connection:
        connection.execute("VACUUM INTO ?", [str(tmp_path / "backup.db")])
    with Index(tmp_path / "backup.db") as index:
        for document in index.documents():
            index.add(documents(b=document.text))
        assert ids(index.search("tea")) == ["a", "b"]


def test_another_programs_file_is_left_alone(tmp_path):
    foreign, junk = tmp_path / "app.db", tmp_path / "notes.txt"
    with sqlite3.connect(foreign) as connection:
        connection.execute("CREATE TABLE documents (name)")
    connection.close()
    junk.write_text("not a database at all")
    for path, error in ((foreign, CollectionError), (junk, StorageError)):
        before = path.read_bytes()
        with pytest.raises(error, match=path.name):
            Index(path).add(documents(a="text"))
        assert path.read_bytes() == before


def test_a_newer_format_is_refused(place):
    place.open().add(documents(a="text"))
    place.sql("UPDATE alembic_version SET version_num = 'future'")
    with pytest.raises(CollectionError, match="newer termdex"):
        place.open()


def test_an_applications_engine_is_shared_and_left_as_it_was(place):
    url = place.target.replace("postgresql:", "postgresql+psycopg:")
    engine = create_engine(url if place.schema else f"sqlite:///{url}")
    with Index(engine, schema=place.schema) as index:
        index.add(documents(a="green tea"))
        index.warm()
        assert ids(index.search("tea")) == ["a"]
    table = f"{place.schema or 'main'}.documents"
    with engine.connect() as connection:
        connection.execute(text(f"DELETE FROM {table}"))
        connection.rollback()
        assert connection.scalar(text(f"SELECT count(*) FROM {table}")) == 1
    engine.dispose()


@pytest.mark.parametrize("target", [":memory:", "sqlite://", create_engine("sqlite://")])
def test_in_memory(target, tiny_blocks):
    with Index(target) as index:
        index.add(Document(str(number), f"tea {number}") for number in range(100))
        index.warm()
        index.add(documents(a="coffee"))
        assert ids(index.search("coffee")) == ["a"]


def test_schemas_keep_collections_apart(postgres_server):
    url = postgres_server.url.replace("postgresql:", "postgres:")
    with Index(url, schema='Odd "name" 100%') as odd, Index(url, schema="plain") as plain:
        odd.add(documents(a="tea"))
        plain.add(documents(b="tea"))
        odd.warm()
        odd.optimize()
        assert (ids(odd.search("tea")), ids(plain.search("tea"))) == (["a"], ["b"])


def test_errors_show_no_password(tmp_path):
    with pytest.raises(StorageError) as unreachable:
        Index(f"postgresql://ada:hunter2@/none?host={tmp_path}&password=hunter2")
    with pytest.raises(InputError) as malformed:
        Index("postgresql://ada:hunter2@localhost:port/none")
    assert "hunter2" not in f"{unreachable.value} {malformed.value}"


def test_a_replaced_collection_is_noticed(postgres_place):
    index = postgres_place.open()
    index.add(documents(old="tea"))
    index.warm()
    postgres_place.sql(f"DROP SCHEMA {postgres_place.schema} CASCADE")
    postgres_place.open().add(documents(new="tea"))
    assert ids(index.search("tea")) == ["new"]


@pytest.fixture
def usual_variable_limit():
    def lower(connection, _):
        if isinstance(connection, sqlite3.Connection):
            connection.setlimit(sqlite3.SQLITE_LIMIT_VARIABLE_NUMBER, 32_766)

    event.listen(Engine, "connect", lower)
    yield
    event.remove(Engine, "connect", lower)


def test_no_limit_on_sql_variables_applies(place, usual_variable_limit):
    index = place.open(normalize="none")
    words = [f"w{number}" for number in range(70_000)]
    index.add(documents(long=" ".join(words), short="w5"))
    assert ids(index.similar("long")) == ["short"]
    assert index.remove([*words, "long"]) == 1
    assert place.sql("SELECT term FROM terms") == [("w5",)]


@pytest.mark.parametrize("warm", [False, True])
def test_a_file_that_is_deleted_and_made_again_is_followed(tmp_path, warm):
    with Index(tmp_path / "c.db") as index:
        index.add(documents(old="tea"))
        if warm:
            index.warm()
        index.search("tea")
        for file in tmp_path.iterdir():
            file.unlink()
        with Index(tmp_path / "c.db") as other:
            other.add(documents(new="tea"))
            assert ids(index.search("tea")) == ["new"]
            index.add(documents(later="tea"))
            assert ids(other.search("tea")) == ["later", "new"]
    with Index(tmp_path / "c.db") as index:
        assert (len(index), index.check()) == (2, [])


def test_optimize_outwaits_a_reader_and_leaves_no_removed_path(sqlite_place, tmp_path, caplog):
    (secret := tmp_path / "zanzibar.txt").write_text("zanzibar")
    index = sqlite_place.open()
    index.add_paths(secret)
    with closing(sqlite3.connect(sqlite_place.target)) as reader, ThreadPoolExecutor() as pool:
        reader.execute("BEGIN").execute("SELECT * FROM documents").fetchall()
        index.remove([str(secret)])
        optimizing = pool.submit(index.optimize)
        while "waiting for another" not in caplog.text and not optimizing.done():
            wait([optimizing], 0.05)
        assert not optimizing.done()
        reader.rollback()
        optimizing.result()
    assert not any(b"zanzibar" in file.read_bytes() for file in tmp_path.glob("collection.db*"))
