"""The compiled joins. Each nominates with float32 bounds, then scores exactly in float64.

A matrix travels as (offsets, keys, weights). Each kernel fills `found` with (query, target,
score), stops after the query that takes it past `limit`, and returns how many queries it did and
how many pairs it found. `found` must have room for `limit` pairs and all of one more query's.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from engine.compiling import kernel
from engine.search.ranking import SCORE_DECIMALS, TIE_MARGIN

Array = NDArray[Any]
Triple = tuple[Array, Array, Array]

# A dense column holds weights as multiples of 1 / LEVELS, rounded up.
LEVELS = 65535
# The sums for this many targets stay in the first-level cache.
WINDOW = 4096
# Sums are compared with the cutoff this many at a time, which the compiler vectorises.
GROUP = 64

_SCALE = 10.0**SCORE_DECIMALS
_FLOAT32_ERROR = 2.0**-23


@kernel
def _score(spread: Array, targets: Triple, target: int) -> float:
    """The cosine with a query that is spread out by term, rounded and capped as every score is."""
    offsets, keys, weights = targets
    total = 0.0
    for at in range(np.uint64(offsets[target]), np.uint64(offsets[target + 1])):
        total += spread[np.uint32(keys[at])] * weights[at]
    return min(float(np.rint(total * _SCALE)) / _SCALE, 1.0)


@kernel
def _spread(spread: Array, queries: Triple, query: int, factor: float) -> None:
    offsets, keys, weights = queries
    for at in range(offsets[query], offsets[query + 1]):
        spread[keys[at]] = weights[at] * factor


@kernel
def join_prefixes(
    rows: Array,
    vectors: Triple,
    prefixes: Triple,
    lists: Triple,
    floor: float,
    limit: int,
    found: Triple,
) -> tuple[int, int]:
    """Each row with the later rows that score at least `floor`.

    `prefixes` is by row and `lists` by term. Their weights are complex: an entry's own weight,
    and the norm of the commoner terms that follow it. At the rarest term that two rows share,
    the dot product of those two pairs bounds their cosine (Cauchy-Schwarz).
    """
    offsets, terms, bounds = prefixes
    list_offsets, list_rows, list_bounds = lists
    spread = np.zeros(len(list_offsets))
    met_by = np.zeros(len(offsets), np.int32)
    cutoff = np.float32(floor - TIE_MARGIN - 8 * _FLOAT32_ERROR)
    count = 0
    for done in range(len(rows)):
        if count > limit:
            return done, count
        row, is_spread = rows[done], False
        for entry in range(offsets[row], offsets[row + 1]):
            own, term = bounds[entry], terms[entry]
            at = np.uint64(list_offsets[term + 1] - 1)
            while list_rows[at] > row:  # ends at the row's own entry
                other, theirs = list_rows[at], list_bounds[at]
                at -= np.uint64(1)
                if own.real * theirs.real + own.imag * theirs.imag < cutoff:
                    continue
                if met_by[other] == row + 1:
                    continue
                met_by[other] = row + 1
                if not is_spread:
                    _spread(spread, vectors, row, 1.0)
                    is_spread = True
                score = _score(spread, vectors, other)
                if score >= floor:
                    found[0][count], found[1][count], found[2][count] = row, other, score
                    count += 1
        if is_spread:
            _spread(spread, vectors, row, 0.0)
    return len(rows), count


@kernel
def _sink(targets: Array, scores: Array, at: int) -> None:
    """Restores a heap whose root is its worst: the lowest score, and of those the last target."""
    target, score = targets[at], scores[at]
    while 2 * at + 1 < len(scores):
        child, right = 2 * at + 1, 2 * at + 2
        if right < len(scores) and (
            scores[right] < scores[child]
            or (scores[right] == scores[child] and targets[right] > targets[child])
        ):
            child = right
        if score < scores[child] or (score == scores[child] and target > targets[child]):
            break
        targets[at], scores[at] = targets[child], scores[child]
        at = child
    targets[at], scores[at] = target, score


@kernel
def _sum_window(
    sums: Array,
    start: int,
    terms: Array,
    weights: Array,
    cursors: Array,
    lists: Triple,
    slots: Array,
    columns: Array,
) -> None:
    """Upper bounds of one query's scores, for the targets from `start` on."""
    list_offsets, list_rows, list_weights = lists
    stop = start + len(sums)
    for at in range(len(sums)):
        sums[at] = 0
    for entry in range(len(terms)):
        term = terms[entry]
        if slots[term] >= 0:
            column, step = columns[slots[term]][start:stop], np.float32(weights[entry] / LEVELS)
            for at in range(len(sums)):
                sums[at] += step * np.float32(column[at])
        else:
            weight = np.float32(weights[entry])
            cursor, end = np.uint64(cursors[entry]), np.uint64(list_offsets[term + 1])
            while cursor < end and list_rows[cursor] < stop:
                if list_rows[cursor] >= start:
                    sums[np.uint64(list_rows[cursor] - start)] += weight * list_weights[cursor]
                cursor += np.uint64(1)
            cursors[entry] = cursor


