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


def test_bad_pairs_are_named(place):
    index, good = place.open(), [("1", "2", 1), ("1", "3", 0)]
    index.add(Document(name, "tea") for name in "123")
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
