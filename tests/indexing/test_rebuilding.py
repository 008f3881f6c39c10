import random

import pytest

from engine import CollectionError, Document, Index, Section, SettingsError
from engine.analysis import analyzer, normalizing
from engine.collection import rules_for
from tests.samples import Prose, documents, ids


@pytest.mark.parametrize(
    "settings",
    [
        {"normalize": "none", "tf": "raw", "idf": "plain"},
        {"split": "sentence", "ngrams": 2},
        {"char_ngrams": 3, "stop_words": "english"},
    ],
)
def test_configure_equals_indexing_afresh_and_can_be_undone(place, tiny_blocks, settings):
    prose = Prose(random.Random(3), words=40)
    given = [
        Document(
            "d" + "#1" * n, "The " + prose.text(20).title(), "T", {"n": n}, (Section(2, "#s"),)
        )
        for n in range(30)
    ]
    index, other = place.open(tf="log"), place.open()
    index.add(given)
    other.warm()
    query = prose.text(10)
    before = other.search(query)
    index.configure(**settings)
    with Index(":memory:", **settings) as fresh:
        fresh.add(given)
        assert other.search(query) == fresh.search(query) != before
        assert other.analyze("The teas go") == fresh.analyze("The teas go")
    assert index.check() == []
    index.configure(
        normalize="stem",
        tf="log",
        idf="smooth",
        split="none",
        ngrams=1,
        char_ngrams=0,
        stop_words="none",
    )
    assert other.search(query) == before
    assert [index[document.id] for document in given] == given


def test_impossible_settings_change_nothing(place):
    index = place.open(ngrams=2)
    index.add(documents(a="green tea"))
    with pytest.raises(SettingsError, match="exclude each other"):
        index.configure(char_ngrams=3)
    assert index.terms(["green tea"])[-1][:2] == ("green tea", 1)


@pytest.fixture
def new_stemmer(monkeypatch):
    """Installs a release that gives `evening` another stem."""

    def install():
        def normalizer_for(settings):
            old = normalizing.normalizer_for(settings).terms
            changed = lambda words: old([word.replace("evening", "eve") for word in words])  # noqa: E731
            return normalizing.Normalizer(changed, "next release")

        monkeypatch.setattr(analyzer, "normalizer_for", normalizer_for)
        rules_for.cache_clear()

    yield install
    rules_for.cache_clear()


def test_a_new_stemmer_that_changes_nothing_here_is_accepted(place, new_stemmer):
    place.open().add(documents(a="mornings"))
    new_stemmer()
    assert ids(place.open().search("morning")) == ["a"]
    assert "next release" in place.sql("SELECT analyzer FROM collection")[0][0]


def test_a_new_stemmer_that_changes_stored_terms_needs_migrate(place, new_stemmer):
    place.open().add(documents(a="evening"))
    new_stemmer()
    index = place.open()
    with pytest.raises(CollectionError, match="termdex migrate"):
        index.search("evening")
    assert index["a"].text == "evening"
    Index.migrate(place.target, schema=place.schema)
    assert ids(index.search("evening")) == ["a"]
