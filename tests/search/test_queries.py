"""The query language: known traps, and every operator against a scan of the texts."""

import math
import random
import re

import pytest
import Stemmer
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from engine import Document
from engine.search import tuned, word_order
from tests.oracle import Bm25Oracle, Oracle, assert_same_hits
from tests.samples import Prose, documents, ids

CASES = [
    (["the ferry isn't late"], ["isn't the ferry late?", "(ferry", '"ferry', "ferry:"], "a"),
    (["the ferry isn't late"], ["???", "", '""', "*", "+ - ~", "-ferry", "late +bus"], ""),
    (["ticket OPS-417", "ticket OPS-418"], ["OPS-417"], "ab"),
    (["ticket OPS-417", "ticket OPS-418"], ["+OPS-417", "ticket -OPS-418", "+ops-417*"], "a"),
    (["repair a bicycle chain"], ["how repair rusty bicycle chain", "bicycle - chain"], "a"),
    (["this is it", "granite quarry"], ["this is it", '"this is it"', "+this"], "a"),
    (["parcel not delivered", "parcel delivered"], ['"not delivered"', "“not delivering”"], "a"),
    (["parcel not delivered", "parcel delivered"], ['parcel -"not delivered"'], "b"),
    (["generalization bounds", "gentle"], ["generaliza*", "GENERALIZA*", "genralization~"], "a"),
    (["C++ tips", "C# tips", "C tips"], ["c++"], "acb"),
    (["C++ tips", "C# tips", "C tips"], ["+c++ tips", '"c++ tips"'], "a"),
    (["set max_pool_size now", "pool size max"], ['"max pool size now"', "max_po*"], "a"),
    (["我们明天去图书馆看书", "馆书图"], ['"图书馆"', "+图书馆", '"去图书馆看"'], "a"),
    (["pipe 3 x 5", "5 wide pipe"], ['pipe 3" x 5"', "*pipe* 3", "--pipe 3"], "ab"),
    (["jalapeño purée"], ['"jalapeno puree"', "jalapeñ*", "+pure\u0301e"], "a"),
    (["the sunday house", "the sunday horse"], ["house~"], "ab"),
]


@pytest.fixture(params=["verified", "word order"])
def either_way(request, monkeypatch):
    """Phrases are verified in the text at first, and later found in the order kept in memory."""
    share = 0 if request.param == "word order" else math.inf
    monkeypatch.setattr(word_order, "LOAD_SHARE", share)


def test_known_traps(either_way, open_index):
    index = open_index()
    for texts, queries, expected in CASES:
        index.remove(list("abc"))
        index.add(map(Document, "abc", texts))
        for query in queries:
            assert "".join(ids(index.search(query))) == expected, query


def test_literal_makes_operators_text(open_index):
    index = open_index()
    index.add(documents(a="rm -rf build", b="rm build"))
    assert ids(index.search("rm -rf")) == ["b"]
    assert ids(index.search("rm -rf", literal=True)) == ["a", "b"]
    assert ids(index.search_many(["rm -rf"])[0]) == ["a", "b"]


def test_a_phrase_stays_within_the_title_or_the_text(either_way, open_index):
    index = open_index()
    index.add([Document("a", "tea time", "Deep green"), Document("b", "x", "Green teas")])
    assert ids(index.search('"green tea"')) == ["b"]


def test_a_phrase_is_found_behind_any_number_of_better_near_misses(open_index):
    index = open_index()
    misses = [Document(f"n{number}", "tea green") for number in range(1500)]
    index.add([*misses, Document("a", "filler " * 584 + "green tea")])
    assert ids(index.search('"green tea"')) == ["a"]


def test_phrases_among_more_words_than_have_a_character_each(sqlite_place):
    index = sqlite_place.open()
    index.add(documents(a=" ".join(f"w{number}" for number in range(60_000))))
    for first in (5, 40_000, 59_997):
        assert ids(index.search(f'"w{first} w{first + 1}"')) == ["a"]
        assert index.search(f'"w{first} w{first + 2}"') == []


def test_a_rare_misspelling_does_not_outrank_the_word(open_index):
    index = open_index()
    index.add(documents(a="recieve", b="receive", c="receive", d="receive"))
    for scoring in ("cosine", "bm25"):
        assert ids(index.search("receive~", scoring=scoring)) == ["b", "c", "d", "a"]


@pytest.mark.parametrize(
    "chosen", [{"stop_words": "english"}, {"ngrams": 2}, {"char_ngrams": 3}, {"normalize": "none"}]
)
def test_operators_under_other_analysis(sqlite_place, chosen):
    index = sqlite_place.open(**chosen)
    index.add(documents(a="parcel of the road", b="parcel on a road", c="road parcel broad"))
    assert ids(index.search('"parcel of the road"')) == ["a"]
    assert ids(index.search("parcel +the")) == ["a"]
    assert ids(index.search("parcel -the -broad")) == ["b"]
    assert ids(index.search("parcel +broa*")) == ["c"]
    assert ids(index.search("parcel +braod~")) == ["c"]
    assert index.search_results("parcel").hits[0].marks


