import random

import pytest
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.metrics import roc_auc_score
from sklearn.metrics.pairwise import cosine_similarity

from engine import Document, DocumentNotFoundError, InputError


def test_areas_are_those_of_scikit_learn(place):
    draw, index = random.Random(0), place.open()
    texts = [" ".join(draw.choices("abcdefgh", range(8, 0, -1), k=6)) for _ in range(30)] + [""]
    index.add(Document(str(number), text) for number, text in enumerate(texts))
    pairs = [
        {"a": draw.randrange(31), "b": draw.randrange(31), "label": n % 2, "x": draw.randrange(4)}
        for n in range(200)
    ]
    same = [pair["label"] for pair in pairs]
    expected = {"x": roc_auc_score(same, [pair["x"] for pair in pairs])}
    for name, vectorizer in (
        ("bag_of_words", CountVectorizer(analyzer=index.analyze)),
        ("tfidf", TfidfVectorizer(analyzer=index.analyze, sublinear_tf=True)),
    ):
        cosines = cosine_similarity(vectorizer.fit_transform(texts)).round(9)
        expected[name] = roc_auc_score(same, [cosines[pair["a"], pair["b"]] for pair in pairs])
    found = index.baseline(pairs)
    assert found.auroc == pytest.approx(expected, abs=1e-12)
    assert (found.validated, found.encoder) == (False, None)


@pytest.mark.parametrize(
    ("words", "untrained", "encoder", "validated"),
    [
        (10, 15, 17, True),  # 0.85 - 0.75, which is the margin exactly
        (10, 15, 16, False),
        (15, 10, 17, True),
        (16, 10, 17, False),
        (10, None, 12, True),
        (10, None, 11, False),
    ],
)
def test_an_encoder_must_clear_the_better_control(place, words, untrained, encoder, validated):
    """Each method puts so many of 20 same pairs above the one different pair."""
    index = place.open()
    texts = {"base": "p q", "above": "p q", "level": "p r", "below": "s t"}
    index.add(Document(*each) for each in texts.items())
    pairs = [{"a": "base", "b": "level", "label": "different", "new": 0.5, "old": 0.5}]
    for number in range(20):
        scores = {"new": int(number < encoder), "old": int(number < (untrained or 0))}
        other = "above" if number < words else "below"
        pairs.append({"a": "base", "b": other, "label": "same", **scores})
    found = index.baseline(pairs, encoder="new", untrained=untrained and "old")
    assert (found.auroc["bag_of_words"], found.auroc["new"]) == (words / 20, encoder / 20)
    assert found.validated is validated


@pytest.fixture
def teas(place):
    place.open().add([Document("1", "green tea"), Document("2", "tea"), Document("3", "oak")])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.csv", "a,b,label,tfidf\n1,2,same,0.1\n1,3,different,0.9\n"),
        ("p.csv", "\ufeffTfidf;Label;ID1;ID2\r\n0,1;Same ;1; 2\r\n\r\n0,9;Different;1;3\r\n"),
        ("p.tsv", "first\tsecond\ttfidf\tverdict\n1\t2\t0.1\tTRUE\n1\t3\t0.9\tFALSE\n"),
        ("p.jsonl", '{"a":1,"b":2,"same":true,"tfidf":0}\n{"a":1,"b":3,"same":false,"tfidf":1}'),
    ],
)
def test_files_as_people_save_them(teas, termdex, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    ran = termdex("baseline", path, "--encoder", "tfidf", "--json")
    assert list(ran.json["auroc"].values()) == [1, 1, 0]
    assert (ran.code, ran.json["validated"], ran.json["untrained"]) == (0, False, None)
    assert "No untrained control was given" in ran.err


def test_a_file_without_a_header(teas, termdex, tmp_path):
    (path := tmp_path / "p.tsv").write_text("1\t2\tsame\n1\t3\tdifferent\n")
    assert "bag_of_words\t1.0000" in termdex("baseline", path).out


def test_bad_pairs_are_named(teas, place):
    index, good = place.open(), [("1", "2", 1), ("1", "3", 0)]
    with pytest.raises(DocumentNotFoundError, match="'9'"):
        index.baseline([*good, ("1", "9", 0)])
    with pytest.raises(InputError, match="pair 3 has the label 'maybe'"):
        index.baseline([*good, ("2", "3", "maybe")])
    with pytest.raises(InputError, match="some that are different"):
        index.baseline(good[:1])
    with pytest.raises(InputError, match="no score column is named 'x'"):
        index.baseline(good, encoder="x")
    with pytest.raises(InputError, match="pair 1 has 'nan' for 'x'"):
        index.baseline([{"a": a, "b": b, "label": s, "x": "nan"} for a, b, s in good], encoder="x")
