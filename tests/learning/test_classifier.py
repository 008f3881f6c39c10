import csv
import io
import json
import random
from collections import Counter
from typing import get_args

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

from engine import Document, InputError
from engine.learning import Model
from tests.similarity.test_quality import data

TOPICS = {
    "food": ["baking", "flour", "ovens", "butter", "loaves", "yeast"],
    "sport": ["goals", "referee", "strikers", "league", "tackles", "keeper"],
    "tech": ["kernels", "compiler", "memory", "threads", "sockets", "caches"],
}
FILLER = ["the", "today", "about", "people", "again", "with", "some", "news"]


def labelled(count, seed=0, topics=tuple(TOPICS), noise=0.0):
    draw = random.Random(seed)
    documents = []
    for number in range(count):
        topic = topics[number % len(topics)]
        words = draw.choices(TOPICS[topic], k=3) + draw.choices(FILLER, k=5)
        label = draw.choice(topics) if draw.random() < noise else topic
        documents.append(Document(f"{seed}-{number:04}", " ".join(words), "", {"topic": label}))
    return documents


def write_lines(path, documents):
    records = ({"id": each.id, "text": each.text, **each.metadata} for each in documents)
    path.write_text("\n".join(map(json.dumps, records)))
    return path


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


def test_the_command(place, termdex, tmp_path):
    place.open().add([*labelled(90), Document("=bare", "flour and yeast")])
    tests = labelled(9, seed=1)
    tests[0].metadata["topic"] = "unheard of"
    path = write_lines(tmp_path / "new.jsonl", tests)

    found = termdex("classify", path, "--label", "topic", "--json").json
    assert [each["id"] for each in found["predictions"]] == [each.id for each in tests]
    assert found["accuracy"] == 8 / 9
    assert found["confusion"]["unheard of"] == {"food": 1, "sport": 0, "tech": 0}
    assert "Accuracy 0.8889" in termdex("classify", path, "--label", "topic").err

    one = termdex("classify", "--text", "Strikers scored", "--label", "topic", "--json").json
    assert "accuracy" not in one
    assert [(p["label"], p["words"]) for p in one["predictions"]] == [("sport", ["strikers"])]
    sheet = termdex("classify", "--unlabelled", "--label", "topic", "--csv").out
    assert [row[:2] for row in csv.reader(io.StringIO(sheet))][1:] == [["'=bare", "food"]]

    crossed = termdex("classify", "--label", "topic", "--model", "bayes", "--json").json
    assert sum(map(Counter, crossed["confusion"].values()), Counter()).total() == 90
    assert "food\t30\t0\t0" in termdex("classify", "--label", "topic").out

    path.write_text(path.read_text() + "\n{broken")
    partly = termdex("classify", path, "--label", "topic", "--json")
    assert (partly.code, len(partly.json["predictions"])) == (1, 9)
    assert "new.jsonl:10" in partly.err
    assert termdex("classify", path, "--text", "x", "--label", "topic").code == 2


@pytest.mark.parametrize(
    ("name", "least"),
    [("sms-spam", 0.98), ("sentence-polarity", 0.76), ("langid-xquad", 0.99), ("bbc-news", 0.975)],
)
def test_accuracy_on_public_data(sqlite_place, name, least):
    folder, index = data(name), sqlite_place.open()
    index.add_paths([folder / "train.jsonl"])
    found = index.classifier("label").classify(index.read_records([folder / "test.jsonl"])[0])
    confidence = np.mean([each.confidence for each in found.predictions])
    print(f"{name}: {found.accuracy:.4f}, mean confidence {confidence:.4f}")
    assert found.accuracy >= least
    assert confidence == pytest.approx(found.accuracy, abs=0.03)
