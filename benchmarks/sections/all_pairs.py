"""Comparing the whole collection, against a sparse product that keeps each row's best."""

from collections import Counter

import numpy as np
from scipy.sparse import triu
from sparse_dot_topn import sp_matmul_topn

from benchmarks.engines import K
from benchmarks.engines.termdex import Termdex
from benchmarks.timing import TERMDEX, seconds_and_megabytes
from engine.cores import available_cores

_FIRST = 50_000
_PEER = "sparse_dot_topn"
# The peer computes in float32, so it may put a pair this near a cut on either side.
_PEER_ERROR = 1e-5


def whole_collection(run):
    """termdex's times include reading the database; the peer starts from a matrix in memory."""
    ours = run.new(Termdex, run.corpus.documents[:_FIRST])
    index, size = ours.index, f"{len(ours.index):,} documents"
    matrix, ids, _ = index.matrix()
    rows = matrix.astype(np.float32)
    columns = rows.T.tocsr()

    def peer(top_n, **options):
        return sp_matmul_topn(rows, columns, top_n, n_threads=available_cores(), **options)

    for threshold in (0.8, 0.5):
        _compare_pairs(run, index, ids, peer, threshold, size)

    neighbors, found = list(index.neighbors(K)), []
    run.row(
        f"`neighbors`, {K} for each of {size}",
        run.seconds(lambda: list(index.neighbors(K))),
        {_PEER: run.seconds(lambda: found.append(peer(K + 1, sort=True)))},
    )
    _verify_neighbors(neighbors, ids, found[-1])
    ours.discard()

    command = [*TERMDEX, "duplicates", "--db", run.engine(Termdex).path]
    seconds, megabytes = seconds_and_megabytes(command)
    run.row("`termdex duplicates`, all documents", seconds)
    run.row("`termdex duplicates`: peak memory", megabytes, unit="MB")


def _compare_pairs(run, index, ids, peer, threshold, size):
    pairs = {(a, b) for a, b, _ in index.pairs(threshold)}
    # The peer needs a limit for each row: it gets the least that loses nothing.
    nearly = index.pairs(threshold - 2 * _PEER_ERROR)
    most = max(Counter(name for pair in nearly for name in pair[:2]).values(), default=0)
    found = []
    run.row(
        f"`pairs` at {threshold}, {size}",
        run.seconds(lambda: list(index.pairs(threshold))),
        {
            _PEER: run.seconds(
                lambda: found.append(peer(most + 1, threshold=threshold - _PEER_ERROR))
            )
        },
    )
    theirs = triu(found[-1], 1)
    named = [(ids[a], ids[b]) for a, b in zip(theirs.row, theirs.col, strict=True)]
    certain = {named[at] for at in np.flatnonzero(theirs.data > threshold + _PEER_ERROR)}
    assert certain <= pairs <= set(named)


def _verify_neighbors(neighbors, ids, theirs):
    """By scores alone, since the peer breaks ties as they come. Its best is the row itself."""
    scores = {name: [] for name in ids}
    for a, _, score in neighbors:
        scores[a].append(score)
    for row, name in enumerate(ids):
        expected = theirs.data[theirs.indptr[row] + 1 : theirs.indptr[row + 1]]
        np.testing.assert_allclose(scores[name], expected, rtol=0, atol=_PEER_ERROR)
