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
#: Lists by term; each term's slot, or -1 to use its list; by slot, columns of whole groups.
ByTerm = tuple[Triple, Array, Array]

# A dense column holds weights as multiples of 1 / LEVELS, rounded up.
LEVELS = 65535
# Of each group of this many targets, only the peak is looked at unless it is high enough.
GROUP = 64
# Halvings in the search for a cutoff. Each that is left out lets a few more targets be scored.
_BISECTIONS = 12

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
def _sink(targets: Array, scores: Array, size: int, at: int) -> None:
    """Restores a heap whose root is its worst: the lowest score, and of those the last target."""
    target, score = targets[at], scores[at]
    while 2 * at + 1 < size:
        child, right = 2 * at + 1, 2 * at + 2
        if right < size and (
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
def _rank(targets: Array, scores: Array, k: int) -> None:
    """Moves the best k to the front, by falling score and then by target. Targets must ascend."""
    for parent in range(k // 2 - 1, -1, -1):
        _sink(targets, scores, k, parent)
    for at in range(k, len(scores)):
        if scores[at] > scores[0]:  # a tie loses, being later
            targets[0], scores[0] = targets[at], scores[at]
            _sink(targets, scores, k, 0)
    for last in range(k - 1, 0, -1):
        targets[0], targets[last] = targets[last], targets[0]
        scores[0], scores[last] = scores[last], scores[0]
        _sink(targets, scores, last, 0)


@kernel
def _add_list(sums: Array, first: int, lists: Triple, term: int, weight: np.float32) -> None:
    offsets, targets, weights = lists
    start, stop = np.int64(offsets[term]), np.int64(offsets[term + 1])
    if first:
        start += np.searchsorted(targets[start:stop], first)
    for at in range(np.uint64(start), np.uint64(stop)):
        sums[np.uint32(targets[at])] += weight * weights[at]


@kernel
def _add_columns(sums: Array, first: int, columns: Array, slots: Array, steps: Array) -> None:
    """Four to a pass over the sums, so `slots` and `steps` are padded to a multiple of four."""
    for at in range(0, len(slots), 4):
        a, b, c, d = slots[at], slots[at + 1], slots[at + 2], slots[at + 3]
        w, x, y, z = steps[at], steps[at + 1], steps[at + 2], steps[at + 3]
        for target in range(np.uint64(first - first % GROUP), np.uint64(len(sums))):
            total = sums[target] + w * np.float32(columns[a, target])
            total += x * np.float32(columns[b, target])
            total += y * np.float32(columns[c, target])
            sums[target] = total + z * np.float32(columns[d, target])


@kernel
def _sum_bounds(
    sums: Array, first: int, terms: Array, weights: Array, by_term: ByTerm, steps: Array, own: Array
) -> float:
    """Upper bounds of one query's scores from target `first` on, and by how much they may exceed.

    `steps` and `own` are room for the query's dense terms.
    """
    lists, slots, columns = by_term
    sums[first - first % GROUP :] = 0
    dense, excess = 0, TIE_MARGIN
    for entry in range(len(terms)):
        if slots[terms[entry]] < 0:
            _add_list(sums, first, lists, terms[entry], np.float32(weights[entry]))
        else:
            own[dense], steps[dense] = slots[terms[entry]], weights[entry] / LEVELS
            excess += steps[dense]
            dense += 1
    padded = dense + -dense % 4
    steps[dense:padded] = 0
    _add_columns(sums, first, columns, own[:padded], steps)
    sums[first - first % GROUP : first] = 0
    return excess


@kernel
def _find_peaks(sums: Array, peaks: Array) -> None:
    """Viewed as integers, which order like the floats and whose maximum the compiler vectorises."""
    size = np.uint64(len(sums) // max(len(peaks), 1))  # a constant would be unrolled instead
    for group in range(np.uint64(len(peaks))):
        peak = np.int32(0)
        for lane in range(size):
            peak = max(peak, sums[group * size + lane])
        peaks[group] = peak


@kernel
def _gather(sums: Array, peaks: Array, cutoff: np.float32, places: Array, bounds: Array) -> int:
    """The places and values of the sums that reach the cutoff, and how many they are."""
    size = np.uint64(0)
    for group in range(len(peaks)):
        if peaks[group] >= cutoff:
            for at in range(np.uint64(group * GROUP), np.uint64(group * GROUP + GROUP)):
                places[size], bounds[size] = at, sums[at]
                size += np.uint64(sums[at] >= cutoff)
    return int(np.int64(size))


@kernel
def _reached_by(sums: Array, k: int, low: float, limit: float) -> float:
    """About the highest value above `low` that k of the sums under `limit` reach; else `low`."""
    high, under = min(limit, 1.0), np.float32(limit)
    for _ in range(_BISECTIONS if k <= len(sums) else 0):
        middle, reaching = np.float32((low + high) / 2), np.int32(0)
        for at in range(len(sums)):
            reaching = np.int32(reaching + ((sums[at] >= middle) & (sums[at] < under)))
        low, high = (float(middle), high) if reaching >= k else (low, float(middle))
    return low


@kernel
def sweep(
    rows: Array,
    queries: Triple,
    targets: Triple,
    by_term: ByTerm,
    k: int,
    floor: float,
    ceiling: float,
    later_only: bool,
    excluded: Array,
    limit: int,
    found: Triple,
) -> tuple[int, int]:
    """Each query's k best targets with floor <= score < ceiling, ranked.

    A value that k bounds reach is found from the groups' peaks, and then raised from the bounds
    near it. Only the targets that are left are scored. `excluded` is a mask, or empty.
    """
    offsets, terms, weights = queries
    dense_terms, height = by_term[2].shape
    spread = np.zeros(len(by_term[1]))
    steps, own_slots = np.zeros(dense_terms + 3, np.float32), np.zeros(dense_terms + 3, np.uint32)
    all_sums, all_peaks = np.empty(height, np.float32), np.empty(height // GROUP, np.float32)
    likely, bounds, scores = np.empty(height, np.int32), np.empty_like(all_sums), np.empty(height)
    count = 0
    for done in range(len(rows)):
        if count > limit:
            return done, count
        row = rows[done]
        first, own = row + 1 if later_only else 0, slice(offsets[row], offsets[row + 1])
        excess = _sum_bounds(all_sums, first, terms[own], weights[own], by_term, steps, own_slots)
        for target in range(len(excluded)):
            all_sums[target] *= np.float32(not excluded[target])
        start = first - first % GROUP
        sums, peaks = all_sums[start:], all_peaks[start // GROUP :]
        _find_peaks(sums.view(np.int32), peaks.view(np.int32))

        # Nothing is negative, so the error of a sum is relative to it. A cutoff stays above 0.
        shrink = max(1 - (own.stop - own.start + 8) * _FLOAT32_ERROR, 0.1)
        lowest, under = floor - 0.6 / _SCALE, (ceiling - TIE_MARGIN) * shrink
        reached = _reached_by(peaks, k, 0.0, under)
        cutoff = np.float32(max(lowest, reached * shrink - excess) * shrink)
        size = _gather(sums, peaks, cutoff, likely, bounds)
        reached = _reached_by(bounds[:size], k, reached, under)
        cutoff = np.float32(max(lowest, reached * shrink - excess) * shrink)

        _spread(spread, queries, row, 1.0)
        kept = perfect = 0
        for at in range(size):
            # Nothing beats 1, which spares scoring each of thousands of copies.
            if bounds[at] >= cutoff and perfect < k:
                score = _score(spread, targets, start + likely[at])
                if floor <= score < ceiling:
                    likely[kept], scores[kept] = start + likely[at], score
                    kept += 1
                    perfect += score == 1
        _spread(spread, queries, row, 0.0)
        _rank(likely[:kept], scores[:kept], min(k, kept))
        for at in range(min(k, kept)):
            found[0][count], found[1][count], found[2][count] = row, likely[at], scores[at]
            count += 1
    return len(rows), count
