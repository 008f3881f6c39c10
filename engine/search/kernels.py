"""The compiled top-k: block-max pruning over postings in memory, then exact scores.

Documents are slots, numbered densely. A posting holds an impact, ceil(tf / scale * 65535), with
a scale fixed for its document, so that a sum of weighted impacts bounds a dot product from above.
A common term is a dense column of impacts, with the maximum of each group of slots; any other is
a list. See "The tuned path" in docs/architecture.md.

Indices are cast to unsigned in hot loops, which spares numba its test for negative ones.
"""

from typing import Any

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from engine.compiling import kernel

GROUP = 32
# The sums of one window stay in the first-level cache.
WINDOW = 8192
MAX_IMPACT = 65535

# The columns of `lists`, which has a row for each term.
START, SIZE, CAPACITY, COLUMN = range(4)

# Sorting by insertion is quadratic, so longer results are left to the caller.
_MAX_SORTED = 256
# A window is swept whole if more than one of this many groups has to be looked into.
_SWEEP_FROM = 3

_u = np.uint64


@kernel
def append_postings(
    first_slot: int, offsets: Any, terms: Any, impacts: Any,
    lists: Any, list_slots: Any, list_impacts: Any, used: int, columns: Any, column_maxima: Any,
) -> int:  # fmt: skip
    """Add documents in slot order. Returns how much of the lists' arena is used, or -1 if full."""
    for row in range(len(offsets) - 1):
        slot = first_slot + row
        for entry in range(offsets[row], offsets[row + 1]):
            term, impact = terms[entry], impacts[entry]
            column = lists[term, COLUMN]
            if column >= 0:
                columns[column, slot] = impact
                group = slot // GROUP
                column_maxima[column, group] = max(column_maxima[column, group], impact)
                continue
            start, size = lists[term, START], lists[term, SIZE]
            if size == lists[term, CAPACITY]:
                capacity = size + size // 4 + 4
                if used + capacity > len(list_slots):
                    return -1
                for at in range(size):
                    list_slots[used + at] = list_slots[start + at]
                    list_impacts[used + at] = list_impacts[start + at]
                start = used
                lists[term, START], lists[term, CAPACITY] = start, capacity
                used += capacity
            list_slots[start + size] = slot
            list_impacts[start + size] = impact
            lists[term, SIZE] = size + 1
    return used


@kernel
def narrow_lists(
    places: Any, lists: Any, list_slots: Any, list_impacts: Any, new_slots: Any, new_impacts: Any
) -> None:
    """Keep the postings of the slots that have a place, renumbered. `lists` is rewritten."""
    used = 0
    for term in range(len(lists)):
        start, first = lists[term, START], used
        for at in range(start, start + lists[term, SIZE]):
            place = places[list_slots[_u(at)]]
            if place >= 0:
                new_slots[used], new_impacts[used] = place, list_impacts[_u(at)]
                used += 1
        lists[term, START], lists[term, SIZE] = first, used - first


@kernel
def _offer(heap: Any, value: float) -> float:
    """Replace the least value of a full min-heap with a greater one. Returns the new least."""
    parent, child = _u(0), _u(1)
    size = _u(len(heap))
    while child < size:
        if child + _u(1) < size:
            child += _u(heap[child + _u(1)] < heap[child])
        if heap[child] >= value:
            break
        heap[parent] = heap[child]
        parent, child = child, _u(2) * child + _u(1)
    heap[parent] = value
    return heap[0]  # type: ignore[no-any-return]


@kernel
def _tf(count: int, table: Any, saturation: float) -> float:
    return count / (count + saturation) if saturation else table[count]


