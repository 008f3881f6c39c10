"""Vectors and keywords."""

import math

import pytest

from engine import Document, DocumentNotFoundError
from engine.similarity.vocabularies import read_vocabulary
from tests.samples import documents


def test_a_bag_of_words_counts_everything_and_forgets_order(place):
    index = place.open(normalize="none")
    text = "I am a cat, a Kit-I-am"
    index.add(documents(a=text, b="the dog chased the cat", c="the cat chased the dog"))
    counts = index.vector("a", tf="raw", idf="none").weights
    assert counts == {"i": 2, "am": 2, "a": 2, "cat": 1, "kit": 1}
    assert sum(counts.values()) == len(index.analyze(text))
    assert index.vector("b") == index.vector("c")
    assert list(index.pairs(1.0)) == [("b", "c", 1.0)]


def test_texts_without_a_common_word_score_zero(place):
    index = place.open()
    index.add(documents(a="The inn is shut this week", b="Hotel staff are on holiday"))
    assert [*index.similar("a"), *index.pairs(0), *index.neighbors()] == []


def test_a_vocabulary_holds_words_as_people_write_them(sqlite_place):
    index = sqlite_place.open(ngrams=2, tf="raw", idf="none")
    index.add(documents(a="Green teas, green tea and max_size size agreed"))
    words = ["Teas", "green tea", "black tea", "max_size", "agre", "", "teas"]
    assert index.vector("a", vocabulary=words).vector == [2, 2, 0, 1, 1, 0, 2]
    with pytest.raises(DocumentNotFoundError):
        index.vector("b")


def test_keywords_are_spelled_as_written_and_weigh_what_their_terms_do(place):
    index = place.open()
    text = "Running in Zürich: the runs, running and running. NASA uses C++ at max_size."
    index.add([Document("a", text), *documents(b="it uses the size", c="c")])
    found = index.keywords("a", k=20)
    assert found[0] == ("running", pytest.approx(index.vector("a").weights["run"]))
    assert {"Zürich", "NASA", "C++", "max_size"} < {word for word, _ in found}
    assert not {"the", "in", "and", "at", "runs"} & {word.lower() for word, _ in found}
    assert found == index.keywords(text=text, k=20)
    assert index.keywords("a", k=2) == found[:2]


def test_keywords_of_a_text_include_words_that_no_document_has(place):
    index = place.open()
    index.add(documents(a="tea", b="tea pot"))
    assert index.keywords(text="the tea samovar") == [
        ("samovar", pytest.approx(math.log(3) + 1)),
        ("tea", 1.0),
    ]
    assert index.keywords(text="of the ...") == []


@pytest.mark.parametrize(
    "settings", [{"char_ngrams": 3}, {"ngrams": 2}, {"stop_words": "english"}, {"split": "line"}]
)
def test_keywords_are_words_under_any_settings(sqlite_place, settings):
    index = sqlite_place.open(**settings)
    index.add(documents(a="The samovar\nboils the tea, samovar", b="tea boils", c="tea"))
    assert [word for word, _ in index.keywords("a")] == ["samovar", "boils", "tea"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("words.txt", "# ours\ngreen tea\nword\n"),
        ("words.txt", "green tea, word"),
        ("words.json", '[\n "green tea",\n "word"\n]'),
        ("words.csv", '"green tea"\r\n"word"\r\n'),
        ("words.csv", "Word\ngreen tea\nword\n"),
        ("words.csv", "Our terms;\ndf;term\n3;green tea\n1;word\n"),
    ],
)
def test_a_vocabulary_reads_alike_in_every_layout(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert read_vocabulary(str(tmp_path / name)) == ["green tea", "word"]
