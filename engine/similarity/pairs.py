"""Pairs of stored documents: all that reach a threshold, or each one's nearest."""

from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from engine.similarity.blocks import Workers
from engine.similarity.groups import keepers
from engine.similarity.joins import Pairs, Wanted, choose_join
from engine.similarity.results import Pair
from engine.similarity.vectors import Vectors

# Pairs are sorted in runs of at least this many, which take about 200 MB.
SORTED_AT_ONCE = 4_000_000
_NAMED_AT_ONCE = 1 << 16


def pairs_above(vectors: Vectors, threshold: float, workers: Workers) -> Iterator[Pair]:
    matrix, height = vectors.matrix, len(vectors.ids)
    wanted = Wanted(height, threshold, later_only=True)
    runs = _runs(workers.run(choose_join(matrix, matrix, wanted), height, wanted))
    # Stable, so equal scores stay in order of their ids.
    return _named((run.take(np.argsort(-run.scores, kind="stable")) for run in runs), vectors.ids)


def nearest(vectors: Vectors, k: int, min_score: float, workers: Workers) -> Iterator[Pair]:
    matrix, wanted = vectors.matrix, Wanted(k + 1, min_score)
    blocks = workers.run(choose_join(matrix, matrix, wanted), len(vectors.ids), wanted)
    others = (pairs.take(pairs.queries != pairs.targets).first(k) for pairs in blocks)
    return _named(others, vectors.ids)


def nearest_distinct(
    vectors: Vectors, k: int, min_score: float, threshold: float, workers: Workers
) -> Iterator[Pair]:
    """Only documents that are kept are offered, and none to its own near-duplicates or itself."""
    kept = np.unique(keepers(vectors, threshold, workers))
    wanted = Wanted(k, min_score, ceiling=threshold)
    join = choose_join(vectors.matrix, vectors.matrix[kept], wanted)
    blocks = workers.run(join, len(vectors.ids), wanted)
    return _named((pairs._replace(targets=kept[pairs.targets]) for pairs in blocks), vectors.ids)


def _runs(blocks: Iterable[Pairs]) -> Iterator[Pairs]:
    held: list[Pairs] = []
    count = 0
    for pairs in blocks:
        held.append(pairs)
        if (count := count + len(pairs.scores)) >= SORTED_AT_ONCE:
            yield _joined(held)
            held, count = [], 0
    if held:
        yield _joined(held)


def _joined(blocks: list[Pairs]) -> Pairs:
    return Pairs(*map(np.concatenate, zip(*blocks, strict=True)))


def _named(blocks: Iterable[Pairs], ids: list[str]) -> Iterator[Pair]:
    names = np.array(ids, object)
    pieces = (
        pairs.take(slice(start, start + _NAMED_AT_ONCE))
        for pairs in blocks
        for start in range(0, len(pairs.scores), _NAMED_AT_ONCE)
    )
    return chain.from_iterable(
        zip(names[a].tolist(), names[b].tolist(), scores.tolist(), strict=True)
        for a, b, scores in pieces
    )