@kernel
def top_k(
    query_offsets: Any, query_terms: Any, query_counts: Any, given_weights: Any,
    allowed: Any, excluded: int, depth: int, min_score: float, margin: float,
    slots: int, base: float, discounts: Any, frequencies: Any, tf: Any,
    offsets: Any, terms: Any, counts: Any, factors: Any, group_factors: Any, norms: Any,
    saturations: Any, members: Any,
    lists: Any, list_slots: Any, list_impacts: Any, columns: Any, column_maxima: Any,
    places: Any, sums: Any, nominees: Any, nominee_bounds: Any,
) -> tuple[Any, Any, Any]:  # fmt: skip
    """For each query, every slot whose exact score is within `margin` of the top `depth`.

    Returns their offsets, slots and scores, best first unless there are many. A query's terms may
    repeat, and -1 is an unknown one. `factors` turn a sum of impacts into the most and the least
    that the score can be; they are 0 for removed documents. `norms` caches live norms, with 0 for
    unknown. `places` (by term) and `sums` are scratch space, all zero on entry and on return.

    `given_weights`, unless empty, are those of a single query whose terms are distinct and known.
    `allowed` has a bit for each slot. With `saturations`, scores are BM25 and not cosines.
    With `members`, the postings and factors are of just those slots, numbered afresh; with no
    `slots` to sweep either, all of them are scored and returned.
    """
    queries = len(query_offsets) - 1
    found_offsets = np.zeros(queries + 1, np.int64)
    found_slots = np.empty(queries * (depth + 2), np.int64)
    found_scores = np.empty(len(found_slots))
    found = 0

    longest = 0
    for query in range(queries):
        longest = max(longest, query_offsets[query + 1] - query_offsets[query])
    own_terms, own_counts = np.empty(longest, np.int64), np.empty(longest, np.int64)
    weights = np.empty(longest)
    cursors, stops = np.empty(longest, np.int64), np.empty(longest, np.int64)
    sparse_weights, dense_weights = np.empty(longest, np.float32), np.empty(longest, np.float32)
    dense_columns = np.empty(longest, np.int64)
    heap = np.empty(depth, np.float32)
    best = np.empty(WINDOW // GROUP, np.float32)

    for query in range(queries):
        # Weigh the query. A weight includes the idf of the document's side too.
        size = 0
        for at in range(query_offsets[query], query_offsets[query + 1]):
            term = query_terms[at]
            if term < 0 or frequencies[term] == 0:
                continue
            if places[term] == 0:
                own_terms[size], own_counts[size] = term, 0
                size += 1
                places[term] = size
            own_counts[places[term] - 1] += query_counts[at] if len(query_counts) else 1
        square = 0.0
        for at in range(size):
            idf = base - discounts[own_terms[at]]
            weights[at] = tf[own_counts[at]] * idf * idf
            square += weights[at] * tf[own_counts[at]]
        if len(given_weights):
            square = 1.0
            for at in range(size):
                weights[at] = given_weights[at]
        sparse = dense = 0
        rounding = 0.0  # how much rounding up can have added to a sum of impacts
        for at in range(size):
            if weights[at] > 0:
                weights[at] /= np.sqrt(square)
                rounding += weights[at]
                term = own_terms[at]
                if lists[term, COLUMN] >= 0:
                    dense_columns[dense], dense_weights[dense] = lists[term, COLUMN], weights[at]
                    dense += 1
                else:
                    cursors[sparse] = lists[term, START]
                    stops[sparse] = lists[term, START] + lists[term, SIZE]
                    sparse_weights[sparse] = weights[at]
                    sparse += 1
        # The error of summing in float32 grows with the number of terms.
        error = np.float32(1 + 1e-6 + size * 1.2e-7)
        shrink, slip = np.float32(1) / (error * error), np.float32(rounding)

        # Nominate each document whose upper bound reaches the depth-th best lower bound so far.
        heap[:] = 0
        floor = np.float32(max(min_score - margin, 1e-30) / error)
        threshold, least = floor, np.float32(0)
        nominated = 0
        for first in range(0, slots if sparse + dense else 0, WINDOW):
            first_group = first // GROUP
            groups = (min(WINDOW, slots - first) + GROUP - 1) // GROUP
            best[:] = 0
            for at in range(sparse):
                cursor, stop, weight = _u(cursors[at]), _u(stops[at]), sparse_weights[at]
                while cursor < stop:
                    place = _u(list_slots[cursor]) - _u(first)
                    if place >= _u(WINDOW):
                        break
                    total = sums[place] + weight * np.float32(list_impacts[cursor])
                    sums[place] = total
                    best[place // _u(GROUP)] = max(best[place // _u(GROUP)], total)
                    cursor += _u(1)
                cursors[at] = cursor
            promising = groups
            if least > 0:
                for at in range(dense):
                    column, weight = _u(dense_columns[at]), dense_weights[at]
                    for group in range(groups):
                        maximum = column_maxima[column, _u(first_group + group)]
                        best[_u(group)] += weight * np.float32(maximum)
                promising = 0
                for group in range(groups):
                    most = best[_u(group)] * group_factors[_u(first_group + group)]
                    promising += (most >= threshold) & (allowed[_u(first_group + group)] != 0)
            # Where few groups can be skipped, long loops over whole columns are quicker.
            swept = promising * _SWEEP_FROM >= groups
            for at in range(dense if swept else 0):
                column, weight = _u(dense_columns[at]), dense_weights[at]
                for step in range(groups * GROUP):
                    sums[_u(step)] += weight * np.float32(columns[column, _u(first + step)])
            for group in range(groups if promising else 0):
                factor = group_factors[_u(first_group + group)]
                if not swept and best[_u(group)] * factor < threshold:
                    continue
                wanted = allowed[_u(first_group + group)]
                if not wanted:
                    continue
                local, start = _u(group * GROUP), _u(first + group * GROUP)
                for at in range(0 if swept else dense):
                    column, weight = _u(dense_columns[at]), dense_weights[at]
                    for step in range(GROUP):
                        impact = columns[column, start + _u(step)]
                        sums[local + _u(step)] += weight * np.float32(impact)
                needed = threshold / factor
                passing = np.uint32(0)
                for step in range(GROUP):
                    passing |= np.uint32(sums[local + _u(step)] >= needed) << np.uint32(step)
                passing &= wanted
                while passing:
                    step = trailing_zeros(passing)  # type: ignore[call-arg]
                    passing &= passing - np.uint32(1)
                    total, slot = sums[local + _u(step)], start + _u(step)
                    bound = total * factors[slot, 0]
                    if bound < threshold or slot == excluded:
                        continue
                    nominees[nominated], nominee_bounds[nominated] = slot, bound
                    nominated += 1
                    worst = (total * shrink - slip) * factors[slot, 1]
                    if worst > least:
                        least = _offer(heap, worst)
                        threshold = max(floor, least - np.float32(margin))
            for at in range(groups * GROUP):
                sums[_u(at)] = 0

        for at in range(0 if slots else len(members)):
            nominees[at], nominee_bounds[at] = at, np.inf
            nominated += 1

        # Score the survivors exactly, from their term counts and the live idf.
        begin = found
        for nominee in range(nominated):
            if nominee_bounds[nominee] < threshold:
                continue
            slot = members[nominees[nominee]] if len(members) else nominees[nominee]
            row, end = offsets[slot], offsets[slot + 1]
            dot = 0.0
            saturation = saturations[slot] if len(saturations) else 0.0
            if 16 * size < end - row:
                for at in range(size):
                    low, span = _u(row), _u(end - row)
                    while span > 1:
                        half = span >> _u(1)
                        low += half * _u(terms[low + half] <= own_terms[at])
                        span -= half
                    if terms[low] == own_terms[at]:
                        dot += weights[at] * _tf(counts[low], tf, saturation)
            else:
                for entry in range(row, end):
                    if places[_u(terms[_u(entry)])]:
                        held = _tf(counts[entry], tf, saturation)
                        dot += weights[places[terms[entry]] - 1] * held
            if dot == 0:
                continue
            norm = 1.0 if saturation else norms[slot]
            if norm == 0:
                for entry in range(row, end):
                    norm += (tf[counts[entry]] * (base - discounts[terms[entry]])) ** 2
                norm = norms[slot] = np.sqrt(norm)
            if found == len(found_slots):
                found_slots = np.concatenate((found_slots, found_slots))
                found_scores = np.concatenate((found_scores, found_scores))
            score, rank = dot / norm, found
            if slots and found - begin < _MAX_SORTED:
                while rank > begin and found_scores[rank - 1] < score:
                    found_slots[rank] = found_slots[rank - 1]
                    found_scores[rank] = found_scores[rank - 1]
                    rank -= 1
            found_slots[rank], found_scores[rank] = slot, score
            found += 1
        if slots and depth < found - begin <= _MAX_SORTED:
            while found_scores[found - 1] < found_scores[begin + depth - 1] - margin:
                found -= 1
        found_offsets[query + 1] = found
        for at in range(size):
            places[own_terms[at]] = 0
    return found_offsets, found_slots[:found], found_scores[:found]
