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


@pytest.mark.parametrize(
    ("settings", "text", "terms"),
    [
        ({"stop_words": "en"}, "The fire alarm isn't a system", ["fire", "alarm", "system"]),
        ({"stop_words": ["max_size", "Teas"]}, "max_size teas tea", ["max", "size", "tea"]),
        ({"ngrams": 2, "stop_words": "en"}, "cups of tea", ["cup", "tea", "cup tea"]),
        ({"char_ngrams": 3}, "Teas a", [" te", "tea", "eas", "as ", " a "]),
        ({"normalize": "lemma"}, "Mice went", ["mouse", "go"]),
        ({"normalize": "lemma", "language": "fr"}, "étaient", ["etre"]),
        ({"normalize": "none"}, "كِتَـاب", ["كتاب"]),
        ({"normalize": "none"}, "мой ёж", ["мой", "еж"]),
    ],
)
def test_settings(settings, text, terms):
    with Index(":memory:", **settings) as index:
        assert index.analyze(text) == terms


@pytest.mark.parametrize(
    ("language", "spellings"),
    [
        ("french", "aimée aimé aimees aimer"),
        ("portuguese", "informação informações informacao"),
        ("spanish", "comía comió comio comer"),
    ],
)
def test_inflections_meet_with_or_without_their_accents(language, spellings):
    assert len(set(Analyzer(Settings(language)).analyze(spellings))) == 1


def test_a_file_of_stop_words_is_stored_with_the_collection(place, tmp_path):
    (path := tmp_path / "stop.txt").write_text("# mine\nFoo, bar\r\n", encoding="utf-8-sig")
    place.open(stop_words=path).add(documents(a="foo bar mine"))
    path.unlink()
    assert place.open().analyze("foo bar mine") == ["mine"]


def test_scripts_with_marks_and_without_spaces(place):
    index = place.open()
    index.add(documents(hi="किताब पुरानी है", zh="我们明天去图书馆看书", mixed="安装nginx以后"))
    index.add(documents(rice="ฉันกินข้าว", news="อ่านข่าว", food="jalapen\u0303o purée oﬃce"))
    expected = {
        "किताब": "hi",
        "明天": "zh",
        "书": "zh",
        "nginx": "mixed",
        "ข้าว": "rice",
        "ข่าว": "news",
    }
    for query, best in (expected | {"jalapeno": "food", "puree": "food", "office": "food"}).items():
        assert index.search(query)[0].id == best
