"""classify and baseline, as their users see them."""

import csv
import io
from collections import Counter

import pytest

from engine import Document
from tests.learning.samples import labelled
from tests.samples import write_json_lines


def test_classify(place, termdex, tmp_path):
    place.open().add([*labelled(90), Document("=bare", "flour and yeast")])
    tests = labelled(9, seed=1)
    tests[0].metadata["topic"] = "unheard of"
    records = ({"id": each.id, "text": each.text, **each.metadata} for each in tests)
    path = write_json_lines(tmp_path / "new.jsonl", records)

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

    path.write_text(path.read_text() + "{broken")
    partly = termdex("classify", path, "--label", "topic", "--json")
    assert (partly.code, len(partly.json["predictions"])) == (1, 9)
    assert "new.jsonl:10" in partly.err
    assert termdex("classify", path, "--text", "x", "--label", "topic").code == 2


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
def test_baseline_reads_files_as_people_save_them(teas, termdex, tmp_path, name, content):
    (path := tmp_path / name).write_bytes(content.encode())
    ran = termdex("baseline", path, "--encoder", "tfidf", "--json")
    assert list(ran.json["auroc"].values()) == [1, 1, 0]
    assert (ran.code, ran.json["validated"], ran.json["untrained"]) == (0, False, None)
    assert "No untrained control was given" in ran.err


def test_baseline_reads_a_file_without_a_header(teas, termdex, tmp_path):
    (path := tmp_path / "p.tsv").write_text("1\t2\tsame\n1\t3\tdifferent\n")
    assert "bag_of_words\t1.0000" in termdex("baseline", path).out
