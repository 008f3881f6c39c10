"""eval: the files that it reads, its figures against trec_eval's, and the ranking's quality."""

import os
import random
from pathlib import Path
from statistics import mean

import pytest

from engine import InputError
from engine.evaluation import read_qrels, read_queries
from tests.samples import Prose, documents, write_json_lines


def test_figures_equal_trec_evals(place, termdex, tmp_path):
    ir_measures = pytest.importorskip("ir_measures")
    rng = random.Random(1)
    prose = Prose(rng, 15)
    place.open().add(documents(**{f"d{number}": prose.text(4) for number in range(300)}))
    records = [{"_id": number, "text": prose.text(3)} for number in range(25)]
    queries, qrels = write_json_lines(tmp_path / "queries.jsonl", records), tmp_path / "qrels"
    qrels.write_text(
        "".join(
            f"{query} 0 d{number} {rng.randint(0, 3 * (query > 0))}\n"
            for query in range(22)
            for number in rng.sample(range(320), 40)
        )
    )
    names = {"ndcg@10": "nDCG@10", "map": "AP", "recall@100": "R@100", "mrr": "RR"}
    measures = {ours: ir_measures.parse_measure(theirs) for ours, theirs in names.items()}
    for options in ([], ["--scoring", "bm25", "--expand"]):
        run = termdex("search", "--queries", queries, "--trec", "-k", 1000, *options).out
        theirs = ir_measures.calc_aggregate(
            measures.values(),
            ir_measures.read_trec_qrels(str(qrels)),
            ir_measures.read_trec_run(run),
        )
        expected = {name: theirs[measure] for name, measure in measures.items()} | {"queries": 22}
        assert termdex("eval", queries, qrels, "--json", *options).json == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", '{"_id": 1, "text": "thé, vert"}\n\n{"ID": "2", "Query": "oak"}\n'),
        ("q.tsv", "1\tthé, vert\r\n2\toak"),
        ("q.tsv", "qid\tquery\n1\tthé, vert\n2\toak\n"),
        ("q.csv", 'Id,Text\r\n1,"thé, vert"\r\n,\r\n2,oak\r\n'),
        ("q.csv", "id;text\n1;thé, vert\n2;oak\n"),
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
    ["query-id\tcorpus-id\tscore\r\n1\ta\t2\r\n", "1 0 a  2\n\n", "1\t0\ta\t2", "q,d,s\n1,a,2.0\n"],
)
def test_judgments_read_alike_in_every_layout(tmp_path, content):
    (tmp_path / "qrels.csv").write_bytes(content.encode("utf-8-sig"))
    assert read_qrels(tmp_path / "qrels.csv") == {"1": {"a": 2}}


def test_bad_files_are_named(sqlite_place, tmp_path):
    (path := tmp_path / "bad.tsv").write_text("1\ta\t1\n1\tb\thigh\n")
    with pytest.raises(InputError, match="line 2"):
        read_qrels(path)
    with pytest.raises(InputError, match="two queries"):
        read_queries(path)
    with pytest.raises(InputError, match="no query is judged"):
        sqlite_place.open().evaluate({"q1": "oak"}, {"1": {"a": 1}})


def test_ranking_quality(tmp_path):
    if not (data := os.environ.get("TERMDEX_DATA")):
        pytest.skip("$TERMDEX_DATA does not name the folder of judged collections")
    from benchmarks.quality import RANKINGS, ndcg_by_ranking

    folders = [Path(data, name) for name in ("cranfield", "cacm", "med", "scifact")]
    figures = [ndcg_by_ranking(folder, tmp_path / f"{folder.name}.db") for folder in folders]
    for ranking, least in zip(RANKINGS, (0.545, 0.555, 0.572), strict=False):
        assert mean(each[ranking] for each in figures) >= least