@pytest.mark.parametrize("scoring", ["cosine", "bm25"])
def test_operators_agree_with_a_scan_through_writes(either_way, open_index, scoring, monkeypatch):
    monkeypatch.setattr(tuned, "_LIST_FROM", 8)
    rng, index, texts = random.Random(4), open_index(), {}
    prose, stem = Prose(rng, 40), Stemmer.Stemmer("english").stemWords

    def words(text):
        return re.findall("[a-z]+", text)

    def clause():
        """Its spelling, the words that it weighs, and a test of a document's stems."""
        source = words(rng.choice([text for text in texts.values() if len(words(text)) > 3]))
        run = source[(at := rng.randrange(len(source) - 2)) : at + rng.randint(1, 3)]
        spelled = f'"{" ".join(run)}"' if len(run) > 1 else run[0]
        return spelled, run, lambda stems: f" {' '.join(stem(run))} " in f" {' '.join(stems)} "

    for size in (300, 3, 1, 4, 40):
        new = {f"d{rng.randrange(400)}": prose.text(25) for _ in range(size)}
        gone = rng.sample(sorted(texts), min(2, len(texts)))
        index.remove(gone)
        index.add(documents(**new))
        texts = {name: text for name, text in texts.items() if name not in gone} | new
        stems = {name: stem(words(text)) for name, text in texts.items()}
        oracle = (Oracle if scoring == "cosine" else Bm25Oracle)(texts, index.analyze)
        for _ in range(8):
            (wanted, run, has), (unwanted, _, lacks), free = clause(), clause(), prose.text(3)
            ranking = oracle.search(f"{free} {' '.join(run)}", len(texts))
            kept = [hit for hit in ranking if has(stems[hit[0]]) and not lacks(stems[hit[0]])]
            hits = index.search(f"{free} +{wanted} -{unwanted}", 5, offset=1, scoring=scoring)
            assert_same_hits(hits, kept[1:6])
            assert_same_hits(index.search(free, scoring=scoring), oracle.search(free))

            spellings = {word for text in texts.values() for word in words(text)}
            prefix = run[0][: rng.randint(1, 6)]
            typed = run[0][:-1] + "z"
            for query, variants in (
                (f"{prefix}*", [word for word in spellings if word.startswith(prefix)]),
                (f"{typed}~", [w for w in spellings if edits(w, typed) <= 1 + (len(typed) > 5)]),
            ):
                holders = {name for name in texts if set(stem(variants)) & set(stems[name])}
                assert set(ids(index.search(query, 1000, scoring=scoring))) == holders


def edits(a, b):
    """Insertions, deletions, replacements and swaps of neighbours."""
    table = {(i, j): i + j for i in range(len(a) + 1) for j in range(len(b) + 1)}
    for i, j in [cell for cell in table if all(cell)]:
        ways = [table[i - 1, j], table[i, j - 1], table[i - 1, j - 1] - (a[i - 1] == b[j - 1])]
        if min(i, j) > 1 and a[i - 2 : i] == b[j - 2 : j][::-1]:
            ways.append(table[i - 2, j - 2])
        table[i, j] = min(ways) + 1
    return table[len(a), len(b)]


PIECES = [*'"“+-*~ \0\ud83d\n\\([.İß_\u0301\u00ad书ก', "tea", "c++", "a_b", "图书", "the"]
STRINGS = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=12).map("".join)


def test_no_string_makes_a_query_fail(open_index):
    index = open_index()
    index.add(documents(a="the tea c++ a_b 图书馆 İß", b="tea tea ก", c=""))

    @settings(max_examples=120, suppress_health_check=list(HealthCheck))
    @given(STRINGS, st.sampled_from(["cosine", "bm25"]), st.booleans())
    def check(query, scoring, expand):
        hits = index.search(query, scoring=scoring, expand=expand)
        detailed = index.search_results(query, scoring=scoring, expand=expand, explain=True).hits
        assert [(hit.id, hit.score) for hit in detailed] == hits
        assert all(hit.score > 0 for hit in hits)

    check()


def test_suggestions_come_from_the_words_present_now(open_index):
    index = open_index()
    index.add(documents(a="running harbour harbour", b="harbous tide"))

    def suggested(query):
        return index.search_results(query).suggestion

    assert suggested('+Harboux "runnign tide" -tyde') == '+harbour "running tide" -tyde'
    assert [suggested(query) for query in ("runs", "zzzzzz", "harb*", "")] == [None] * 4
    index.remove(["a"])
    assert suggested("harboux") == "harbous"
    assert index.complete("HAR") == ["harbous"]


def test_prefixes_stay_right_once_spellings_are_sorted(sqlite_place):
    index = sqlite_place.open()
    index.add(documents(a="tea", b="teak", c="team", d="teb", e="te"))
    index.remove(["c"])
    assert {tuple(ids(index.search("tea*"))) for _ in range(40)} == {("a", "b")}


def test_completions_are_the_same_once_spellings_are_sorted(sqlite_place):
    words = ["a", "inter", "internat", "international", "internationally", "internatx", "привет",
             "привод", "при", "zzzzzzzzz"]  # fmt: skip
    index = sqlite_place.open()
    index.add(documents(a=" ".join(reversed(words))))
    for prefix in [word[:size] for word in [*words, "b"] for size in range(1, len(word) + 1)] * 2:
        assert index.complete(prefix) == sorted(each for each in words if each.startswith(prefix))