@kernel
def _any_reaches(sums: Array, cutoff: np.float32) -> bool:
    reached = False
    for at in range(len(sums)):
        reached |= sums[at] >= cutoff
    return reached


@kernel
def _seed(sums: Array, peaks: Array, k: int) -> float:
    """A sum that at least k of these reach: the k-th highest of the peaks of GROUP lanes."""
    for lane in range(GROUP):
        peaks[lane] = 0
    for group in range(0, len(sums), GROUP):
        some = sums[group : group + GROUP]
        for lane in range(GROUP):
            peaks[lane] = max(peaks[lane], some[lane])
    seed = 0.0
    for lane in range(GROUP):
        reaching = 0
        for other in range(GROUP):
            reaching += peaks[other] >= peaks[lane]
        if reaching >= k:
            seed = max(seed, peaks[lane])
    return seed


@kernel
def sweep(
    rows: Array,
    queries: Triple,
    targets: Triple,
    lists: Triple,
    slots: Array,
    columns: Array,
    k: int,
    floor: float,
    ceiling: float,
    later_only: bool,
    limit: int,
    found: Triple,
) -> tuple[int, int]:
    """Each query's k best targets with floor <= score < ceiling, in no order.

    A term has either a slot in `columns`, which are padded to whole groups, or a list.
    """
    spread = np.zeros(len(slots))
    window = np.zeros(WINDOW, np.float32)
    peaks = np.zeros(GROUP, np.float32)
    cursors = np.zeros(len(slots), np.int64)
    count = 0
    for done in range(len(rows)):
        if count > limit:
            return done, count
        row = rows[done]
        terms = queries[1][queries[0][row] : queries[0][row + 1]]
        weights = queries[2][queries[0][row] : queries[0][row + 1]]
        for entry in range(len(terms)):
            cursors[entry] = lists[0][terms[entry]]
        _spread(spread, queries, row, 1.0)
        best, scores, size = found[1][count : count + k], found[2][count : count + k], 0
        # Nothing is negative, so the error of a sum is relative to it. The cutoff stays above 0.
        shrink = max(1 - (len(terms) + 4) * _FLOAT32_ERROR, 0.1)
        cutoff = np.float32((floor - 0.6 / _SCALE) * shrink)
        first = row + 1 if later_only else 0
        for start in range(first - first % GROUP, columns.shape[1], WINDOW):
            sums = window[: min(WINDOW, columns.shape[1] - start)]
            _sum_window(sums, start, terms, weights, cursors, lists, slots, columns)
            if start == 0 and k <= GROUP and ceiling > 1 and not later_only:
                # Without this, the first targets would all be rescored only to be replaced.
                surely = _seed(sums, peaks, k) * shrink - weights.sum() / LEVELS - TIE_MARGIN
                cutoff = max(cutoff, np.float32(surely * shrink))
            for group in range(0, len(sums), GROUP):
                if not _any_reaches(sums[group : group + GROUP], cutoff):
                    continue
                for at in range(max(group, first - start), group + GROUP):
                    if sums[at] < cutoff:
                        continue
                    score = _score(spread, targets, start + at)
                    if not floor <= score < ceiling:
                        continue
                    if size < k:
                        best[size], scores[size] = start + at, score
                        size += 1
                        if size < k:
                            continue
                        for parent in range(k // 2, -1, -1):
                            _sink(best, scores, parent)
                    elif score > scores[0]:  # targets ascend, so a tie loses
                        best[0], scores[0] = start + at, score
                        _sink(best, scores, 0)
                    # Nothing beats 1, which spares rescoring each of thousands of copies.
                    cutoff = max(
                        cutoff, np.float32(scores[0] * shrink if scores[0] < 1 else np.inf)
                    )
        _spread(spread, queries, row, 0.0)
        found[0][count : count + size] = row
        count += size
    return len(rows), count
