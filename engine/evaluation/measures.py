"""trec_eval's ndcg_cut_10, map, recall_100 and recip_rank."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from engine.errors import InputError
from engine.evaluation.formats import File, Judgments, read_qrels, read_queries, trec_name
from engine.results import Hit

# A thousand hits for each of very many queries would not fit in memory.
_QUERIES_AT_ONCE = 500


@dataclass(frozen=True, slots=True)
class Evaluation:
    #: Each measure's mean over the judged queries. One that found nothing counts as 0.
    means: dict[str, float]
    by_query: dict[str, dict[str, float]]
    #: Judged, but not among the queries, and so left out.
    missing: list[str]


def evaluate(
    queries: File | Mapping[str, str],
    qrels: File | Judgments,
    search: Callable[[list[str]], list[list[Hit]]],
) -> Evaluation:
    texts = queries if isinstance(queries, Mapping) else read_queries(queries)
    judgments = qrels if isinstance(qrels, Mapping) else read_qrels(qrels)
    judged = [name for name in texts if name in judgments]
    if not judged:
        raise InputError(
            f"no query is judged: the queries have ids like {next(iter(texts), '')!r}, "
            f"and the judgments like {next(iter(judgments), '')!r}"
        )
    by_query = {}
    for start in range(0, len(judged), _QUERIES_AT_ONCE):
        names = judged[start : start + _QUERIES_AT_ONCE]
        for name, hits in zip(names, search([texts[name] for name in names]), strict=True):
            by_query[name] = measures(hits, judgments[name])
    means = {
        measure: math.fsum(each[measure] for each in by_query.values()) / len(judged)
        for measure in by_query[judged[0]]
    }
    return Evaluation(means, by_query, [name for name in judgments if name not in texts])


def measures(hits: Sequence[Hit], grades: Mapping[str, int]) -> dict[str, float]:
    gains = {trec_name(name): grade for name, grade in grades.items() if grade > 0}
    names = [hit.id for hit in hits]
    if trec_name(joined := "".join(names)) != joined:
        names = list(map(trec_name, names))
    # trec_eval orders a run itself: by score in single precision, then by falling id.
    scores = np.array([hit.score for hit in hits], np.float32).tolist()
    run = sorted(zip(scores, names, strict=True), reverse=True)
    ranks = [rank for rank, (_, name) in enumerate(run, 1) if name in gains]
    relevant = len(gains) or 1
    ideal = _discounted(sorted(gains.values(), reverse=True)[:10]) or 1
    return {
        "ndcg@10": _discounted(gains.get(name, 0) for _, name in run[:10]) / ideal,
        "map": sum(found / rank for found, rank in enumerate(ranks, 1)) / relevant,
        "recall@100": sum(rank <= 100 for rank in ranks) / relevant,
        "mrr": 1 / ranks[0] if ranks else 0.0,
    }


def _discounted(gains: Iterable[int]) -> float:
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(gains, 1))
