"""Pairs of stored documents: all that reach a threshold, or each one's nearest."""

from collections.abc import Iterable, Iterator
from itertools import repeat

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
    for run in _runs(workers.run(choose_join(matrix, matrix, wanted), height, wanted)):
        # Stable, so equal scores stay in order of their ids.
        yield from _named(run.take(np.argsort(-run.scores, kind="stable")), vectors.ids)


def nearest(vectors: Vectors, k: int, min_score: float, workers: Workers) -> Iterator[Pair]:
    matrix, wanted = vectors.matrix, Wanted(k + 1, min_score)
    for pairs in workers.run(choose_join(matrix, matrix, wanted), len(vectors.ids), wanted):
        yield from _named(pairs.take(pairs.queries != pairs.targets).first(k), vectors.ids)


def nearest_distinct(
    vectors: Vectors, k: int, min_score: float, threshold: float, workers: Workers
) -> Iterator[Pair]:
    """Only documents that are kept are offered, and none to its own near-duplicates or itself."""
    kept = np.unique(keepers(vectors, threshold, workers))
    wanted = Wanted(k, min_score, ceiling=threshold)
    join = choose_join(vectors.matrix, vectors.matrix[kept], wanted)
    for pairs in workers.run(join, len(vectors.ids), wanted):
        yield from _named(pairs._replace(targets=kept[pairs.targets]), vectors.ids)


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


def _named(pairs: Pairs, ids: list[str]) -> Iterator[Pair]:
    for start in range(0, len(pairs.scores), _NAMED_AT_ONCE):
        a, b, scores = (column[start : start + _NAMED_AT_ONCE].tolist() for column in pairs)
        named = zip(map(ids.__getitem__, a), map(ids.__getitem__, b), scores, strict=True)
        yield from map(tuple.__new__, repeat(Pair), named)
