import unicodedata

import pytest

from engine import Index
from engine.analysis import Analyzer
from engine.settings import Settings
from tests.samples import documents, ids


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Kit-I-am isn't", "kit i am isn t"),
        ("set max_pool_size.", "set max pool size max_pool_size"),
        ("_emphasis_ __init__", "emphasis init __init__"),
        ("os.path.join", "os path join"),
        ("ada@example.org.", "ada example org ada@example.org"),
        ("v3.11.2, 1.5", "v3 11 2 v3.11.2 1 5 1.5"),
        ("C++ C# c+d page#top", "c c++ c c# c d page top"),
        ("oﬃce Straße ＡＢＣ Acme™ soft\u00adware", "office strasse abc acme software"),
        (unicodedata.normalize("NFD", "jalapeño purée"), "jalapeno puree"),
        ("किताब पुरानी है", "किताब पुरानी है"),
        ("安装nginx以后", "安 装 安装 nginx 以 后 以后"),
        ("... — ???", ""),
    ],
)
def test_words(text, words):
    assert Analyzer(Settings()).words(text) == words.split()


def test_case_and_accents_follow_the_language():
    assert Analyzer(Settings("turkish")).words("ISIK İyi") == ["ısık", "iyi"]
    assert Analyzer(Settings("swedish")).words("År café") == ["år", "cafe"]


def test_overlong_words_stay_short_and_distinct():
    first, second, last = Analyzer(Settings()).words(f"{'a' * 10_000}b {'a' * 10_000}c pebble")
    assert first != second and len(first) <= 128 and last == "pebble"


@pytest.mark.parametrize(
    ("texts", "query", "found"),
    [
        (["the ferry isn't late"], "(\"ferry: isn't", "a"),
        (["ticket OPS-418", "ticket OPS-417"], "OPS-417", "ba"),
        (["repair a bicycle chain"], "how repair rusty bicycles", "a"),
        (["this is it", "granite quarry"], "this is it", "a"),
        (["C tips", "C# tips", "C++ tips"], "c++", "cab"),
        (["pool size max", "set max_pool_size"], "max_pool_size", "ba"),
        (["我们明天去图书馆看书", "安装nginx以后"], "图书馆", "a"),
    ],
)
def test_queries_as_people_type_them(texts, query, found):
    with Index(":memory:") as index:
        index.add(documents(**dict(zip("abc", texts, strict=False))))
        assert "".join(ids(index.search(query))) == found
