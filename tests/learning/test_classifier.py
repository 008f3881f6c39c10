import random
from typing import get_args

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from engine import Document, InputError
from engine.learning import Model
from tests.learning.samples import TOPICS, labelled


@pytest.mark.parametrize("split", ["none", "sentence"])
def test_labels_are_those_of_a_pipeline_on_the_text_present_now(place, split):
    index, documents = place.open(split=split), labelled(150, noise=0.4)
    for document in documents:
        document.text = document.text.replace(" the ", ". The ")
    index.add([*labelled(30, seed=9), *documents, Document("bare", "goals with flour")])
    index.remove([each.id for each in labelled(30, seed=9)])
    texts = [each.text for each in labelled(60, seed=1)]

    vectorizer = TfidfVectorizer(analyzer=index.analyze, sublinear_tf=True)
    matrix = vectorizer.fit_transform([*(each.text for each in documents), "goals with flour"])
    svm = LinearSVC(C=0.5).fit(matrix[:-1], [each.metadata["topic"] for each in documents])
    found = index.classifier("topic").classify(texts)
    assert [each.label for each in found.predictions] == list(
        svm.predict(vectorizer.transform(texts))
    )
    assert found.accuracy is None
    assert [each.id for each in index.unlabelled("topic")] == ["bare"]


@pytest.mark.parametrize("model", get_args(Model))
@pytest.mark.parametrize("topics", [("food", "sport"), tuple(TOPICS)])
def test_every_model_names_the_words_that_decided(sqlite_place, model, topics):
    index, tests = sqlite_place.open(), labelled(30, 1, topics)
    index.add(labelled(120, 0, topics))
    found = index.classifier("topic", model=model).classify(tests)
    assert found.accuracy >= 0.9
    for document, each in zip(tests, found.predictions, strict=True):
        assert set(each.words) <= set(document.text.split())
        assert 1 / len(topics) <= each.confidence <= 1
    firsts = [each.words[0] in TOPICS[each.label] for each in found.predictions if each.words]
    assert len(firsts) >= 10
    assert np.mean(firsts) >= 0.9


def test_confidence_is_about_the_rate_of_being_right(sqlite_place):
    index = sqlite_place.open()
    index.add(labelled(1500, noise=0.4))
    found = index.classifier("topic").classify(labelled(900, seed=1, noise=0.4))
    mean = np.mean([each.confidence for each in found.predictions])
    assert mean == pytest.approx(found.accuracy, abs=0.06)


def test_a_text_with_no_known_word_gets_the_commonest_label(sqlite_place):
    index = sqlite_place.open()
    index.add(labelled(40, topics=("tech", "tech", "tech", "food")))
    for each in index.classifier("topic").classify(["", "zzz ???"]).predictions:
        assert (each.label, each.confidence, each.words) == ("tech", 0.75, [])


def test_copies_do_not_flatter_cross_validation(sqlite_place):
    draw, index = random.Random(0), sqlite_place.open()
    index.add(
        Document(f"{number}-{copy}", f"common word{number}", "", {"topic": topic})
        for number in range(100)
        for topic in [draw.choice("xy")]
        for copy in range(5)
    )
    found = index.classifier("topic").cross_validate()
    assert (found.judged, found.folds) == (500, 5)
    assert found.accuracy < 0.7
    assert index.classifier("topic").classify([index["0-0"]]).seen == 1


@pytest.mark.parametrize("split", ["none", "line"])
def test_a_label_that_was_indexed_as_text_is_not_learned(sqlite_place, tmp_path, split):
    draw, path = random.Random(0), tmp_path / "messages.csv"
    rows = (f"{draw.choice(['ham', 'spam'])},note {draw.random()}" for _ in range(200))
    path.write_text("\n".join(["Label,message", *rows]))
    index = sqlite_place.open(split=split)
    index.add_paths([path])
    assert index.search("spam")
    classifier = index.classifier("label")
    assert classifier.cross_validate().accuracy < 0.7
    found = classifier.classify(index.read_records([path])[0])
    assert not {"ham", "spam"} & {word for each in found.predictions for word in each.words}


def test_a_field_that_repeats_the_opening_does_not_replace_the_text(sqlite_place):
    index = sqlite_place.open(split="line")
    index.add(
        Document(each.id, f"Hello\n{each.text}", "", {"subject": "Hello", **each.metadata})
        for each in labelled(60)
    )
    assert index.classifier("topic").cross_validate().accuracy > 0.9


def test_spellings_of_a_label_are_one_label(sqlite_place):
    index = sqlite_place.open()
    given = ["Spam", "Spam", " spam ", ["SPAM"], 1, 1, "1", 1.0, "", None, []]
    index.add(Document(str(n), f"word{n}", "", {"kind": each}) for n, each in enumerate(given))
    classifier = index.classifier("kind")
    assert (classifier.labels, len(classifier)) == ([1, "Spam"], 8)
    found = classifier.classify([Document("a", "word4", "", {"kind": "1"})])
    assert found.confusion == {"1": {"1": 1, "Spam": 0}}


@pytest.mark.parametrize(
    ("values", "field", "message"),
    [
        (["a", "b"], "kinds", "the fields are kind"),
        (["a", "a"], "kind", "takes two labels"),
        (["a", ["b", "c"]], "kind", "several values"),
        (["a", "b"], "kind", "at least two different documents"),
        (range(2001), "kind", "2,001 different values"),
    ],
)
def test_what_cannot_be_learned_is_refused(sqlite_place, values, field, message):
    index = sqlite_place.open()
    index.add(Document(str(n), f"word{n}", "", {"kind": each}) for n, each in enumerate(values))
    with pytest.raises(InputError, match=message):
        index.classifier(field).cross_validate()
