"""eval, against trec_eval."""

import random

import pytest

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
