"""Outside records against the collection."""

import heapq
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from engine.collection import Collection
from engine.counts import run_bounds
from engine.documents import Document, storable
from engine.indexing.batch import Batch
from engine.search.ranking import SCORE_DECIMALS
from engine.similarity.blocks import Workers
from engine.similarity.copies import distinct_rows
from engine.similarity.joins import Join, Pairs, Wanted, choose_join
from engine.similarity.results import Match
from engine.similarity.texts import in_database
from engine.similarity.vectors import Matrix, Vectors

# The candidates that a record starts with. It is searched again if others take them all.
FIRST_DEPTH = 8
LATER_DEPTH = 32

_Candidate = tuple[int, float]


class Records(NamedTuple):
    ids: list[str]
    matrix: Matrix


def weighted(collection: Collection | None, vectors: Vectors, given: list[Document]) -> Records:
    if not Batch.if_plainly_storable(given):
        given = list(map(storable, given))
    ids = [record.id for record in given]
    if collection is None:
        return Records(ids, csr_matrix((len(ids), 0)))
    return Records(ids, vectors.of_texts((each.content for each in given), in_database(collection)))


def best_matches(
    vectors: Vectors, records: Records, k: int, min_score: float, workers: Workers
) -> Iterator[Match]:
    # No threshold here: a runner-up counts for the margin even if it is too low to be listed.
    wanted = Wanted(k + 1)
    ids, queries = records
    given = 0
    for pairs in workers.run(choose_join(queries, vectors.matrix, wanted), len(ids), wanted):
        rows, targets, scores = pairs
        rivals = np.zeros(len(rows))
        rivals[:-1] = scores[1:] * (rows[1:] == rows[:-1])
        margins, ranks = (scores - rivals).round(SCORE_DECIMALS), pairs.places() + 1
        listed = (ranks <= k) & (scores >= min_score)
        columns = (column[listed].tolist() for column in (rows, targets, scores, margins, ranks))
        for row, target, score, margin, rank in zip(*columns, strict=True):
            if row > given:
                yield from map(Match, ids[given:row])
            yield Match(ids[row], vectors.ids[target], score, margin, rank)
            given = row + 1
    yield from map(Match, ids[given:])


def one_to_one_matches(
    vectors: Vectors, records: Records, min_score: float, workers: Workers
) -> Iterator[Match]:
    """The best pair of all is settled first, then the best of those still free, and so on.

    The margin is over the record's best other document, so it is negative if that one was taken.
    """
    ids, queries = records
    distinct, kinds = distinct_rows(queries)
    wanted = Wanted(FIRST_DEPTH)
    join = choose_join(queries[distinct], vectors.matrix, wanted)
    rankings: dict[int, list[_Candidate]] = {}
    for pairs in workers.run(join, len(distinct), wanted):
        rankings |= _rankings(pairs)
    settled = _settle(join, rankings, kinds.tolist(), len(vectors.ids), min_score)
    for row, kind in enumerate(kinds.tolist()):
        if row in settled:
            target, score = settled[row]
            rival = next((theirs for other, theirs in rankings[kind] if other != target), 0.0)
            margin = round(score - rival, SCORE_DECIMALS)
            yield Match(ids[row], vectors.ids[target], score, margin, 1)
        else:
            yield Match(ids[row])


def _settle(
    join: Join,
    rankings: dict[int, list[_Candidate]],
    kinds: list[int],
    height: int,
    min_score: float,
) -> dict[int, _Candidate]:
    """Identical records are of one kind, and queue for its candidates in their order.

    The first of each queue waits in a heap, under a score that no free candidate of its exceeds.
    """
    queues: dict[int, list[int]] = {}
    for row in reversed(range(len(kinds))):
        queues.setdefault(kinds[row], []).append(row)
    untried = {kind: ranking[::-1] for kind, ranking in rankings.items()}
    have_more = {kind for kind, ranking in rankings.items() if len(ranking) == FIRST_DEPTH}
    heap = [(-ranking[0][1], queues[kind][-1]) for kind, ranking in rankings.items()]
    heapq.heapify(heap)
    settled: dict[int, _Candidate] = {}
    taken = np.zeros(height, np.bool_)
    while heap and -heap[0][0] >= min_score and len(settled) < height:
        bound, row = heapq.heappop(heap)
        kind = kinds[row]
        candidates, queue = untried[kind], queues[kind]
        while candidates and taken[candidates[-1][0]]:
            candidates.pop()
        if not candidates and kind in have_more:
            wanted = Wanted(max(LATER_DEPTH, len(queue)), min_score, excluded=taken)
            candidates += _rankings(join(np.array([kind]), wanted)[1]).get(kind, [])[::-1]
            if len(candidates) < wanted.k:
                have_more.remove(kind)
        if not candidates:
            continue
        target, score = candidates[-1]
        if score == -bound:
            settled[queue.pop()], taken[target] = (target, score), True
        if queue:
            heapq.heappush(heap, (-score, queue[-1]))
    return settled


def _rankings(pairs: Pairs) -> dict[int, list[_Candidate]]:
    queries = pairs.queries.tolist()
    found = list(zip(pairs.targets.tolist(), pairs.scores.tolist(), strict=True))
    spans = pairwise(run_bounds(pairs.queries).tolist())
    return {queries[start]: found[start:stop] for start, stop in spans}
