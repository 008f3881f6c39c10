"""The library's contract, on both databases and both top-k strategies."""

import datetime
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from engine import (
    Document,
    DocumentNotFoundError,
    Index,
    InputError,
    SettingsError,
    TermdexError,
)
from engine.results import Changes
from tests.samples import documents, ids


def test_a_collection_reads_as_empty_and_is_not_created_before_its_first_write(place, tmp_path):
    index = place.open()
    assert (len(index), index.search("tea"), index.remove(["a"]), index.check()) == (0, [], 0, [])
    index.optimize()
    with pytest.raises(TermdexError, match="no collection"):
        place.open(create=False)
    assert list(tmp_path.iterdir()) == []


def test_add_replaces_by_id_and_counts_what_it_did(place):
    index = place.open()
    assert index.add(documents(a="one", b="two")) == Changes(added=2)
    again = [*documents(a="one", b="first", c="three"), Document("b", "last")]
    assert index.add(again) == Changes(added=1, updated=1, unchanged=1)
    assert index["b"].text == "last"
    assert index.remove("a") == 1
    assert "a" not in index and index.get("a") is None


def test_a_document_comes_back_whole_and_its_title_is_searched(place):
    index = place.open()
    metadata = {"year": np.int64(2024), "on": datetime.date(2024, 5, 1), "x": [math.nan, "é\0"]}
    index.add([Document("a", "body", "Heading", metadata)])
    stored = {"year": 2024, "on": "2024-05-01", "x": [None, "é\0"]}
    assert index["a"] == Document("a", "body", "Heading", stored)
    (hit,) = index.search_results("headings").hits
    assert (hit.id, hit.title, hit.snippet, hit.metadata) == ("a", "Heading", "body", stored)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (Document(7, "text"), "id must be a string"),
        (Document("", "text"), "id is empty"),
        (Document("x" * 5000, "text"), "longer than 2,048 bytes"),
        (Document("b", None), "text must be a string"),
        (Document("b", b"bytes"), "text must be a string"),
        (Document("b", "text", 5), "title must be a string"),
        (Document("b", "text", metadata={"s": {1}}), "'b'.*metadata"),
        ({"id": "b"}, "expected a Document"),
    ],
)
def test_a_bad_document_is_named_and_undoes_its_whole_call(place, tiny_blocks, bad, cause):
    index = place.open()
    index.add(documents(a="kept"))
    good = [Document(name, "replaced " * 40) for name in "acdefg"]
    with pytest.raises(InputError, match=cause):
        index.add([*good, bad])
    assert (len(index), index["a"].text, index.check()) == (1, "kept", [])


def test_unstorable_characters_are_stored_and_found(open_index):
    index = open_index()
    index.add([Document("a\0\udce9", "left\0right \ud83d done", "t\0", {"k\ud83d": "\ud83d"})])
    for query in ("left", "right\0", "\ud83ddone"):
        assert ids(index.search(query)) == ["a\\u0000\\udce9"]
    assert index["a\0\udce9"].text == "left\ufffdright \ufffd done"
    assert index.remove(["a\0\udce9"]) == 1


def test_settings_are_stored_and_a_conflict_is_refused(place):
    late = place.open(language="french")
    place.open(language="de").add(documents(a="Zeitungen"))
    assert ids(place.open().search("Zeitung")) == ["a"]
    with pytest.raises(SettingsError, match=r"'german'.*configure"):
        late.add(documents(b="journaux"))
    with pytest.raises(SettingsError, match="configure"):
        place.open(tf="raw")


@pytest.mark.parametrize("given", [{"langauge": "en"}, {"language": "elvish"}, {"idf": "bm25"}])
def test_an_unknown_setting_lists_the_known_ones(given):
    with pytest.raises(SettingsError, match=r"language, |english|smooth"):
        Index(":memory:", **given)


def test_ties_come_in_id_order_page_by_page(open_index):
    index = open_index()
    index.add(documents(c="plum", a="plum", B="plum", é="plum", d="plum pie"))
    index.add(documents(a="Plum"))
    pages = [ids(index.search("plum", k=1, offset=offset)) for offset in range(6)]
    assert pages == [["B"], ["a"], ["c"], ["é"], ["d"], []]
    assert ids(index.search("plum", min_score=1.0)) == ["B", "a", "c", "é"]


def test_many_ties_are_all_considered(open_index):
    index = open_index()
    index.add(Document(f"{number:04}", "same short note") for number in reversed(range(3000)))
    assert ids(index.similar("0001", k=3)) == ["0000", "0002", "0003"]


def test_edges_of_scoring(open_index):
    index = open_index()
    index.add(documents(a="amber fox den", empty="", signs="!!!"))
    assert index.search("amber fox den unknown", k=10**12) == [("a", 1.0)]
    assert index.search("???") == index.search("fox", k=0) == index.similar("empty") == []
    assert index.search_many([]) == []


def test_a_term_in_every_document_scores_nothing_under_plain_idf(open_index):
    index = open_index(idf="plain")
    for number in range(30):
        index.add([Document(str(number), "everywhere")])
        assert index.search("everywhere") == []


def test_similar_never_returns_the_document_itself(open_index):
    index = open_index()
    index.add(documents(a="solar panel cost", b="solar panel size", c="bread recipe"))
    assert ids(index.similar("a")) == ["b"]
    assert ids(index.similar(text="solar panel cost")) == ["a", "b"]
    index.remove(["a"])
    with pytest.raises(DocumentNotFoundError, match="'a'"):
        index.similar("a")


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.search("a", k=-1),
        lambda index: index.search("a", k=1.5),
        lambda index: index.search("a", min_score=math.nan),
        lambda index: index.search(None),
        lambda index: index.search_many("one query"),
        lambda index: index.similar(),
        lambda index: index.similar("a", text="b"),
    ],
)
def test_bad_arguments_are_input_errors(call):
    with Index(":memory:") as index, pytest.raises(InputError):
        call(index)


def test_terms_and_stats(place):
    index = place.open()
    index.add(documents(a="green teas", b="black tea tea"))
    assert index.terms(["Teas", "coffee"]) == [("tea", 2, 1.0), ("coffe", 0, None)]
    assert [row.term for row in index.terms(k=2)] == ["tea", "black"]
    stats = index.stats()
    assert (stats.documents, stats.terms, stats.postings, stats.tokens) == (2, 3, 4, 5)


def test_writers_take_turns_while_searches_answer(place):
    words = [f"t{number}" for number in range(500)]
    shared = place.open()

    def write(name, text):
        for round_ in range(5):
            place.open().add([Document(f"{name}{round_}", text)])

    def read():
        return all(hit.score == 1 for _ in range(60) for hit in shared.search(" ".join(words)))

    with ThreadPoolExecutor(4) as pool:
        readers = [pool.submit(read) for _ in range(2)]
        list(pool.map(write, "ab", (" ".join(words), " ".join(reversed(words)))))
    assert all(reader.result() for reader in readers)
    assert place.sql("SELECT DISTINCT df FROM terms") == [(10,)]
    assert len(shared.search("t7", k=50)) == 10


def test_input_may_read_the_index_but_not_write_it(place):
    index = place.open()
    index.add(documents(a="first"))
    index.add(Document(name, index["a"].text) for name in "bc")
    with pytest.raises(TermdexError, match="inside another"):
        index.add(Document(name, str(index.remove(["a"]))) for name in "d")
    assert len(index) == 3
