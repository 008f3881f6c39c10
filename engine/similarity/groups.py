"""Groups of near-duplicates, each around the document to keep.

Nearness does not carry over: a chain of small edits can join two texts that share no word. So a
group is no connected component. Documents are taken longest first, and each one that is still
free is kept and claims its free near-duplicates. Then every other member is near the one kept,
and no two that are kept are near each other.
"""

from itertools import pairwise

import numpy as np

from engine.counts import Ints, run_bounds
from engine.similarity.blocks import Workers
from engine.similarity.joins import Wanted, choose_join
from engine.similarity.vectors import Matrix, Vectors


def keepers(vectors: Vectors, threshold: float, workers: Workers) -> Ints:
    """For each row, the row that is kept in its place; its own, if it is kept."""
    originals = _originals(vectors)
    distinct = (originals == np.arange(len(originals))).nonzero()[0]
    order = distinct[np.argsort(-vectors.lengths[distinct], kind="stable")]
    matrix = vectors.matrix[order]
    wanted = Wanted(len(order), threshold, later_only=True)
    kept_for = np.arange(len(originals))
    claimed = np.zeros(len(order), np.bool_)
    for pairs in workers.run(choose_join(matrix, matrix, wanted), len(order), wanted, claimed):
        for start, stop in pairwise(run_bounds(pairs.queries).tolist()):
            if not claimed[keeper := pairs.queries[start]]:
                near = pairs.targets[start:stop]
                kept_for[order[near[~claimed[near]]]] = order[keeper]
                claimed[near] = True
    return kept_for[originals]


def groups(vectors: Vectors, threshold: float, workers: Workers) -> list[list[str]]:
    """The largest first. In each, the one to keep and then the others by id."""
    kept_for = keepers(vectors, threshold, workers)
    dropped = (kept_for != np.arange(len(kept_for))).nonzero()[0]
    found: dict[int, list[str]] = {}
    for row, keeper in zip(dropped.tolist(), kept_for[dropped].tolist(), strict=True):
        found.setdefault(keeper, [vectors.ids[keeper]]).append(vectors.ids[row])
    return sorted(found.values(), key=lambda group: (-len(group), group[0]))


def _originals(vectors: Vectors) -> Ints:
    """For each row, the first to keep of those with its very vector, so that copies cost nothing.

    A row without terms is a copy of nothing.
    """
    matrix = vectors.matrix
    sizes = np.diff(matrix.indptr)
    # Equal rows have equal products with a random vector; unequal ones are checked for below.
    prints = np.asarray(matrix @ np.random.default_rng(0).random(matrix.shape[1]))
    order = np.lexsort((-vectors.lengths, prints))
    runs = run_bounds(prints[order].view(np.int64))
    originals = np.empty_like(order)
    originals[order] = np.repeat(order[runs[:-1]], np.diff(runs))
    rows = np.arange(len(order))
    originals = np.where((sizes > 0) & (sizes == sizes[originals]), originals, rows)
    copies = (originals != rows).nonzero()[0]
    mistaken = copies[_differ(matrix, copies, originals[copies])]
    originals[mistaken] = mistaken
    return originals


def _differ(matrix: Matrix, rows: Ints, others: Ints) -> Ints:
    """The positions at which the two lists name unequal rows."""
    return np.flatnonzero(np.diff((matrix[rows] - matrix[others]).indptr))
