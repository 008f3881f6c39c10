"""Files of queries and judgments."""

import pytest

from engine import InputError
from engine.evaluation import read_qrels, read_queries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", '{"_id": 1, "text": "thé, vert"}\n\n{"ID": "2", "Query": "oak"}\n'),
        ("q.tsv", "1\tthé, vert\r\n2\toak"),
        ("q.tsv", "qid\tquery\n1\tthé, vert\n2\toak\n"),
        ("q.csv", 'Id,Text\r\n1,"thé, vert"\r\n,\r\n2,oak\r\n'),
        ("q.csv", "id;text\n1;thé, vert\n2;oak\n"),
        ("q.csv", 'sep=;\nOur topics;\n \nQuery; ID\n"thé, vert"; 1\noak;2\n'),
        ("q.csv", '1,"thé, vert"\n2,oak\n'),
        ("q.csv", "thé, vert\noak\n"),
        ("q.tsv", '"1"\t"thé, vert"\t\n"2"\t"oak"\t\n'),
        ("q.json", '[\n {"id": 1,\n  "text": "thé, vert"},\n {"id": 2, "text": "oak"}\n]'),
        ("q.txt", "thé, vert\noak\n"),
        ("topics", "<top><num> Number: 1\n<title> thé,\nvert\n<desc>x</top><num>2</num><title>oak"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_queries_read_alike_in_every_layout(tmp_path, name, content, encoding):
    (tmp_path / name).write_bytes(content.encode(encoding))
    assert read_queries(tmp_path / name) == {"1": "thé, vert", "2": "oak"}


@pytest.mark.parametrize(
    "content",
    [
        "query-id\tcorpus-id\tscore\r\n1\ta\t2\r\n",
        "1 0 a  2\n\n",
        "1\t0\ta\t2",
        "q,d,s\n1,a,2.0\n",
        'Judged in May\nScore;DocID;QID;Note\n"2,0";a;1;sure\n',
        "# round 1\n1 0\ta\t2\n",
    ],
)
def test_judgments_read_alike_in_every_layout(tmp_path, content):
    (tmp_path / "qrels.csv").write_bytes(content.encode("utf-8-sig"))
    assert read_qrels(tmp_path / "qrels.csv") == {"1": {"a": 2}}


def test_bad_files_are_named(sqlite_place, tmp_path):
    (path := tmp_path / "bad.tsv").write_text("1\ta\t1\n1\tb\thigh\n")
    with pytest.raises(InputError, match="line 2"):
        read_qrels(path)
    with pytest.raises(InputError, match="line 1: expected an id"):
        read_queries(path)
    path.write_text("1\toak\n1\telm\n")
    with pytest.raises(InputError, match="two queries"):
        read_queries(path)
    with pytest.raises(InputError, match="no query is judged"):
        sqlite_place.open().evaluate({"q1": "oak"}, {"1": {"a": 1}})
