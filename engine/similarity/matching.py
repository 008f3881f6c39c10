"""Outside records against the collection."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from engine.counts import run_bounds
from engine.documents import Document
from engine.search.ranking import SCORE_DECIMALS
from engine.similarity.blocks import Workers
from engine.similarity.joins import Join, Wanted, choose_join
from engine.similarity.results import Match
from engine.similarity.vectors import Vectors

# The candidates that a record starts with. It is searched again if others take them all.
FIRST_DEPTH = 8
_MOST_HELD = 128

_Ranking = list[tuple[int, float]]


def best_matches(
    vectors: Vectors, records: Sequence[Document], k: int, min_score: float, workers: Workers
) -> Iterator[Match]:
    # No threshold here: a runner-up counts for the margin even if it is too low to be listed.
    wanted = Wanted(k + 1)
    rankings = _rankings(_join(vectors, records, wanted), len(records), wanted, workers)
    for record, ranking in zip(records, rankings, strict=True):
        steps = pairwise([*ranking, (-1, 0.0)][: k + 1])
        yield from [
            Match(record.id, vectors.ids[target], score, _margin(score, next_score), rank)
            for rank, ((target, score), (_, next_score)) in enumerate(steps, 1)
            if score >= min_score
        ] or [Match(record.id)]


def one_to_one_matches(
    vectors: Vectors, records: Sequence[Document], min_score: float, workers: Workers
) -> Iterator[Match]:
    """The best pair of all is settled first, then the best of those still free, and so on.

    The margin is over the record's best other document, so it is negative if that one was taken.
    """
    wanted = Wanted(FIRST_DEPTH)
    join = _join(vectors, records, wanted)
    rankings = list(_rankings(join, len(records), wanted, workers))
    settled = _settle(join, rankings, min_score)
    for row, (record, ranking) in enumerate(zip(records, rankings, strict=True)):
        if row in settled:
            target, score = settled[row]
            rival = next((theirs for other, theirs in ranking if other != target), 0.0)
            yield Match(record.id, vectors.ids[target], score, _margin(score, rival), 1)
        else:
            yield Match(record.id)


def _settle(join: Join, rankings: list[_Ranking], min_score: float) -> dict[int, tuple[int, float]]:
    """Each record waits in a heap under a score that none of its free candidates exceeds."""
    settled: dict[int, tuple[int, float]] = {}
    taken: set[int] = set()
    untried = [ranking[::-1] for ranking in rankings]
    # How deep to search when a record's candidates run out; 0 if there are no more.
    depths = [4 * FIRST_DEPTH * (len(ranking) == FIRST_DEPTH) for ranking in rankings]
    heap = [(-ranking[0][1], row) for row, ranking in enumerate(rankings) if ranking]
    heapq.heapify(heap)
    while heap and -heap[0][0] >= min_score:
        bound, row = heapq.heappop(heap)
        candidates = untried[row]
        while candidates and candidates[-1][0] in taken:
            candidates.pop()
        while not candidates and depths[row]:
            _, (_, targets, scores) = join(np.array([row]), Wanted(depths[row]))
            ranking = zip(targets.tolist(), scores.tolist(), strict=True)
            free = [each for each in ranking if each[0] not in taken]
            candidates += reversed(free[:_MOST_HELD])
            if len(free) <= _MOST_HELD:
                depths[row] *= 4 * (len(targets) == depths[row])
        if candidates and candidates[-1][1] < -bound:
            heapq.heappush(heap, (-candidates[-1][1], row))
        elif candidates:
            settled[row] = candidates[-1]
            taken.add(candidates[-1][0])
            candidates.clear()
    return settled


def _join(vectors: Vectors, records: Sequence[Document], wanted: Wanted) -> Join:
    queries = vectors.of_texts(record.content for record in records)
    return choose_join(queries, vectors.matrix, wanted)


def _rankings(join: Join, height: int, wanted: Wanted, workers: Workers) -> Iterator[_Ranking]:
    """One for each row, also for those that found nothing."""
    given = 0
    for queries, targets, scores in workers.run(join, height, wanted):
        hits = list(zip(targets.tolist(), scores.tolist(), strict=True))
        for start, stop in pairwise(run_bounds(queries).tolist()):
            yield from ([] for _ in range(given, queries[start]))
            yield hits[start:stop]
            given = int(queries[start]) + 1
    yield from ([] for _ in range(given, height))


def _margin(score: float, rival: float) -> float:
    return round(score - rival, SCORE_DECIMALS)
