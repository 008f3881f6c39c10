"""Rows that are exactly equal, so that a job can do the work for one of them."""

import numpy as np

from engine.counts import Floats, Ints, run_bounds
from engine.similarity.vectors import Matrix


def fingerprints(matrix: Matrix) -> Floats:
    """A random projection: equal for equal rows, and all but surely for no others."""
    return np.asarray(matrix @ np.random.default_rng(0).random(matrix.shape[1]))


def distinct_rows(matrix: Matrix) -> tuple[Ints, Ints]:
    """The first of each kind of row, and each row's kind. An empty row is a kind of its own."""
    prints = fingerprints(matrix)
    order = prints.argsort(kind="stable")
    runs = run_bounds(prints[order].view(np.int64))
    firsts = np.empty_like(order)
    firsts[order] = np.repeat(order[runs[:-1]], np.diff(runs))
    copies = (firsts != np.arange(len(firsts))).nonzero()[0]
    rows = matrix[copies]
    differences = rows - matrix[firsts[copies]]
    mistaken = copies[(np.diff(differences.indptr) > 0) | (np.diff(rows.indptr) == 0)]
    firsts[mistaken] = mistaken
    return np.unique(firsts, return_inverse=True)
