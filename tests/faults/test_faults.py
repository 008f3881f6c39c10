import multiprocessing
import os
import resource
import shutil
import tempfile
import threading
from contextlib import contextmanager
from pathlib import Path

import pytest

from engine import Document, Index, StorageError
from tests.faults import kills, races
from tests.samples import documents, ids


def test_a_killed_writer_loses_nothing_and_leaves_nothing_partial(place):
    assert kills.kill_writers((place.target, place.schema), kills=12, seed=1).total() == 12


def test_a_killed_migration_can_be_run_again(place):
    kills.kill_migration((place.target, place.schema), seed=1)


def test_racing_writers_and_readers(place):
    assert races.race((place.target, place.schema), seconds=2, seed=1)["searches"] > 0


def test_a_waiting_writer_says_so_and_readers_go_on(place, caplog):
    index, inside = place.open(), threading.Event()
    index.add(documents(a="tea"))

    def slow_input():
        inside.set()
        while "waiting for another" not in caplog.text:
            assert ids(index.search("tea")) == ["a"]
        yield Document("b", "tea")

    first = threading.Thread(target=index.add, args=(slow_input(),))
    first.start()
    inside.wait()
    place.open().add(documents(c="tea"))
    first.join()
    assert ids(index.search("tea")) == ["a", "b", "c"]


@contextmanager
def full_disk(place):
    if place.schema:
        place.sql(
            "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS "
            "$$BEGIN RAISE disk_full USING MESSAGE = 'No space left on device'; END$$"
        )
        place.sql("CREATE TRIGGER no_room BEFORE INSERT ON postings EXECUTE FUNCTION no_room()")
        yield
        place.sql("DROP TRIGGER no_room ON postings")
        return
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_a_full_disk_undoes_the_write_and_a_rerun_completes(place):
    index = place.open()
    index.add(documents(a="tea"))
    large = [Document(name, f"{name} coffee " * 100_000) for name in "abcde"]
    with full_disk(place), pytest.raises(StorageError, match=r"disk|space"):
        index.add(large)
    assert (len(index), index["a"].text, index.check()) == (1, "tea", [])
    assert index.add(large).added == 4


def test_an_index_outlives_a_restart_of_postgres(postgres_server, postgres_place):
    index = postgres_place.open()
    index.add(documents(a="tea"))
    index.warm()
    index.search("tea")

    def input_that_meets_a_crash():
        postgres_server.control("stop", "-m", "immediate")
        yield Document("lost", "tea")

    try:
        with pytest.raises(StorageError):
            index.add(input_that_meets_a_crash())
        with pytest.raises(StorageError, match="cannot use postgresql://"):
            index.search("tea")
    finally:
        postgres_server.control("start")
    index.add(documents(b="tea"))
    index.search("tea")
    postgres_server.control("restart", "-m", "fast")
    assert ids(index.search("tea")) == ["a", "b"]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_an_index_may_be_used_on_both_sides_of_a_fork(place):
    index = place.open()
    index.add(documents(a="tea"))
    index.warm()
    index.search("tea")
    child = multiprocessing.get_context("fork").Process(target=index.add, args=[documents(b="tea")])
    child.start()
    index.add(documents(c="tea"))
    child.join()
    assert ids(index.search("tea")) == ["a", "b", "c"]


@pytest.mark.parametrize(("folder_mode", "file_mode"), [(0o555, 0o666), (0o777, 0o444)])
def test_a_read_only_collection_is_searched_and_not_written(folder_mode, file_mode):
    folder, user = Path(tempfile.mkdtemp()), os.geteuid()
    with Index(folder / "c.db") as index:
        index.add(documents(a="tea"))
        index.search("tea")
    (folder / "c.db").chmod(file_mode)
    folder.chmod(folder_mode)
    os.seteuid(user or 65534)  # root may write anywhere
    try:
        with Index(folder / "c.db") as index:
            assert ids(index.search("tea")) == ["a"]
            with pytest.raises(StorageError, match="read-only"):
                index.add(documents(b="tea"))
        assert [file.name for file in folder.iterdir()] == ["c.db"]
    finally:
        os.seteuid(user)
        folder.chmod(0o700)
        shutil.rmtree(folder)
