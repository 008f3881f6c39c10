"""Copies, chains, split collections, empty ones and bad arguments."""

import json
import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from scipy import io, sparse
from sklearn.feature_extraction.text import TfidfVectorizer

from engine import Document, Index, InputError
from engine.similarity import pairs
from tests.conftest import ROOT
from tests.samples import Prose, documents


def test_many_copies_are_one_group_in_bounded_memory(place):
    index = place.open()
    names = [f"{number:05}" for number in range(20_000)]
    index.add(Document(name, "same short note") for name in names)
    tracemalloc.start()
    groups = index.duplicates()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert groups == [names]
    assert peak < 50e6
    assert list(index.neighbors(1))[-1] == (names[-1], names[0], 1.0)
    assert list(index.neighbors(collapse=True)) == []

    index.remove(names[30:])
    assert len(list(index.pairs(1.0))) == 435


def test_many_near_copies_are_one_group(sqlite_place):
    index = sqlite_place.open(idf="none")
    notice = " ".join(f"word{number}" for number in range(20))
    index.add(Document(f"{number:04}", f"{notice} ticket{number}") for number in range(8000))
    assert list(map(len, index.duplicates())) == [8000]


def test_identical_records_take_identical_documents_in_order(sqlite_place):
    index, names = sqlite_place.open(), [f"{number:04}" for number in range(3000)]
    index.add(Document(name, "steel kettle") for name in names[:2900])
    found = index.match((Document(name, "kettle") for name in names), one_to_one=True)
    assert [match.b for match in found] == names[:2900] + [None] * 100


def test_a_chain_drops_nothing_that_is_far_from_what_is_kept(place):
    index = place.open(idf="none")
    words = [f"word{number}" for number in range(20)]
    index.add(Document(f"{at:02}", " ".join(words[at : at + 10])) for at in range(5))
    assert [pair[:2] for pair in index.pairs(0.9)] == [(f"0{n}", f"0{n + 1}") for n in range(4)]
    assert index.duplicates(0.9) == [["00", "01"], ["02", "03"]]
    assert index.unique_ids(0.9) == {"00", "02", "04"}


def test_the_longest_is_kept_and_documents_without_terms_are_no_copies(place):
    index = place.open()
    index.add(documents(a="green tea", b="green tea, green tea", c="", d="", e="!!!"))
    assert index.duplicates() == [["b", "a"]]
    assert index.unique_ids() == {"b", "c", "d", "e"}


def test_long_lists_of_pairs_come_in_sorted_runs(sqlite_place, any_join, monkeypatch):
    index, prose = sqlite_place.open(), Prose(random.Random(0), 30)
    index.add(Document(str(number), prose.text(9)) for number in range(60))
    whole = list(index.pairs(0.1))
    monkeypatch.setattr(pairs, "SORTED_AT_ONCE", 100)
    in_runs = list(index.pairs(0.1))
    assert in_runs != whole
    assert sorted(in_runs) == sorted(whole)


def test_a_split_collection_compares_as_if_it_were_not_split(place, tmp_path):
    prose = Prose(random.Random(1), 40)
    texts = ["\n".join(prose.text(6) for _ in range(number % 5)) for number in range(30)]
    given = [Document(f"d#{n}", text, prose.text(3)) for n, text in enumerate(texts + texts[:9])]
    split = place.open(split="line")
    with Index(tmp_path / "whole.db") as whole:
        for index in (split, whole):
            index.add(given)
            index.add([Document("d#3", texts[4], "Replaced")])
        assert list(split.pairs(0.4)) == list(whole.pairs(0.4)) != []
        assert split.duplicates(0.7) == whole.duplicates(0.7) != []
        assert list(split.neighbors(2)) == list(whole.neighbors(2))
        assert list(split.match(given)) == list(whole.match(given))
        assert split.matrix()[1:] == whole.matrix()[1:]
        assert split.vector("d#4", idf="none") == whole.vector("d#4", idf="none")


def test_parts_are_compared_on_request(place):
    index = place.open(split="line")
    index.add(documents(a="green tea\nblack coffee", b="red wine\ngreen tea"))
    assert index.duplicates() == []
    assert index.duplicates(parts=True) == [["a#1", "b#2"]]
    assert index.matrix(parts=True).ids == ["a#1", "a#2", "b#1", "b#2"]


def test_the_matrix_is_that_of_scikit_learn_after_writes(place, tmp_path):
    index, prose = place.open(), Prose(random.Random(2), 80)
    texts = {f"é{number}": prose.text(15) for number in range(40)}
    index.add(documents(gone="vanished words", **texts))
    index.remove(["gone"])
    matrix, ids, terms = index.matrix()
    vectorizer = TfidfVectorizer(analyzer=index.analyze, sublinear_tf=True)
    expected = vectorizer.fit_transform(texts[name] for name in ids).toarray()
    assert (ids, terms) == (sorted(texts), vectorizer.get_feature_names_out().tolist())
    assert matrix.format == "csr"
    assert np.allclose(matrix.toarray(), expected, rtol=0, atol=1e-12)
    for name, read in (("m.npz", sparse.load_npz), ("m.mtx", io.mmread)):
        saved, labels = index.save_matrix(tmp_path / name)
        assert np.allclose(read(saved).toarray(), expected, rtol=0, atol=1e-12)
        assert json.loads(labels.read_text()) == {"ids": ids, "terms": terms}


def test_the_matrix_keeps_the_sign_of_a_negative_idf(sqlite_place):
    index = sqlite_place.open(idf="laplace")
    index.add(documents(a="tide", b="tide", c="tide"))
    assert index.matrix().matrix.toarray().tolist() == [[-1.0]] * 3


@pytest.mark.parametrize("split", ["none", "line"])
@pytest.mark.parametrize("emptied", [False, True])
def test_an_empty_collection(place, emptied, split):
    index = place.open(split=split)
    if emptied:
        index.add(documents(a="tea"))
        index.remove(["a"])
    assert [*index.pairs(), *index.duplicates(), *index.neighbors(collapse=True)] == []
    assert list(index.match(documents(x="tea"))) == [("x", None, None, None, None)]
    assert list(index.match([], one_to_one=True)) == []
    assert index.matrix().matrix.shape == (0, 0)


@pytest.mark.parametrize(
    "call",
    [
        lambda index: index.pairs(90),
        lambda index: index.duplicates(float("nan")),
        lambda index: index.neighbors(-1),
        lambda index: index.match(["text"]),
        lambda index: index.match([], 2, one_to_one=True),
        lambda index: index.save_matrix("matrix.csv"),
        lambda index: index.keywords(),
        lambda index: index.vector("a", tf="square"),
        lambda index: index.vector("a", vocabulary="tea"),
    ],
)
def test_bad_arguments_are_refused_at_the_call(sqlite_place, call):
    index = sqlite_place.open()
    index.add(documents(a="tea"))
    with pytest.raises(InputError):
        call(index)


def test_a_small_collection_waits_for_no_compiler(sqlite_place):
    sqlite_place.open().add(documents(a="green tea", b="green tea", c="tea"))
    program = (
        "import sys, engine; index = engine.Index(sys.argv[1]); assert 'scipy' not in sys.modules;"
        "assert index.duplicates() and list(index.neighbors()); assert 'numba' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", program, sqlite_place.target], cwd=ROOT, check=True)
