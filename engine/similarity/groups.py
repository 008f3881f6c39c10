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
from engine.similarity.copies import distinct_rows
from engine.similarity.joins import Wanted, choose_join
from engine.similarity.vectors import Vectors


def keepers(vectors: Vectors, threshold: float, workers: Workers) -> Ints:
    """For each row, the row that is kept in its place; its own, if it is kept."""
    longest_first = np.argsort(-vectors.lengths, kind="stable")
    # Exact copies follow the first of them, and cost nothing.
    distinct, kinds = distinct_rows(vectors.matrix[longest_first])
    matrix = vectors.matrix[longest_first[distinct]]
    wanted = Wanted(len(distinct), threshold, later_only=True)
    kept_for = np.arange(len(distinct))
    claimed = np.zeros(len(distinct), np.bool_)
    for pairs in workers.run(choose_join(matrix, matrix, wanted), len(distinct), wanted, claimed):
        for start, stop in pairwise(run_bounds(pairs.queries).tolist()):
            if not claimed[keeper := pairs.queries[start]]:
                near = pairs.targets[start:stop]
                kept_for[near[~claimed[near]]] = keeper
                claimed[near] = True
    found = np.empty_like(longest_first)
    found[longest_first] = longest_first[distinct[kept_for[kinds]]]
    return found


def groups(vectors: Vectors, threshold: float, workers: Workers) -> list[list[str]]:
    """The largest first. In each, the one to keep and then the others by id."""
    kept_for = keepers(vectors, threshold, workers)
    dropped = (kept_for != np.arange(len(kept_for))).nonzero()[0]
    found: dict[int, list[str]] = {}
    for row, keeper in zip(dropped.tolist(), kept_for[dropped].tolist(), strict=True):
        found.setdefault(keeper, [vectors.ids[keeper]]).append(vectors.ids[row])
    return sorted(found.values(), key=lambda group: (-len(group), group[0]))
