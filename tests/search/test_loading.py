"""Calls are answered, and stay right, while memory is loaded, updated or given up."""

import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import StaticPool, create_engine

from engine import Document, Index, StorageError
from engine.search import loading, searcher, tuned, word_order
from tests.samples import copy_database, documents, ids


class Gate:
    """Holds up the first call of a function, until it is opened."""

    def __init__(self, monkeypatch, owner, name):
        self.reached, self._opened = threading.Event(), threading.Event()
        original = getattr(owner, name)

        def held(*arguments):
            if not self.reached.is_set():
                self.reached.set()
                assert self._opened.wait(60)
            return original(*arguments)

        monkeypatch.setattr(owner, name, held)

    def open(self):
        self._opened.set()


def loads():
    return [thread for thread in threading.enumerate() if thread.name == "termdex-load"]


@pytest.fixture
def index(place, monkeypatch):
    monkeypatch.setattr(searcher, "WARM_AFTER_QUERIES", 1)
    monkeypatch.setattr(word_order, "LOAD_SHARE", 0)
    monkeypatch.setattr(loading, "PATIENCE_SECONDS", 0.001)
    index = place.open()
    fillers = {f"f{number}": f"filler {number}" for number in range(200)}
    index.add(documents(a="green tea", b="tea green", **fillers))
    return index


@pytest.mark.parametrize("loaded", [tuned.Resident, word_order.WordOrder])
def test_writes_are_seen_during_and_after_a_load(index, monkeypatch, loaded):
    if loaded is word_order.WordOrder:
        index.warm()
    gate = Gate(monkeypatch, loaded, "__init__")
    assert ids(index.search('"green tea"')) == ["a"]
    assert gate.reached.wait(60)
    index.remove(["a"])
    index.add(documents(c="green tea"))
    assert ids(index.search('"green tea"')) == ["c"]
    gate.open()
    for thread in loads():
        thread.join()
    index.warm()
    assert ids(index.search('"green tea"')) == ["c"]


@pytest.mark.parametrize(("phrase", "loaded"), [('"green tea"', False), ('"long text"', True)])
def test_word_order_is_loaded_once_verifying_has_cost_enough(sqlite_place, phrase, loaded):
    index = sqlite_place.open()
    index.add(documents(a="green tea", b="long text " * 50_000))
    index.warm()
    assert {len(index.search(phrase)) for _ in range(10)} == {1}
    kept = index._searcher._tuned._word_order
    assert bool(kept._loading or kept._order) == loaded


@pytest.mark.parametrize("in_place", [False, True])
@pytest.mark.parametrize("memory_limit", [0, 2**30])
@pytest.mark.parametrize("later_writes", [0, 9])
def test_a_backup_that_went_another_way_is_read_afresh(
    sqlite_place, tmp_path, in_place, memory_limit, later_writes
):
    def answers(index):
        queries = ["sencha", "oolong", '"fine sencha"', '"fine oolong"', "sen*", "ool*"]
        hits = [index.search(query) for query in queries]
        return [*hits, index.search("fine", where="kind=sencha")]

    backup = tmp_path / "backup.db"
    with Index(sqlite_place.target) as writer:
        writer.add(documents(**{f"f{number}": "filler" for number in range(400)}))
        copy_database(sqlite_place.target, backup)
        writer.add([Document("a", "fine oolong", metadata={"kind": "oolong"})])
    index = sqlite_place.open(memory_limit=memory_limit)
    index.warm()
    before = answers(index)
    with Index(backup) as other:
        other.add([Document("b", "fine sencha", metadata={"kind": "sencha"})])
        for number in range(later_writes):
            other.add(documents(**{f"g{number}": "filler"}))
        expected = answers(other)
    (copy_database if in_place else os.replace)(backup, sqlite_place.target)
    assert answers(index) == expected != before


def test_a_failed_load_is_reported_to_a_caller(index, place):
    place.sql("UPDATE collection SET documents = documents + 1")
    with pytest.raises(StorageError, match="damaged"):
        index.warm()


def test_closing_ends_a_load(index, monkeypatch):
    gate = Gate(monkeypatch, tuned.Resident, "__init__")
    index.search("tea")
    assert gate.reached.wait(60)
    (load,) = loads()
    threading.Timer(0.02, gate.open).start()
    index.close()
    load.join(60)
    assert not loads() and index._searcher._tuned is None


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_forked_during_a_load_can_search(index, monkeypatch):
    gate = Gate(monkeypatch, tuned.Resident, "__init__")
    index.search("tea")
    assert gate.reached.wait(60)
    threading.Timer(0.02, gate.open).start()
    if (child := os.fork()) == 0:
        try:
            index.warm()
            os._exit(ids(index.search("tea")) != ["a", "b"])
        finally:
            os._exit(2)
    assert os.waitpid(child, 0)[1] == 0


@pytest.mark.parametrize("in_memory", [True, False])
def test_a_single_connection_loads_without_a_thread(in_memory, sqlite_place):
    engine = create_engine(f"sqlite:///{sqlite_place.target}", poolclass=StaticPool)
    with Index(":memory:" if in_memory else engine) as index:
        index.add(documents(a="green tea", b="tea green"))
        assert {tuple(ids(index.search('"green tea"'))) for _ in range(40)} == {("a",)}
        assert index._searcher._tuned and not loads()


def test_threads_read_together_and_an_update_waits_for_them(index, monkeypatch):
    index.warm()
    before = index.search("tea")
    gate = Gate(monkeypatch, tuned, "top_k")
    with ThreadPoolExecutor(2) as pool:
        held = pool.submit(index.search, "tea")
        assert gate.reached.wait(60)
        assert index.search("tea") == before
        index.remove(["a"])
        later = pool.submit(index.search, "tea")
        threading.Timer(0.05, gate.open).start()
        assert (held.result(), ids(later.result())) == (before, ["b"])


def test_a_word_that_was_unknown_is_found_once_it_is_added(index):
    index.warm()
    assert index.search_many(["Oolong!", "\0", "tea"]) == [[], [], index.search("tea")]
    index.add(documents(c="oolong"))
    assert ids(index.search("Oolong!")) == ["c"]
