"""Snippets, explanations, feedback, and parts."""

import math
import random

import pytest

from engine import Document, DocumentNotFoundError, Section
from tests.oracle import Oracle, assert_same_hits
from tests.samples import Prose, documents, ids

FILLER = "Nothing of note happens in this sentence. "


def marked(hit):
    return [hit.snippet[start:stop] for start, stop in hit.marks]


MARKS = [
    ("İİİ Straße harbour", "harbour", ["harbour"]),
    ("İİİ Straße harbour", "strasse", ["Straße"]),
    ("generalization bounds", "generaliza*", ["generalization"]),
    ("She (runs), he ran; runtime", "running", ["runs"]),
    ("a quiet harbour", "harbuor~", ["harbour"]),
    ("我们明天去图书馆看书", "图书馆", ["图书馆"]),
    ("安装nginx以后", "nginx", ["nginx"]),
    ("ฉันชอบอ่านหนังสือมาก", "หนังสือ", ["หนังสือ"]),
    ("किताब पुरानी है", "किताब", ["किताब"]),
    ("the jalapen\u0303o, oﬃce", "jalapeno office", ["jalapen\u0303o", "oﬃce"]),
    ("set max_pool_size, C++ too", "pool c++", ["pool", "C++"]),
    ("the cost of the tea", '"of the tea"', ["of", "the", "tea"]),
    ("tea with milk", "tea -sugar", ["tea"]),
    ("teapot steam\ttea\u00a0(tea), tea-tea", "tea", ["tea"] * 4),
]


@pytest.mark.parametrize("padding", [0, 400])
def test_exactly_the_matched_words_are_marked(place, padding):
    index = place.open()
    for text, query, expected in MARKS:
        index.add(documents(a=f"{FILLER * padding}{text} {FILLER * padding}"))
        assert marked(index.search_results(query).hits[0]) == expected, query


def test_the_snippet_is_the_best_part_of_a_long_text(sqlite_place):
    index, gap = sqlite_place.open(), FILLER * 20_000
    text = f"{'Green hills. ' * 300}{gap}Tea is green. {gap}Brew green tea gently. {gap}"
    sections = (Section(0, "page 1"), Section(text.index("Brew"), "page 2"))
    index.add([Document("a", text, "On Tea", sections=sections)])
    for query in ('"green tea"', "green tea"):
        (hit,) = index.search_results(query).hits
        assert hit.snippet.startswith("…Brew green tea") and len(hit.snippet) <= 202
        assert (marked(hit), hit.title_marks, hit.location) == (
            ["green", "tea"],
            [(3, 6)],
            "page 2",
        )


def test_shares_are_those_of_the_formula(open_index):
    index = open_index()
    index.add(documents(a="green teas, green cups", b="green hill", c="tea"))
    idf = math.log(4 / 3) + 1
    norm = math.hypot((1 + math.log(2)) * idf, idf, math.log(2) + 1)
    shares = index.search_results("tea green absent", explain=True).hits[0].explanation
    assert [(s.term, s.word, s.count, s.df) for s in shares] == [
        ("green", "green", 2, 2),
        ("tea", "teas", 1, 2),
    ]
    assert (shares[1].idf, shares[1].share) == pytest.approx((idf, idf / norm / math.sqrt(2)))
    for hit in index.search_results("te* green", scoring="bm25", expand=True, explain=True).hits:
        assert sum(each.share for each in hit.explanation) == pytest.approx(hit.score)
    shared = index.similar_results("c", explain=True).hits
    assert [[each.word for each in hit.explanation] for hit in shared] == [["teas"]]


@pytest.mark.parametrize("scoring", ["cosine", "bm25"])
def test_tiny_collections_and_ties(open_index, scoring):
    index = open_index()
    assert index.search("+tea", scoring=scoring) == []
    index.add(documents(c="green tea"))
    assert index.search("tea", scoring=scoring)[0].score > 0
    for name in "baca":
        index.add([Document(name, "green tea")])
    pages = [index.search('"green tea"', 1, offset=at, scoring=scoring) for at in range(4)]
    assert list(map(ids, pages)) == [["a"], ["b"], ["c"], []]
    assert len(index.search("+tea", 10**30, scoring=scoring)) == 3
    index.remove(list("abc"))
    assert index.search_results("tea*", scoring=scoring, where="x=1", facet="x").hits == []


@pytest.mark.parametrize("scoring", ["cosine", "bm25"])
def test_feedback_finds_documents_without_the_query_word(open_index, scoring):
    index = open_index()
    index.add(documents(a="the matcha whisk bowl", b="whisk bowl", c="the granite", d="whisk kit"))
    assert ids(index.search("the matcha", scoring=scoring, expand=True)) == ["a", "b", "d"]
    assert ids(index.search("matcha -kit", scoring=scoring, expand=True)) == ["a", "b"]
    assert ids(index.search("+matcha", scoring=scoring, expand=True)) == ["a"]


def test_each_parent_comes_once_with_the_score_of_its_best_part(open_index):
    rng, index = random.Random(2), open_index(split="line")
    prose = Prose(rng, 12)
    # "a b#1" sorts before "a#1", though "a" sorts before "a b".
    names = ["a", "a b", "a!", *(f"d{number}" for number in range(12))]
    lines = {name: [f"x {prose.text(2)}" for _ in range(rng.randint(1, 30))] for name in names}
    index.add(
        Document(name, "\n".join(each), "", {"odd": len(name) % 2}) for name, each in lines.items()
    )
    parts = {(name, at): line for name in names for at, line in enumerate(lines[name], 1)}
    oracle = Oracle(parts, index.analyze)

    def expected(text, without=None):
        best = {name: score for (name, _), score in reversed(oracle.search(text, len(parts)))}
        best.pop(without, None)
        return sorted(best.items(), key=lambda hit: (-hit[1], hit[0]))

    for query in ["x", *(prose.text(3) for _ in range(10))]:
        assert_same_hits(index.search(query, 4, offset=1), expected(query)[1:5])
        assert_same_hits(index.search_many([query], 3)[0], expected(query)[:3])
    assert_same_hits(index.similar("a"), expected(" ".join(lines["a"]), "a")[:10])
    assert_same_hits(index.similar("a#1"), expected(lines["a"][0], "a")[:10])
    assert index.search_results("x", facet="odd").facets == {"odd": {"0": 11, "1": 4}}
    with pytest.raises(DocumentNotFoundError):
        index.similar("absent")


def test_a_hit_names_its_part_and_anchor(open_index):
    index = open_index(split="line")
    sections = (Section(0, "#one"), Section(6, "#two"))
    index.add([Document("a", "alpha\nbeta\ngamma", sections=sections)])
    (hit,) = index.search_results("gamma").hits
    assert (hit.id, hit.part, hit.location, hit.snippet) == ("a", "a#3", "#two", "gamma")
